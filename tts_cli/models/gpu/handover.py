"""A model on a GPU, which hands over to the CPU if the GPU fails.

Another device draws other tokens, so a segment cannot go on from where it was. It starts again.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar
from weakref import WeakSet

import numpy as np

from engines import notices
from engines.contract import (
    Encoding,
    Pending,
    Samples,
    Sampling,
    Segment,
    Speaker,
    SpeakerTurn,
    SteppedSynthesizer,
    Stream,
)
from engines.errors import ModelError, TtsError
from tts_cli.models.gpu.thread import on_gpu_thread

T = TypeVar("T")
Beside = Callable[[], Sequence[Pending]]
NOTHING = np.zeros(0, np.float32)


class Fallback(Protocol):
    def failed(self, error: Exception) -> str:
        """What to tell the user. It raises if the CPU may not take over."""

    def free(self) -> None:
        """Give back the GPU's memory that is no longer in use."""

    def on_cpu(self) -> SteppedSynthesizer: ...


@dataclass(eq=False)
class _Voice:
    speaker: Speaker
    prepared: Any = None  # by the model that is in use


class Handover(SteppedSynthesizer):
    def __init__(self, on_gpu: SteppedSynthesizer, fallback: Fallback) -> None:
        self.fallback = fallback
        self.failure: str | None = None
        self.voices = WeakSet[_Voice]()
        self.begun = WeakSet[_Pending]()
        self.loaded: SteppedSynthesizer | None = None
        self._use(on_gpu)

    def _use(self, model: SteppedSynthesizer) -> SteppedSynthesizer:
        self.loaded = model
        self.sample_rate = model.sample_rate
        self.device = model.device
        self.precision = model.precision
        self.width = model.width
        return model

    @property
    def model(self) -> SteppedSynthesizer:
        return self.loaded or self._use(self.fallback.on_cpu())

    def hand_over(self, error: Exception) -> None:
        self.failure = self.fallback.failed(error)
        self.loaded = None
        for voice in self.voices:
            voice.prepared = None
        for pending in self.begun:
            pending.inner = None

    def tell(self, more: str = "") -> None:
        notices.warn("fallback", f"{self.failure}{more}", topic=self.failure)

    def _either(self, work: Callable[[], T]) -> T:
        if not self.failure:
            try:
                return on_gpu_thread(work)
            except (TtsError, OSError):  # the request's fault, or a file's
                raise
            except Exception as error:
                self.hand_over(error)
            self.fallback.free()
        self.tell()
        return work()

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        return self._either(lambda: self.model.encode(clip, transcript, verbatim))

    def prepare(self, speaker: Speaker) -> _Voice:
        voice = _Voice(speaker)
        self.voices.add(voice)
        self._either(partial(self.prepared, voice))
        return voice

    def prepared(self, voice: _Voice) -> Any:
        if voice.prepared is None:
            voice.prepared = self.model.prepare(voice.speaker)
        return voice.prepared

    def begin(self, segment: Segment, voice: _Voice, sampling: Sampling) -> Pending:
        def begin() -> Pending:
            return self.model.begin(segment, self.prepared(voice), sampling)

        return _Pending(self, partial(copy_context().run, begin), sampling.live)

    def converse(self, turns: Sequence[SpeakerTurn], sampling: Sampling) -> Stream:
        def begin() -> Pending:
            prepared = [replace(turn, voice=self.prepared(turn.voice)) for turn in turns]
            return _Alone(self.model.converse(prepared, sampling))

        return _Pending(self, begin, sampling.live).stream(beside=list)


@dataclass(eq=False)
class _Alone(Pending):
    """It shares no steps."""

    audio: Stream

    @property
    def is_made(self) -> bool:
        return False

    def stream(self, beside: Beside) -> Stream:
        return self.audio


def _next_chunk(audio: Stream) -> Samples | bool:
    try:
        samples = next(audio)
    except StopIteration as stop:
        return stop.value
    if not np.isfinite(samples).all():
        raise FloatingPointError("it gave NaN")
    return samples


class _Pending(Pending):
    def __init__(self, owner: Handover, begin: Callable[[], Pending], is_live: bool) -> None:
        self.owner = owner
        self.begin = begin
        self.is_live = is_live
        self.inner: Pending | None = None
        self.was_heard = False

    @property
    def is_made(self) -> bool:
        inner = self.inner
        return inner is not None and inner.is_made

    def current(self) -> Pending:
        if not self.inner:
            self.inner = self.begin()
            self.owner.begun.add(self)
        return self.inner

    def stream(self, beside: Beside) -> Stream:
        owner = self.owner

        def company() -> list[Pending]:
            return [
                other.current() for other in beside() if isinstance(other, _Pending) and other.owner is owner
            ]

        if not owner.failure:
            has_ended = yield from self._on_gpu(company)
            if has_ended is not None:
                return has_ended
            owner.fallback.free()
        owner.tell(" The sentence that was cut off is said again." if self.was_heard else "")
        return (yield from self.current().stream(company))

    def _on_gpu(self, company: Beside) -> Generator[Samples, None, bool | None]:
        """None if the GPU fails, here or for another segment. Audio that nobody waits for is held until it is whole."""
        audio = self.current().stream(company)
        held: list[Samples] = []
        while not self.owner.failure:
            try:
                chunk = on_gpu_thread(_next_chunk, audio)
            except Exception as error:
                if isinstance(error, TtsError) and not isinstance(error, ModelError):  # which is for NaN
                    raise
                self.owner.hand_over(error)
                break
            if isinstance(chunk, bool):
                yield from held
                return chunk
            if self.is_live:
                self.was_heard |= len(chunk) > 0
            else:
                held.append(chunk)
            yield chunk if self.is_live else NOTHING
        return None
