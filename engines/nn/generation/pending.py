"""A segment that has been begun, for a model that makes a frame at a time and can step several together."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

import numpy as np

from engines.contract import Pending, Stream
from engines.nn.compute import Compute, inference
from engines.nn.generation.frames import Frames, R

Step: TypeAlias = Callable[[list[R]], None]


class _Spoiled(Exception):
    """A step that the row shared has failed. Whichever row was at fault, all may be left half done."""


@dataclass(eq=False)
class PendingRow(Pending, Generic[R]):
    compute: Compute
    start: Callable[[], R]  # reads the prompt
    step: Step[R]
    rules: object  # two segments can share a step if theirs are equal
    decode: Callable[[Any, Step[R]], Stream]  # gives the row's audio, stepping it as needed
    is_live: bool  # someone is waiting for its first sound
    row: Any = None
    is_spoiled: bool = False
    given: int = 0  # samples

    @property
    def is_made(self) -> bool:
        return self.is_spoiled or (self.row is not None and self.row.ended is not None)

    @inference
    def stream(self, beside: Callable[[], Sequence[Pending]]) -> Stream:
        """A spoiled row starts again by itself. Its seed gives the same audio, or shows the fault to be its own."""
        with suppress(_Spoiled):
            self._check()
            self.row = self.row or self.start()
            while not (self.is_live or self.is_made) and (others := beside()):
                self._step_with(
                    others
                )  # a wide step needs every core, so the codec comes after, and not beside
                yield np.zeros(0, np.float32)  # so that another job can have a turn
            self._check()
            return (yield from self._unheard(self.decode(self.row, lambda _: self._step_with(beside()))))
        self.row = None
        return (yield from self._unheard(self.decode(self.start(), self.step)))

    def _check(self) -> None:
        if self.is_spoiled:
            raise _Spoiled

    def _unheard(self, audio: Stream) -> Stream:
        made = 0
        with closing(audio):
            while True:
                try:
                    samples = next(audio)
                except StopIteration as stop:
                    return stop.value
                new = samples[max(0, self.given - made) :]
                made += len(samples)
                self.given += len(new)
                yield new

    def _joins(self) -> bool:
        """Whether it takes part in another's step. A prompt that fails does so again in its own turn."""
        if not self.row and not self.is_spoiled:
            try:
                self.row = self.start()
            except Exception:
                self.is_spoiled = True
        return not self.is_made

    def _step_with(self, others: Sequence[Pending]) -> None:
        self._check()
        alike = [other for other in others if isinstance(other, PendingRow) and other.rules == self.rules]
        company = [self, *(other for other in alike if other._joins())]
        try:
            self.step([each.row for each in company])
        except Exception as error:
            if company == [self]:
                raise
            for each in company:
                each.is_spoiled = True
            raise _Spoiled from error
        for each in company:
            if each.is_made:  # while it waits it keeps its frames, and not its cache
                each.row = Frames(frames=each.row.frames, ended=each.row.ended)
