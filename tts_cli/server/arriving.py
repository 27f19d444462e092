"""Text that a connection adds to, while another thread speaks it."""

import re
import time
from collections import deque
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from engines import notices
from engines.errors import TtsError

TEXT_SECONDS = 300.0  # for a stream's next message: a language model may stop to call a tool
LEAST_PAUSE, MOST_PAUSE = 0.06, 1.0  # seconds after a stop that show it to be the last of its sentence
GAPS = 16  # between pieces, from which a client's pace is judged
TAIL = 80  # characters
STOP = re.compile(r"[.!?…؟。！？｡।॥۔։]\W*\Z")
FINAL_STOP = re.compile(  # not a point after a digit, an initial or a part of an address
    r"(?:(?:^|\s)[*_]*[^\W\d_][^\s\d./@`]+\.|[^\s/][!?؟]|[。！？｡।॥۔։])\Z"
)


class ArrivingText:
    def __init__(self) -> None:
        self.pieces: SimpleQueue[str] = SimpleQueue()  # an empty one is the end
        self.length = 0
        self.has_ended = False
        self.is_abandoned = False

    def add(self, piece: str) -> None:
        self.length += len(piece)
        if piece:
            self.pieces.put(piece)

    def end(self) -> None:
        self.has_ended = True
        self.pieces.put("")

    def abandon(self) -> None:
        """Wakes the reader, which then does not speak the half sentence that it holds."""
        self.is_abandoned = True
        self.end()

    def __iter__(self) -> Iterator[str]:
        yield from self._read()
        if self.is_abandoned:
            raise TtsError("The text was abandoned.")

    def _read(self) -> Iterator[str]:
        return iter(self.pieces.get, "")


class EagerText(ArrivingText):
    """A sentence ends only at the space after its stop. If the text pauses at a stop, this gives that space.

    The pause must be twice the client's longest within a sentence, so "example." "com" stays whole at any pace.
    """

    def __init__(self) -> None:
        super().__init__()
        self.gaps = deque([0.0], GAPS)  # seconds
        self.is_midway = False  # in a sentence
        self.came_at = 0.0
        self.paused_at = 0.0  # when, if nothing more has come, the text counts as paused

    def add(self, piece: str) -> None:
        if not piece:
            return
        now = time.monotonic()
        if self.is_midway:
            self.gaps.append(now - self.came_at)
        self.is_midway = not STOP.search(piece[-TAIL:])
        self.came_at = now
        self.paused_at = now + min(max(LEAST_PAUSE, 2 * max(self.gaps)), MOST_PAUSE)
        super().add(piece)

    def _read(self) -> Iterator[str]:
        tail = ""
        while True:
            wait = max(0.0, self.paused_at - time.monotonic()) if FINAL_STOP.search(tail) else None
            try:
                piece = self.pieces.get(timeout=wait)
            except Empty:
                yield " "
                tail += " "
                piece = self.pieces.get()
                if piece[:1].islower():
                    word = tail.split()[-1]
                    notices.warn("input", f"The text paused after {word!r}, so a word was read as two.")
            if not piece:
                return
            yield piece
            tail = (tail + piece)[-TAIL:]
