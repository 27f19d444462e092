"""Live speech: while one line is being heard, the lines after it share its steps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from engines.contract import Pending, Stream, unmade
from tts_cli.pipeline.stages.buffer import PlaybackBuffer
from tts_cli.pipeline.stages.script import Line

T = TypeVar("T")
LONGEST = 1000  # items, with the marks


@dataclass(frozen=True)
class Begun:
    pending: Pending
    model: str  # only segments of one model can share a step
    width: int


class Lookahead(Generic[T]):
    def __init__(
        self, items: Iterable[Line | T], begin: Callable[[Line], Begun | None], buffer: PlaybackBuffer
    ) -> None:
        self.items = iter(items)
        self.begin = begin
        self.buffer = buffer
        self.queue = deque[tuple[Line | T, Begun | None]]()
        self.later: list[Begun] = []  # replaced and never changed, as the models' thread reads it

    def __iter__(self) -> Iterator[tuple[Line | T, Stream | None]]:
        """Each item, with a line's first try if that was begun. The first line is made alone."""
        is_first = True
        while self.queue or self._read():
            item, begun = self.queue.popleft()
            if not begun:
                yield item, None
                continue
            if not is_first:
                self._fill(2 * begun.width)  # so that one that ends early is replaced
            is_first = False
            self.later = [other for _, other in self.queue if other and other.model == begun.model]
            yield item, self._stream(begun)

    def _read(self) -> bool:
        for item in self.items:
            self.queue.append((item, self.begin(item) if isinstance(item, Line) else None))
            return True
        return False

    def _fill(self, lines: int) -> None:
        count = sum(isinstance(item, Line) for item, _ in self.queue)
        while count < lines and len(self.queue) < LONGEST and self._read():
            count += isinstance(self.queue[-1][0], Line)

    def _stream(self, begun: Begun) -> Stream:
        def beside() -> list[Pending]:
            return unmade((other.pending for other in self.later), self.buffer.rows(begun.width) - 1)

        return begun.pending.stream(beside)
