"""In a process with many clients, one thread runs every model, a chunk at a time.

The chunk that is made next is for the listener who would run out of audio first, and a first sound goes before all
the rest. Where a model can, the steps that one client's chunk needs advance the other clients' segments too.
"""

from __future__ import annotations

import contextvars
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from engines.contract import (
    Encoding,
    Pending,
    Samples,
    Sampling,
    Segment,
    SpeakerTurn,
    SteppedSynthesizer,
    Stream,
    Synthesizer,
    Utterance,
)
from engines.errors import TtsError
from tts_cli.models.turn import Turn, current_turn

T = TypeVar("T")
Beside: TypeAlias = Callable[[], Sequence[Pending]]
IN_FLIGHT = 32  # requests at once
MODELS = 2  # that stay loaded, unless --max-models says otherwise
GRACE, POLL = 0.05, 0.002  # seconds for which the thread waits for an opening job's next call


class BusyError(TtsError):
    """Every slot is taken."""


class _Call(NamedTuple):
    turn: Turn
    function: Callable[[], Any]
    result: Future[Any]


class InTurn:
    """In place of the models' thread: the callers' own, one at a time. A program with one thread then gets no other."""

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def submit(self, function: Callable[[], object]) -> None:
        with self.lock:
            function()


class Worker:
    def __init__(self, thread: InTurn | None = None) -> None:
        self.thread = thread or ThreadPoolExecutor(1)
        self.lock = threading.Condition()
        self.waiting: list[_Call] = []
        self.served = Turn()  # the last to be
        self.active = 0
        self.last_used = time.monotonic()
        self.speaking: dict[_Shared, Beside] = {}  # each client's segment, with what it would step beside it

    def hosting(self, synthesizer: Synthesizer) -> Synthesizer:
        """The same model, for use from any thread."""
        kind = _SteppedOnWorker if isinstance(synthesizer, SteppedSynthesizer) else _OnWorker
        return kind(self, synthesizer)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run it on the models' thread, in the caller's context, so that its notices find their job."""
        call = _Call(current_turn(), partial(contextvars.copy_context().run, function, *arguments), Future())
        with self.lock:
            self.waiting.append(call)
            self.lock.notify()
        self.thread.submit(self._serve_one)
        try:
            return call.result.result()
        finally:
            del call  # an error holds this frame, and the cycle would keep a cancelled job's audio in memory

    def _serve_one(self) -> None:
        call = self._most_urgent()
        try:
            call.turn.check()
            call.result.set_result(call.function())
        except BaseException as error:
            call.result.set_exception(error)
            del call  # as in `call`

    def _most_urgent(self) -> _Call:
        """A first sound takes several calls. Between two of them, another's long one is not begun."""
        patience = time.monotonic() + GRACE
        with self.lock:
            while True:
                call = min(self.waiting, key=lambda each: (not each.turn.cancelled.is_set(), each.turn.due))
                is_held = self.served.is_opening and self.served.due < call.turn.due
                if not is_held or time.monotonic() > patience:
                    self.waiting.remove(call)
                    self.served = call.turn
                    return call
                self.lock.wait(POLL)

    def each(self, start: Callable[..., Iterator[T]], *arguments: Any) -> Generator[T, None, Any]:
        """What `start` yields and returns, with each step on the models' thread."""
        items = self.call(start, *arguments)
        try:
            while True:
                is_over, item = self.call(_step, items)
                if is_over:
                    return item
                yield item
        finally:
            if isinstance(items, Generator):
                self.thread.submit(items.close)  # not waited for: the collector may call this on that thread

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self.lock:
            if self.active >= IN_FLIGHT:
                raise BusyError(f"The server is busy with {IN_FLIGHT} requests. Try again shortly.")
            self.active += 1
        try:
            yield
        finally:
            with self.lock:
                self.last_used = time.monotonic()
                self.active -= 1


def _step(items: Iterator[Any]) -> tuple[bool, Any]:
    try:
        return False, next(items)
    except StopIteration as stop:
        return True, stop.value


class _OnWorker(Synthesizer):
    def __init__(self, worker: Worker, inner: Synthesizer) -> None:
        self.worker = worker
        self.inner = inner
        self.sample_rate = inner.sample_rate
        self.device = inner.device
        self.precision = inner.precision
        self.width = inner.width

    def encode(self, clip: Samples, transcript: str | None, verbatim: bool) -> Encoding:
        return self.worker.call(self.inner.encode, clip, transcript, verbatim)

    def stream(self, segment: Segment, voice: Any, sampling: Sampling) -> Stream:
        return self.worker.each(self.inner.stream, segment, voice, sampling)

    def synthesize(self, segments: Sequence[Segment], voice: Any, sampling: Sampling) -> Iterator[Utterance]:
        return self.worker.each(self.inner.synthesize, segments, voice, sampling)

    def converse(self, turns: Sequence[SpeakerTurn], sampling: Sampling) -> Stream:
        return self.worker.each(self.inner.converse, turns, sampling)


class _SteppedOnWorker(SteppedSynthesizer, _OnWorker):
    inner: SteppedSynthesizer

    def begin(self, segment: Segment, voice: Any, sampling: Sampling) -> Pending:
        return _Shared(self.worker, self.inner, self.inner.begin(segment, voice, sampling))


class _Shared(Pending):
    def __init__(self, worker: Worker, model: SteppedSynthesizer, inner: Pending) -> None:
        self.worker = worker
        self.model = model
        self.inner = inner
        self.turn = current_turn()

    @property
    def is_made(self) -> bool:
        return self.inner.is_made

    def stream(self, beside: Beside) -> Stream:
        self.worker.speaking[self] = beside
        try:
            return (yield from self.worker.each(self.inner.stream, lambda: self._company(beside)))
        finally:
            del self.worker.speaking[self]

    def _company(self, beside: Beside) -> list[Pending]:
        """The other clients' segments, then as many of this one's later ones as every client can bear."""
        self.turn.check()
        speaking = self.worker.speaking.copy()
        clients = [other for other in speaking if other is not self and other.model is self.model]
        waiting = [other for other in clients if not other.is_made]
        if self.turn.is_opening:  # each row slows the step, so those who can wait do
            waiting = [other for other in waiting if other.turn.is_pressing]
        later = beside()
        bearable = min([len(later), *(len(speaking[other]()) for other in waiting)])
        company = [*waiting, *later[:bearable]][: self.model.width - 1]
        return [other.inner for other in company if isinstance(other, _Shared)]
