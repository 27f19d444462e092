"""The command's end. This is on the way to the first sound, so it imports next to nothing."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from engines import notices
from engines.errors import RequestError, TtsError
from tts_cli.config import channel
from tts_cli.config.channel import Link, Message
from tts_cli.config.settings import Settings
from tts_cli.models.turn import Turn
from tts_cli.output.formats import Output
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.position import Position
from tts_cli.pipeline.run import Header, Run
from tts_cli.text.marks import Piece
from tts_cli.text.sources import Source
from tts_cli.warm import install, paths, process, protocol
from tts_cli.warm.encoding import as_samples, encoded

if TYPE_CHECKING:
    from engines.contract import Samples
    from tts_cli.models.store import ModelStore
    from tts_cli.pipeline.runner import Runner

ANSWER, SILENCE = 2.0, 15.0  # seconds before a process counts as hung: at first, and once it is working
UNITS = {"m": 60, "min": 60, "h": 3600}
log = logging.getLogger(__name__)


def parse_duration(given: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(s|m|min|h|)", given.strip().lower())
    if not match:
        raise RequestError(
            f"--keep-warm must be a time such as 90s, 10m or 2h, or 0 for none; not {given!r}."
        )
    return float(match[1]) * UNITS.get(match[2], 1)


class Client:
    """Runs a job: by the warm process if there is one, or else here. After trouble it is not tried again."""

    def __init__(self, keep_warm: str | None, store: Callable[[], ModelStore], *, bar: bool) -> None:
        """`store` is called only if the job runs here."""
        self.store = store
        self.seconds = parse_duration(keep_warm) if keep_warm else 0.0
        self.bar = bar
        self.has_given_up = False

    def start(self, job: Job, pipe: Output | None) -> Run:
        """A warm process encodes for a `pipe` of WAV or PCM, so that this one needs no numpy."""
        answer = self._hand_over(job, pipe)
        if isinstance(answer, Run):
            return answer
        runner = self._runner(job)
        if answer == "needs a download":  # which has now been made
            answer = self._hand_over(job, pipe)
        return answer if isinstance(answer, Run) else runner.start()

    def _runner(self, job: Job) -> Runner:
        from tts_cli.models.fetch import Fetcher
        from tts_cli.pipeline.runner import Runner

        return Runner(job, self.store(), Fetcher(self.bar))

    def preload(self, settings: Settings) -> None:
        """The text may yet call for another model, and any fault shows again in its proper place."""
        if self._is_there():
            try:
                content = {"settings": protocol.pack_settings(paths.from_anywhere(settings))}
                with closing(self._call("preload", content)) as link:
                    _receive(link, iter(()))
                return
            except OSError as error:
                self.give_up(error)
        from tts_cli.pipeline.runner import preload

        with suppress(TtsError):
            preload(settings, self.store())

    def give_up(self, error: OSError) -> None:
        self.has_given_up = True
        if isinstance(error, TimeoutError):
            message = (
                "The warm process does not answer, so this run is a cold one. `tts serve --stop` ends it."
            )
            notices.inform("setup", message)
        elif self.seconds:
            notices.inform("setup", f"Running without a warm process: {error}.")
        else:
            log.debug("Running without a warm process: %s.", error)

    def _is_there(self) -> bool:
        """Starts one, if that was asked for."""
        try:
            if self.seconds and not self.has_given_up:
                process.start(self.seconds)
            return not self.has_given_up and channel.address(process.CHANNEL).exists()
        except OSError as error:
            self.give_up(error)
            return False

    def _call(self, kind: str, content: dict[str, Any]) -> Link:
        link = channel.call(process.CHANNEL, ANSWER)
        try:
            link.send(kind, content | {"stamp": install.stamp(), "keep_warm": self.seconds})
        except OSError:
            link.close()
            raise
        return link

    def _hand_over(self, job: Job, pipe: Output | None) -> Run | str:
        """The run, or why there is none."""
        if not self._is_there():
            return "absent"
        text = _Text(job.source)
        try:
            link = self._call("job", protocol.pack_job(paths.portable(job), paths.piped_lexicon(job), pipe))
            if not pipe:
                import numpy  # noqa: F401  # while the other process works

            kind, content, _ = _receive(link, text.more)
        except OSError as error:
            self.give_up(error)
            kind, content = "lost", {}
        if kind == "header":
            header = protocol.unpack_header(content)
            return paths.as_typed(Run(job, header, self._chunks(link, job, pipe, text, header)))
        text.rewind()
        if kind == "declined":
            link.close()
        return "needs a download" if content.get("needs_download") else kind

    def _chunks(
        self, link: Link, job: Job, pipe: Output | None, text: _Text, header: Header
    ) -> Generator[Chunk, None, None]:
        """If the other process fails, this one goes on from the same sample."""
        position = Position()
        try:
            with closing(link):
                while (message := _receive(link, text.more)).kind == "chunk":
                    chunk = protocol.unpack_chunk(message.content, _samples(message.data, header))
                    position.add(chunk)
                    Turn(job.cancelled).check()
                    yield chunk
        except OSError as error:
            self.give_up(error)
            text.rewind()
            yield from self._rest(job, pipe, header, position)
            return
        if message.kind == "error":
            kind = RequestError if message.content["is_request"] else TtsError
            raise kind(message.content["message"])

    def _rest(self, job: Job, pipe: Output | None, header: Header, position: Position) -> Iterator[Chunk]:
        is_resampled = pipe and pipe.sample_rate  # by a filter that remembers what came before
        passed = 0 if is_resampled else position.segments
        settings = job.settings.with_typed(seed=header.seed)
        run = self._runner(replace(job, settings=settings, resume=True, start=job.start + passed)).start()
        if pipe:
            run = encoded(run, pipe)
        return replace(position, segments=position.segments - passed).remaining(run.uncounted)


class _Text:
    """The part of a job's text that is read only when it is asked for, and is kept for a second run."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.sent: list[Piece] = []
        self.more = self._read()

    def _read(self) -> Iterator[Piece]:
        for piece in self.source.rest:
            self.sent.append(piece)
            yield piece

    def rewind(self) -> None:
        self.source.rest = chain(self.sent, self.source.rest)


def _receive(link: Link, text: Iterator[Piece]) -> Message:
    """The next message that is not dealt with here."""
    while True:
        message = link.receive()
        link.set_timeout(SILENCE)
        if message.kind == "refused":
            raise ConnectionError(message.content)
        if message.kind == "more":
            link.send("pieces", [protocol.pack_piece(piece) for piece in islice(text, 1)])
        elif message.kind == "notice":
            notices.current().add(notices.Notice(*message.content))
        elif message.kind != "pulse":
            return message


def _samples(data: bytes, header: Header) -> Samples:
    if header.sample_format:
        return as_samples(data, header.sample_format)
    import numpy as np

    return np.frombuffer(data, "<f4")
