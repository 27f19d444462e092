"""`tts voices try`: one line in each matching voice, aloud or to a folder."""

import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engines import languages
from engines.errors import DownloadError, RequestError, TtsError
from engines.storage.hub import size_text
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import model_store, print_json, print_rows, private_stdout, shows_bars
from tts_cli.commands.flags import AUDIO, MODEL, only_once, options, read_settings
from tts_cli.commands.usage import Command
from tts_cli.commands.voice_search import FILTERS, count_voices, gender_option, matching
from tts_cli.config.options import flag
from tts_cli.config.reading import open_text
from tts_cli.config.settings import Settings
from tts_cli.models import listings
from tts_cli.models.listings import Row
from tts_cli.models.samples import Sample, download_bytes, plan_samples
from tts_cli.models.search import search, vocabulary
from tts_cli.output.formats import EXTENSIONS, Output, check_output
from tts_cli.pipeline.run import Run

if TYPE_CHECKING:
    from tts_cli.playback.devices import Device

NAMES_SHOWN = 6
SENTENCE = re.compile(r".*\s.*|.*[.!?。！？]|[A-Z][a-z]|", re.S)  # "Hi" is a greeting, and "hi" is Hindi
log = logging.getLogger(__name__)


@click.command("try", cls=Command)
@click.argument("arguments", nargs=-1, metavar="[WORD]... [TEXT]", shell_complete=completer("search_words"))
@click.option(
    "-v",
    "--voice",
    "names",
    multiple=True,
    metavar="NAME",
    shell_complete=completer("voices"),
    help="Try this voice, which may be a blend or a speaker. Repeatable.",
)
@only_once("-o", "--output", metavar="DIR", help="Write a file a voice in this folder, and play nothing.")
@click.option("--download", is_flag=True, help="Fetch the voices that are not on disk.")
@click.option("--dry-run", is_flag=True, help="Show each voice, its line and its download; load nothing.")
@gender_option
@options(*FILTERS, "speed", "volume", *MODEL, *AUDIO, "audio_device")
def try_voices(arguments: tuple[str, ...], names: tuple[str, ...], **flags: Any) -> None:
    """Hear one line in each matching voice.

    The WORDs are those of `tts voices search`. Put TEXT last, in quotes; without it, each voice says a line in
    its own language. Voices that are not on disk are left out, unless you give --download.

    \b
      tts voices try british female
      tts voices try af_heart af_bella "Dinner is ready."
      tts voices try german --download -o samples/
    """
    settings = read_settings(flags)
    output = _output(flags, settings)
    if flags["download"] and settings.get("offline"):
        raise RequestError("--download cannot go with --offline, or its variable or config key. Drop one.")
    rows = listings.named_voices(names, settings.typed) if names else list(listings.voices(settings.typed))
    words, text = _divide(arguments, rows, downloads=flags["download"])
    rows = matching(rows, words, flags)
    if not rows:
        raise RequestError("No voice matches these flags. Leave one out, or see `tts voices`.")
    samples = plan_samples(rows, text, settings.with_typed(offline=not flags["download"]))
    if flags["dry_run"]:
        return _show(samples, settings)
    if flags["download"]:
        _announce_downloads(samples)
    else:
        samples = _those_on_disk(samples, settings)
    _try_all(samples, output, settings)


def _divide(
    arguments: Sequence[str], rows: list[Row], *, downloads: bool
) -> tuple[Sequence[str], str | None]:
    """The words that choose among `rows`, and the text, which is the last argument if any is."""
    if not arguments:
        return (), None
    *words, last = arguments
    known = [*rows, *listings.voices({})]
    is_name = any(row["name"].casefold() == last.casefold() for row in known)
    if SENTENCE.fullmatch(last) and not is_name:
        return words, last
    if search(known, [last]) or _is_meant_to_choose(last, known):
        return arguments, None
    if words and not search(known, words):
        raise RequestError(
            f"No voice matches {' '.join(words)[:80]!r}. If that is part of the text, put the text in quotes."
        )
    if downloads and not words:  # taken for the text, it would fetch every voice
        raise RequestError(f"No voice matches {last[:80]!r}. If that is the text, end it with a full stop.")
    log.info("No voice matches %r, so it is the text to say.", last[:80])
    return words, last


def _is_meant_to_choose(word: str, known: list[Row]) -> bool:
    """Whether it is a language that no voice has, or a slip for a word that finds some."""
    is_slip = get_close_matches(word.lower(), [each.lower() for each in vocabulary(known)], cutoff=0.8)
    return bool(is_slip) or languages.is_known(languages.code_of(word))


def _output(flags: dict[str, Any], settings: Settings) -> Output | None:
    folder = flags["output"]
    if folder is None:
        for name in AUDIO:
            if flags[name] is not None:
                raise RequestError(f"{flag(name)} applies to files. Add -o DIR.")
        return None
    if flags["audio_device"]:
        raise RequestError("-o writes files and plays nothing, so --audio-device has no use. Leave one out.")
    if folder in ("", "-") or Path(folder).suffix.lower() in EXTENSIONS:
        raise RequestError(f"-o takes a folder, for a file a voice; not {folder!r}. Try -o samples/.")
    return replace(check_output(folder.removesuffix("/") + "/", settings), by_chapter=False)


