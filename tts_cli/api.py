"""The Python API. A `str` is always text, and a `Path` a document."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cache
from os import PathLike
from threading import Event
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from engines.errors import RequestError, suggest
from engines.notices import Notice, Notices, log, to_log

if TYPE_CHECKING:
    from engines.contract import Samples
    from tts_cli.config.settings import Settings
    from tts_cli.models.store import ModelStore
    from tts_cli.pipeline.chunks import Chunk
    from tts_cli.pipeline.job import Job
    from tts_cli.pipeline.progress import Progress
    from tts_cli.pipeline.run import Run
    from tts_cli.playback.speech import Speech
    from tts_cli.text.sources import Source

Text: TypeAlias = str | PathLike[str] | Iterable[str]
Callback: TypeAlias = "Callable[[Progress], object]"
ENCODING = ("format", "sample_rate", "sample_format", "bitrate", "loudness")


@dataclass(frozen=True)
class Audio:
    samples: Samples  # mono float32
    sample_rate: int
    text: str = ""  # as it is written: of a chunk's segment. A pause has none, nor has the whole
    notices: list[dict[str, str]] = field(default_factory=list)  # a stream's chunks share one, which grows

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


async def astream(text: Text | AsyncIterable[str], **options: Any) -> AsyncGenerator[Audio, None]:
    """`stream`, for asyncio. Cancelling the task, or closing this, ends the work."""
    from contextlib import aclosing

    from tts_cli.pipeline.threaded import Threaded, blocking

    cancelled = Event()
    given = blocking(text, cancelled) if isinstance(text, AsyncIterable) else _cancellable(text, cancelled)

    def chunks() -> Generator[Audio, None, None]:
        yield from _speak(given, options, options.pop("progress", None), live=True, cancelled=cancelled)

    async with aclosing(Threaded(chunks(), cancelled)) as made:
        async for chunk in made:
            yield chunk


def speak(text: Text, *, interrupt: bool = False, **options: Any) -> Speech:
    """Start to play it, and return at once. It takes `audio_device`, and the options of `stream`.

    It waits its turn behind other speech, unless it is to `interrupt` that.
    """
    from tts_cli.pipeline.job import Job
    from tts_cli.planning.plan import make_plan
    from tts_cli.playback.speech import Speech

    settings = _settings(options, (*_speaking(), "audio_device"))
    notices = Notices(to_log)
    source = None
    if isinstance(text, str | PathLike):  # a wrong request raises here, unless its text must be waited for
        with notices.collecting():
            source = _source(text, settings)
            make_plan(settings, source.sample, source.metadata.language)

    def open_job(stopped: Event) -> Job:
        return Job(settings, source or _source(_cancellable(text, stopped), settings))

    def complain(error: BaseException) -> None:
        """The program may never wait for it."""
        log.error("%s", error)

    return Speech(open_job, _start, notices, interrupt=interrupt, complain=complain)


def synthesize(text: Text, *, progress: Callback | None = None, **options: Any) -> Audio:
    """Return the whole speech. Takes the same options as `stream`."""
    import numpy as np

    chunks = list(_speak(text, options, progress, live=False))
    return replace(chunks[0], samples=np.concatenate([chunk.samples for chunk in chunks]), text="")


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
    keep: bool = False,
    redo: str | float | Iterable[str | float] = (),
    progress: Callback | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Do as `tts synth -o OUTPUT` does, in flat memory, and return what its --json prints.

    It takes the options of `stream`, and those of the audio's format.
    """
    from tts_cli.output.destination import check_destination
    from tts_cli.output.recording import record
    from tts_cli.pipeline.events import Events

    settings = _settings(options, (*_speaking(), *ENCODING))
    files = {"output": output, "subtitles": subtitles, "timings": timings, "cover": cover}
    given = {name: _name(path) for name, path in files.items()} | {"title": title, "author": author}
    asked = [redo] if isinstance(redo, str) or not isinstance(redo, Iterable) else redo
    flags = {"keep": keep, "redo": [str(each) for each in asked]}
    if resume and settings.get("preview"):
        raise RequestError("resume continues a whole run. Leave out preview.")
    to = check_destination(given | flags, settings, [_name(text) if isinstance(text, PathLike) else None])
    if not (to.output and to.output.file):
        raise RequestError(f"{os.fspath(output)} is not a file. For speech as it comes, use stream().")
    events = Events(Notices(to_log))
    with events.notices.collecting(), to.reserved():
        run = _start(to.job(settings, _source(text, settings), resume=resume))
        chunks = _chunks(run, progress and _shielded(progress))
        try:
            result = record(run, events.follow(run, chunks, to.output.rate_for(run.sample_rate)), to)
        except _CallbackError as wrapper:
            raise wrapper.args[0] from None
    return events.end("done", {"path": os.fspath(output), **result})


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

    return [*reading.OPTIONS, *(each.name for each in fields(Request))]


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


def _cancellable(text: Text, cancelled: Event) -> Text:
    """Text that arrives in pieces then ends at once, even while its next piece is awaited."""
    from tts_cli.text.replay import Replay
    from tts_cli.text.sources import Source

    if isinstance(text, str | PathLike):
        return text
    return cast("Iterator[str]", Replay(Source([], iter(text))).source(cancelled).rest)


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


@cache
def _store() -> ModelStore:
    from tts_cli.models.store import ModelStore
    from tts_cli.models.worker import InTurn, Worker

    return ModelStore(worker=Worker(InTurn()))


def _start(job: Job) -> Run:
    from tts_cli.models.fetch import Fetcher
    from tts_cli.pipeline.runner import Runner

    return Runner(job, _store(), Fetcher()).start()


def _chunks(run: Run, progress: Callback | None) -> Iterator[Chunk]:
    from tts_cli.pipeline.progress import reported

    chunks = run.chunks()
    return reported(chunks, run.sample_rate, run.job.source.size, progress) if progress else chunks


def _speak(
    text: Text,
    options: dict[str, Any],
    progress: Callback | None,
    *,
    live: bool,
    cancelled: Event | None = None,
) -> Iterator[Audio]:
    from tts_cli.pipeline.chunks import Caption
    from tts_cli.pipeline.job import Job

    settings = _settings(options, _speaking())
    told: list[dict[str, str]] = []

    def show(notice: Notice) -> None:
        told.append(notice.as_json())
        to_log(notice)

    with Notices(show).collecting():
        live = live or bool(settings.get("preview"))
        run = _start(Job(settings, _source(text, settings), live=live, cancelled=cancelled or Event()))

    def audio() -> Iterator[Audio]:
        written = ""
        for chunk in _chunks(run, progress):
            if isinstance(chunk.begins, Caption):
                written = chunk.begins.written
            if len(chunk.samples):
                yield Audio(chunk.samples, run.sample_rate, "" if chunk.is_pause else written, told)
        run.check()

    return audio()
