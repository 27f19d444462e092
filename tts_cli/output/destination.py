"""Where a job's speech is to go, checked before anything is read or loaded."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.output.finished import check_chapters, check_from, check_preview
from tts_cli.output.formats import Output, check_output
from tts_cli.output.overrides import check_overrides
from tts_cli.output.tracks import Tracks, check_tracks, needs_words
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.resume import is_kept, note_if_empty
from tts_cli.text.sources import Source

TAGS = ("title", "author", "cover")


@dataclass(frozen=True)
class Destination:
    output: Output | None = None
    tracks: Tracks = field(default_factory=Tracks)
    tags: Mapping[str, Any] = field(default_factory=dict)  # in place of the document's own
    file: Path | None = None  # the output, if a run to it can be resumed
    is_timed: bool = False
    keep: bool = False  # asked for now, or by an earlier run
    redo: Sequence[str] = ()

    def job(self, settings: Settings, source: Source, *, resume: bool) -> Job:
        source.metadata = replace(source.metadata, **self.tags)
        if resume and self.file:
            note_if_empty(self.file)
        if self.output and settings.get("chapters"):
            check_chapters(self.output, source, settings)
        job = Job(settings, source, live=not self.file, file=self.file, resume=resume, is_timed=self.is_timed)
        if self.output and self.redo:
            from tts_cli.output.redo import rejected_takes

            job = replace(job, redo=rejected_takes(self.redo, self.output, settings.get("chapters")))
        return replace(job, keep=self.keep)

    def reserved(self) -> AbstractContextManager[None]:
        """Held from before its job starts until that has been recorded."""
        if not (self.keep and self.file):
            return nullcontext()
        from tts_cli.pipeline.resume.upkeep import reserved

        return reserved(self.file)


def check_destination(
    given: Mapping[str, Any], settings: Settings, inputs: Sequence[str | int | None], *, aloud: bool = False
) -> Destination:
    """`given` has the flags that name files and tags. `inputs` are the documents and descriptors that are read."""
    is_timed = needs_words(given["subtitles"], given["timings"])
    if given["output"] is None:
        return Destination(is_timed=is_timed)
    inputs = (*inputs, given["cover"], *settings.files)
    output = check_output(given["output"], settings, inputs)
    tracks = check_tracks(given["subtitles"], given["timings"], output, inputs)
    tags = check_overrides({name: given[name] for name in TAGS}, output)
    preview = settings.get("preview")
    file = None if aloud or preview else output.file
    if given.get("resume") and not (file or aloud or given.get("dry_run")):
        raise RequestError("--resume continues a whole run to a file. Use -o FILE, without --preview.")
    redo = given.get("redo", ())
    _check_keeping(file, keep=given.get("keep", False), redo=bool(redo))
    if given.get("from") is not None and redo:
        raise RequestError("--redo rebuilds a whole recording, so it cannot go with --from. Leave one out.")
    if given.get("from") is not None and not given.get("dry_run"):
        check_from(output)
    if preview:
        check_preview(output, preview)
    keep = bool(file and (given.get("keep") or is_kept(file)))
    return Destination(output, tracks, tags, file, is_timed, keep, redo)


def _check_keeping(file: Path | None, *, keep: bool, redo: bool) -> None:
    if (keep or redo) and not file:
        flag = "--redo" if redo else "--keep"
        raise RequestError(f"{flag} is for a whole run to a file. Use -o FILE or -o DIR/, without --preview.")
    if redo and file and not is_kept(file):
        raise RequestError(
            f"--redo needs the takes of {file}, which were not kept. "
            "Make it once with --keep in place of --redo; with its old --seed it will sound as it does now."
        )
