"""How far live speech is ahead of its listener, and so how many later segments can share a step."""

import time
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator

from tts_cli.pipeline.chunks import Chunk

# Of a model's width. Kernels work on tiles of rows, so the shares between these would gain little.
SHARES = (0.0, 0.5, 1.0)
BUFFERED = (0.7, 2.5)  # seconds in hand for the second and the third. A chunk takes about the first to make
NOTICEABLE = 0.5  # seconds of waiting, in one segment


class PlaybackBuffer:
    """The listener is taken to play from the first sound, and to wait whenever there is no more."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.runs_dry_at: float | None = None
        self.floor = 0  # the lowest of the SHARES that is used
        self.starved = 0.0  # seconds that the listener has waited for this segment
        self.blocked = 0.0  # seconds that it has waited for the listener

    def rows(self, width: int) -> int:
        """Further rows slow the segment that is being heard, but speed the whole."""
        buffered = 0.0 if self.runs_dry_at is None else self.runs_dry_at - self.clock()
        share = SHARES[max(self.floor, bisect(BUFFERED, buffered))]
        return max(1, int(share * width))

    def watch(self, chunks: Iterable[Chunk], rate: int) -> Iterator[Chunk]:
        for chunk in chunks:
            given = self.clock()
            if len(chunk.samples):
                due = given if self.runs_dry_at is None else self.runs_dry_at
                self.starved += max(0, given - due)
                self.runs_dry_at = max(given, due) + len(chunk.samples) / rate
            yield chunk
            self.blocked += self.clock() - given
            if chunk.finishes:
                self._adjust()

    def _adjust(self) -> None:
        """A model that falls behind buffers nothing, and can catch up only by going wider."""
        if self.blocked > NOTICEABLE:
            self.floor = max(self.floor - 1, 0)
        elif self.starved > NOTICEABLE:
            self.floor = min(self.floor + 1, len(SHARES) - 1)
        self.starved = 0.0
        self.blocked = 0.0
