"""The Python API. A `str` is always text, and a `Path` a document."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from engines.errors import RequestError, suggest

if TYPE_CHECKING:
    from engines.contract import Samples
    from tts_cli.config.settings import Settings
    from tts_cli.pipeline.chunks import Chunk
    from tts_cli.pipeline.progress import Progress
    from tts_cli.pipeline.speech import Speech
    from tts_cli.text.sources import Source

Text: TypeAlias = str | PathLike[str] | Iterable[str]
Callback: TypeAlias = "Callable[[Progress], object]"
ENCODING = ("format", "sample_rate", "sample_format", "bitrate", "loudness")


@dataclass(frozen=True)
class Audio:
    samples: Samples  # mono float32
    sample_rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file in the format that its extension names."""
        from tts_cli.config.settings import Settings
        from tts_cli.output.formats import check_output
        from tts_cli.output.sinks import open_sink

        with open_sink(check_output(str(path), Settings.of({})), self.sample_rate) as write:
            write(self.samples)


def stream(text: Text, *, progress: Callback | None = None, **options: Any) -> Iterator[Audio]:
    """Yield speech as it is made. `text` may arrive in pieces, cut anywhere.

    The options are the command's flags with underscores, and `settings` is a dict for `--set`.
    A wrong request raises here, not at the first chunk. If a segment fails, the rest is
    yielded, and then TtsError is raised. The last model used stays loaded.
    """
    return _speak(text, options, progress, live=True)


def synthesize(text: Text, *, progress: Callback | None = None, **options: Any) -> Audio:
    """Return the whole speech. Takes the same options as `stream`."""
    import numpy as np

    chunks = list(_speak(text, options, progress, live=False))
    return Audio(np.concatenate([chunk.samples for chunk in chunks]), chunks[0].sample_rate)


def synthesize_to_file(
    text: Text,
    output: str | PathLike[str],
    *,
    subtitles: str | PathLike[str] | None = None,
    timings: str | PathLike[str] | None = None,
    title: str | None = None,
    author: str | None = None,
    cover: str | PathLike[str] | None = None,
    resume: bool = False,
    progress: Callback | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Do as `tts synth -o OUTPUT` does, in flat memory, and return what its --json prints.

    It takes the options of `stream`, and those of the audio's format.
    """
    from tts_cli.models.pool import Pool
    from tts_cli.output.finished import check_preview
    from tts_cli.output.formats import check_output
    from tts_cli.output.overrides import check_overrides
    from tts_cli.output.recording import record
    from tts_cli.output.tracks import check_tracks, needs_words
    from tts_cli.output.writer import Writer
    from tts_cli.pipeline.resume import note_if_empty
    from tts_cli.warm.order import Order

    settings = _settings(options, (*_speaking(), *ENCODING))
    document = text if isinstance(text, PathLike) else None
    inputs = (_name(document), _name(cover), *settings.files)
    target = check_output(os.fspath(output), settings, inputs)
    if not target.file:
        raise RequestError(f"{os.fspath(output)} is not a file. For speech as it comes, use stream().")
    tracks = check_tracks(_name(subtitles), _name(timings), target, inputs)
    overrides = check_overrides({"title": title, "author": author, "cover": _name(cover)}, target)
    file = None if settings.get("preview") else target.file
    if resume and not file:
        raise RequestError("resume continues a whole run. Leave out preview.")
    if settings.get("preview"):
        check_preview(target, settings.get("preview"))
    source = _source(text, settings)
    if resume and file:
        note_if_empty(file)
    order = Order(settings, source, file, resume, is_timed=needs_words(_name(subtitles), _name(timings)))
    speech = order.perform(order.cast(Pool()))
    writer = Writer(speech, target, replace(source.metadata, **overrides))
    try:
        result = record(
            writer, _chunks(speech, source, progress and _shielded(progress)), tracks, file, settings
        )
    except _CallbackError as wrapper:
        raise wrapper.args[0] from None
    return {"path": os.fspath(output), **result}


def list_chapters(text: Text, **options: Any) -> list[dict[str, Any]]:
    """The rows of `tts chapters --json`, with its options."""
    from tts_cli.config import contents

    settings = contents.for_listing(_settings(options, contents.OPTIONS))
    return contents.rows(_source(text, settings), settings)


def list_voices(
    *words: str, gender: str | None = None, on_disk: bool = False, **options: Any
) -> list[dict[str, Any]]:
    """The rows of `tts voices --json`, with its words and options."""
    from tts_cli.models import listings
    from tts_cli.models.search import search

    settings = _settings(options, ("engine", "model", "lang", "settings"))
    rows = search(listings.voices(settings.typed), words, gender)
    return [row for row in rows if row["on_disk"] or not on_disk]


class _CallbackError(Exception):
    """Carries the caller's OSError past the writer, which would take it for the disk's."""


def _shielded(progress: Callback) -> Callback:
    def call(state: Progress) -> None:
        try:
            progress(state)
        except OSError as error:
            raise _CallbackError(error) from error

    return call


def _name(path: str | PathLike[str] | None) -> str | None:
    return None if path is None else os.fspath(path)


def _speaking() -> list[str]:
    from tts_cli.config import reading
    from tts_cli.config.request import Request

    return [*reading.OPTIONS, *(field.name for field in fields(Request))]


def _settings(options: dict[str, Any], known: Iterable[str]) -> Settings:
    from tts_cli.config.reading import with_chapters
    from tts_cli.config.settings import Settings

    unknown = options.keys() - set(known)
    if unknown:
        name = min(unknown)
        raise TypeError(f"Unknown option {name!r}.{suggest(name, known)}")
    chapters = options.pop("chapters", None)
    if isinstance(chapters, Iterable) and not isinstance(chapters, str):
        chapters = ",".join(map(str, chapters))
    return with_chapters(Settings.of(options), () if chapters is None else [str(chapters)])


def _source(text: Text, settings: Settings) -> Source:
    from tts_cli.config import reading

    if isinstance(text, PathLike):
        path = os.fspath(text)
        given = reading.input_of(os.path.join(".", path) if path == "-" else path, settings)
        return reading.open_inputs([given], settings)
    if "encoding" in settings.typed:
        raise RequestError(
            "encoding is for a document, and this text is decoded. Give a Path, or leave it out."
        )
    return reading.open_text(text, settings)


def _chunks(speech: Speech, source: Source, progress: Callback | None) -> Iterator[Chunk]:
    from tts_cli.pipeline.progress import reported

    chunks = speech.chunks()
    return reported(chunks, speech.sample_rate, source.size, progress) if progress else chunks


def _speak(text: Text, options: dict[str, Any], progress: Callback | None, *, live: bool) -> Iterator[Audio]:
    from tts_cli.pipeline.run import begin
    from tts_cli.planning.plan import make_plan

    settings = _settings(options, _speaking())
    source = _source(text, settings)
    plan = make_plan(settings, source.sample, source.metadata.language)
    speech = begin(plan, source, live=live or bool(plan.request.preview))

    def audio() -> Iterator[Audio]:
        for chunk in _chunks(speech, source, progress):
            if len(chunk.samples):
                yield Audio(chunk.samples, speech.sample_rate)
        speech.check()

    return audio()
