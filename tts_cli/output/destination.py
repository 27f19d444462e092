"""Where a job's speech is to go, checked before anything is read or loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.output.deliveries import Recorded, check_delivery
from tts_cli.output.finished import check_preview
from tts_cli.output.formats import Output
from tts_cli.output.overrides import check_overrides
from tts_cli.output.tracks import Tracks, check_tracks, needs_words
from tts_cli.pipeline.job import Job
from tts_cli.text.sources import Source

TAGS = ("title", "author", "cover")


@dataclass(frozen=True)
class Destination:
    output: Output | None = None
    tracks: Tracks = field(default_factory=Tracks)
    tags: Mapping[str, Any] = field(default_factory=dict)  # in place of the document's own
    file: Path | None = None  # the output, if a run to it can be resumed
    is_timed: bool = False

    def job(self, settings: Settings, source: Source, *, resume: bool) -> Job:
        source.metadata = replace(source.metadata, **self.tags)
        if self.output and self.output.is_read_along:
            source.rest = Recorded(source.rest)
        if resume and self.file:
            from tts_cli.pipeline.resume import note_if_empty

            note_if_empty(self.file)
        return Job(
            settings, source, live=not self.file, file=self.file, resume=resume, is_timed=self.is_timed
        )


def check_destination(
    given: Mapping[str, Any], settings: Settings, inputs: Sequence[str | int | None], *, aloud: bool = False
) -> Destination:
    """`given` has the flags that name files and tags. `inputs` are the documents and descriptors that are read."""
    is_timed = needs_words(given["subtitles"], given["timings"], settings)
    if given["output"] is None:
        return Destination(is_timed=is_timed)
    inputs = (*inputs, given["cover"], *settings.files)
    output = check_delivery(given["output"], settings, inputs)
    tracks = check_tracks(given["subtitles"], given["timings"], settings, output, inputs)
    tags = check_overrides({name: given[name] for name in TAGS}, output)
    preview = settings.get("preview")
    file = None if aloud or preview else output.file
    if given.get("resume") and not file and not given.get("dry_run"):
        raise RequestError("--resume continues a whole run to a file. Use -o FILE, without --preview.")
    if preview:
        check_preview(output, preview)
    return Destination(output, tracks, tags, file, is_timed)
