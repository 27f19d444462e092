"""A folder of takes before and after a run. This is the command's part, wherever the speech is made."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from engines import notices
from engines.errors import RequestError
from engines.storage.atomic import sweep
from tts_cli.pipeline.resume import folder_for, make_private, packing, takes_in
from tts_cli.pipeline.resume.state import NAME, State
from tts_cli.pipeline.run import Run

SPARE = 60  # seconds by which the text that a run drops may outlast its own


@contextmanager
def reserved(output: Path) -> Iterator[None]:
    """Kept takes have one run at a time, as each drops those that it does not use."""
    import filelock

    folder = folder_for(output, keep=True)
    with ExitStack() as stack:
        try:
            make_private(folder)
            if sys.platform == "win32":  # where the lock's file cannot be deleted while it is held
                stack.callback(_remove_if_empty, folder)
            stack.enter_context(filelock.FileLock(folder / "lock", timeout=0))
            stack.callback(_remove_if_empty, folder)
            if not (folder / NAME).exists():
                _adopt(folder_for(output, keep=False), folder)
        except filelock.Timeout:
            raise RequestError(
                f"Another run is making {output}. Wait for it to end, or stop it, or give another -o."
            ) from None
        except OSError as error:
            raise RequestError(
                f"Cannot keep the takes in {folder}: {error.strerror}. Mend that, or give another -o."
            ) from error
        yield


def _contents(folder: Path) -> list[Path]:
    """Only what a run puts there, and the state last."""
    return [*takes_in(folder), *folder.glob("*.heard"), *folder.glob("incomplete-*"), *folder.glob(NAME)]


def _adopt(unfinished: Path, folder: Path) -> None:
    """If this is cut short, the next run goes on with it."""
    sweep(unfinished)
    for path in _contents(unfinished):
        path.replace(folder / path.name)
    with suppress(OSError):
        unfinished.rmdir()


def _remove_if_empty(folder: Path) -> None:
    """A request that was refused leaves nothing."""
    with suppress(OSError):
        if all(path.name == "lock" for path in folder.iterdir()):
            (folder / "lock").unlink(missing_ok=True)
            folder.rmdir()


def tidy(run: Run, used: Mapping[str, int]) -> int:
    """After a run has succeeded, delete the takes that are not wanted, and return how many.

    `used` has the key of each of its takes, with the hash of its text.
    """
    job = run.job
    assert job.file
    folder = folder_for(job.file, job.keep)
    with suppress(OSError, RequestError):
        state = State.read(folder)
        unused = [path for path in takes_in(folder) if path.stem not in used]
        is_part = state and job.part not in (None, state.chapters)
        if is_part and job.keep:
            return 0
        if (is_part and takes_in(folder)) or _holds_longer_text(unused, run, set(used.values())):
            notices.inform(
                "resume",
                f"Keeping {folder}, which holds more than this run spoke. Delete it if that is not wanted.",
            )
            return 0
        if job.keep and state and state.seed != run.header.seed:
            state.seed = run.header.seed
            state.write(folder)
        sweep(folder)
        for path in _contents(folder):
            if not job.keep or (path.stem not in used and path.name != NAME):
                path.unlink(missing_ok=True)
        if not job.keep:
            folder.rmdir()
        return len(unused)
    return 0


def _holds_longer_text(unused: list[Path], run: Run, spoken: set[int]) -> bool:
    """Then the run was plainly not a new version of the book. Takes of its own words in another voice do not count."""
    texts = dict(packing.summary(path, run.sample_rate) for path in unused)
    lost = sum(seconds for text, seconds in texts.items() if text not in spoken)
    return lost > run.samples_made * run.job.settings.get("speed", 1.0) / run.sample_rate + SPARE