def _listed(samples: Sequence[Sample]) -> str:
    names = ", ".join(sample.row["name"] for sample in samples[:NAMES_SHOWN])
    more = len(samples) - NAMES_SHOWN
    return f"{names} and {more} more" if more > 0 else names


def _announce_downloads(samples: Sequence[Sample]) -> None:
    missing = [sample for sample in samples if sample.downloads]
    if missing:
        log.info("Downloading about %s, for %s.", size_text(download_bytes(missing)), _listed(missing))


def _those_on_disk(samples: list[Sample], settings: Settings) -> list[Sample]:
    """It names the others, and says what they would take."""
    missing = [sample for sample in samples if sample.downloads]
    if not missing:
        return samples
    if settings.get("json"):
        for sample in missing:
            print_json(_describe(sample) | {"status": "skipped", "error": None, "path": None})
    message = (
        f"Not on disk, so not tried: {_listed(missing)}. --download would fetch about "
        f"{size_text(download_bytes(missing))}; --dry-run shows it by voice."
    )
    if len(missing) == len(samples):
        raise TtsError(message)
    log.warning("%s", message)
    return [sample for sample in samples if not sample.downloads]


def _describe(sample: Sample) -> dict[str, Any]:
    fields = {name: sample.row[name] for name in ("name", "engine", "model", "language", "gender")}
    return fields | {"text": sample.text, "download_bytes": download_bytes([sample])}


def _show(samples: Sequence[Sample], settings: Settings) -> None:
    rows = [_describe(sample) for sample in samples]
    if not settings.get("json"):
        for row in rows:
            row["download"] = size_text(row["download_bytes"]) if row["download_bytes"] else None
    print_rows(rows, ("name", "engine", "language", "gender", "download", "text"), settings.get("json"))
    missing = [sample for sample in samples if sample.downloads]
    if missing:
        size = size_text(download_bytes(missing))
        log.info("--download would fetch about %s in all, for %s.", size, count_voices(len(missing)))


def _try_all(samples: Sequence[Sample], output: Output | None, settings: Settings) -> None:
    """A voice that fails does not stop the others."""
    failed = []
    with ExitStack() as stack:
        if not output:
            from tts_cli.playback import queue

            _open_device(settings).close(drain=False)  # so that its lack is found before any download
            stack.enter_context(queue.queued(interrupt=False)).wait()
        for sample in samples:
            result = _describe(sample) | {"status": "ok", "error": None, "path": None}
            try:
                result["path"] = _try(sample, output, settings)
            except BrokenPipeError:
                raise
            except Exception as error:  # a plug-in may raise anything
                if isinstance(error, DownloadError) and error.unreachable and sample.downloads:
                    raise
                log.warning("%s failed: %s", sample.row["name"], error)
                log.debug("Where it failed:", exc_info=True)
                result |= {"status": "error", "error": str(error)}
                failed.append(sample)
            if settings.get("json"):
                print_json(result)
            elif result["path"]:
                click.echo(result["path"])
    if failed:
        raise TtsError(f"Of {count_voices(len(samples))}, {len(failed)} failed: {_listed(failed)}.")


def _try(sample: Sample, output: Output | None, settings: Settings) -> str | None:
    """The path of its file, if it has one."""
    from tts_cli.models.fetch import Fetcher
    from tts_cli.pipeline.job import Job
    from tts_cli.pipeline.runner import Runner

    with private_stdout():
        source = open_text(sample.text, sample.plan.settings)
        job = Job(sample.plan.settings, source, sample.plan, live=not output)
        run = Runner(job, model_store(), Fetcher(shows_bars())).start()
        if output:
            return str(_write(run, sample, output))
    if not settings.get("json"):
        about = filter(None, (sample.row[name] for name in ("engine", "language", "gender")))
        click.echo(f"{sample.row['name']}  ({', '.join(about)})")
    with private_stdout():
        play(run, settings)
    return None


def _open_device(settings: Settings) -> "Device":
    from tts_cli.playback.devices import open_device

    return open_device(settings.get("audio_device"))


def play(run: Run, settings: Settings) -> None:
    from tts_cli.playback.player import Player
    from tts_cli.playback.tape import Tape

    device = _open_device(settings)
    tape = Tape(run.chunks(), run.sample_rate, None, run.job.cancelled)
    with closing(Player(device, tape).play()) as chunks:
        for _ in chunks:
            pass
    run.check()


def _write(run: Run, sample: Sample, output: Output) -> Path:
    from tts_cli.output.sinks import open_sink
    from tts_cli.output.tags import Tags

    assert output.path
    output.path.mkdir(exist_ok=True)
    path = output.path / f"{sample.stem}.{output.format}"
    with open_sink(replace(output, path=path), run.sample_rate, None, Tags(sample.row["name"])) as write:
        for chunk in run.chunks():
            write(chunk.samples)
        run.check()
    return path
