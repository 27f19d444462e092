"""Borrow the model from a warm process. All else runs here, so the audio is that of a cold run."""

from __future__ import annotations

import json
import logging
import re
import socket
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from engines.contract import Sampling, Segment, Stream, Synthesizer, Utterance, collect
from engines.errors import RequestError
from tts_cli import loader
from tts_cli.plan import Plan
from tts_cli.server import residence, wire

if TYPE_CHECKING:
    from tts_cli.audio.clip import Clip

ANSWER, SILENCE = 2.0, 15.0  # seconds before a process counts as hung: at first, and once it is working
Frames = Generator[tuple[bytes, bytes], None, None]
log = logging.getLogger(__name__)


def parse_duration(given: str) -> float:
    if not (match := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(s|m|min|h|)", given.strip().lower())):
        raise RequestError(
            f"--keep-warm must be a time such as 90s, 10m or 2h, or 0 for none; not {given!r}."
        )
    return float(match[1]) * {"m": 60, "min": 60, "h": 3600}.get(match[2], 1)


class Warmth:
    def __init__(self, keep_warm: str | None) -> None:
        self.seconds = parse_duration(keep_warm) if keep_warm else 0.0
        if self.seconds and sys.platform == "win32":
            raise RequestError("--keep-warm needs Unix sockets, which Windows lacks. Use `tts serve`.")

    def prepare(self, plan: Plan, clip: Clip | None) -> tuple[Synthesizer, Any]:
        """As `loader.prepare`, but in a warm process if there is one or one was asked for."""
        try:
            if self.seconds:
                residence.start(self.seconds)
            if residence.address().exists():
                return Borrowed(plan, clip, self.seconds), None
        except OSError as error:
            _give_up(error, asked=bool(self.seconds))
        return loader.prepare(plan, clip)


def _give_up(error: OSError, *, asked: bool) -> None:
    if isinstance(error, TimeoutError):
        log.info("The warm process does not answer, so this run is a cold one. `tts serve --stop` ends it.")
    else:
        log.log(logging.INFO if asked else logging.DEBUG, "Running without a warm process: %s.", error)


class Borrowed(Synthesizer):
    """If the other process fails, the model is loaded here and goes on from the same sample."""

    def __init__(self, plan: Plan, clip: Clip | None, keep_warm: float) -> None:
        self.plan, self.clip = plan, clip
        self.order = wire.describe(plan) | {"keep_warm": keep_warm}
        self.local: tuple[Synthesizer, Any] | None = None
        with closing(self._ask([], Sampling())) as frames:
            self.sample_rate, self.device, self.precision, self.width = json.loads(next(frames)[1])

    def stream(self, segment: Segment, voice: Any, sampling: Sampling) -> Stream:
        given = 0
        if not self.local:
            try:
                with closing(self._ask([segment], sampling)) as frames:
                    stream = _audio(frames)
                    while True:
                        given += len(samples := next(stream))
                        yield samples
            except StopIteration as stop:
                return bool(stop.value)
            except OSError as error:
                self._go_local(error)
        assert self.local
        return (yield from _after(given, self.local[0].stream(segment, self.local[1], sampling)))

    def synthesize(self, segments: Sequence[Segment], voice: Any, sampling: Sampling) -> Iterator[Utterance]:
        given = 0
        if not self.local:
            try:
                with closing(self._ask(segments, sampling)) as frames:
                    for _ in segments:
                        yield collect(_audio(frames))
                        given += 1
                return
            except OSError as error:
                self._go_local(error)
        assert self.local
        yield from self.local[0].synthesize(segments[given:], self.local[1], sampling)

    def _go_local(self, error: OSError) -> None:
        _give_up(error, asked=False)
        self.local = loader.prepare(self.plan, self.clip)

    def _ask(self, segments: Sequence[Segment], sampling: Sampling) -> Frames:
        """HTTP/1.0, so that the reply is a plain run of frames. It never ends but by raising OSError."""
        body = json.dumps(
            self.order | {"segments": list(map(asdict, segments)), "sampling": asdict(sampling)}
        )
        with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as reply:
            link.settimeout(ANSWER)
            link.connect(str(residence.address()))
            link.sendall(f"POST /engine HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            status = reply.readline()
            while reply.readline().strip():
                pass
            if status.split()[1:2] != [b"200"]:
                raise ConnectionError(reply.read(300).decode(errors="replace") or "it gave no answer")
            link.settimeout(SILENCE)
            while len(head := reply.read(wire.HEAD.size)) == wire.HEAD.size:
                kind, size = wire.HEAD.unpack(head)
                if len(payload := reply.read(size)) < size:
                    break
                if kind != wire.WORKING:
                    yield kind, payload
        raise ConnectionError("it stopped before the end")


def _audio(frames: Frames) -> Stream:
    import numpy as np

    while (frame := next(frames))[0] not in (wire.ENDED, wire.CAPPED):
        if frame[0] == wire.AUDIO:
            yield np.frombuffer(frame[1], np.float32).copy()
    return frame[0] == wire.ENDED


def _after(skip: int, stream: Stream) -> Stream:
    with closing(stream):
        while True:
            try:
                samples = next(stream)
            except StopIteration as stop:
                return stop.value
            if len(samples) > skip:
                yield samples[skip:]
            skip = max(0, skip - len(samples))
