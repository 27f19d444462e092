"""How far live speech is ahead of its listener, and so how many later segments can share a step."""

import time
from collections.abc import Callable, Iterable, Iterator

from tts_cli.pipeline.chunks import Chunk

RESERVE = 0.7  # seconds in hand that no further row may use. A chunk takes about that long to make
PER_ROW = 0.15  # seconds in hand for each further row, as it must first read its prompt
FLOORS = (0.0, 0.25, 0.5, 1.0)  # of a model's width
NOTICEABLE = 0.5  # seconds of waiting, in one segment
FAR_BEHIND = 0.5  # waiting, over the segment's length, that twice the rows would not make up for


class PlaybackBuffer:
    """The listener is taken to play from the first sound, and to wait whenever there is no more."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.runs_dry_at: float | None = None
        self.floor = 0  # which of the FLOORS is kept, whatever is in hand
        self.has_widened = False  # just before this segment
        self.seconds = 0.0  # of this segment
        self.starved = 0.0  # seconds that the listener has waited for this segment
        self.blocked = 0.0  # seconds that it has waited for the listener

    def rows(self, width: int) -> int:
        """Further rows slow the segment that is being heard, but speed the whole."""
        buffered = 0.0 if self.runs_dry_at is None else self.runs_dry_at - self.clock()
        afforded = 1 + int(max(0, buffered - RESERVE) / PER_ROW)
        return min(width, max(afforded, int(FLOORS[self.floor] * width)))

    def watch(self, chunks: Iterable[Chunk], rate: int) -> Iterator[Chunk]:
        for chunk in chunks:
            given = self.clock()
            if len(chunk.samples):
                due = given if self.runs_dry_at is None else self.runs_dry_at
                self.starved += max(0, given - due)
                self.runs_dry_at = max(given, due) + len(chunk.samples) / rate
                self.seconds += len(chunk.samples) / rate
            yield chunk
            self.blocked += self.clock() - given
            if chunk.finishes:
                self._adjust()

    def _adjust(self) -> None:
        """A model that falls behind buffers nothing, and can catch up only by going wider.

        The first segment at a new width is late even if that is enough, as it makes the next ones too.
        """
        before = self.floor
        if self.blocked > NOTICEABLE:
            self.floor = max(self.floor - 1, 0)
        elif self.starved > NOTICEABLE and not self.has_widened:
            is_far_behind = self.starved > FAR_BEHIND * self.seconds
            self.floor = min(self.floor + 1 + is_far_behind, len(FLOORS) - 1)
        self.has_widened = self.floor > before
        self.seconds = 0.0
        self.starved = 0.0
        self.blocked = 0.0
