"""A text that several runs read, each from its start, though a pipe gives it only once."""

import math
import threading
import time
from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import replace

from tts_cli.text.letters import letters
from tts_cli.text.marks import Piece
from tts_cli.text.sources import Source

POLL = 0.02  # seconds


class Replay:
    """One thread reads on when a run wants more, so that a run which waits for a pipe can be cancelled."""

    def __init__(self, source: Source) -> None:
        self.original = source
        self.pieces = list(source.head)
        self.changed = threading.Condition()
        self.is_awaited = False  # a run has read all that there is
        self.has_ended = False
        self.error: BaseException | None = None
        self.context = copy_context()  # so that the reader's notices find their job
        self.known = ""  # the letters of so many pieces:
        self.counted = 0

    @property
    def is_whole(self) -> bool:
        return self.has_ended or self.original.size is not None

    def source(self, cancelled: threading.Event | None = None, patience: float = math.inf) -> Source:
        """It ends early when it is cancelled, or has waited so many seconds for a piece."""
        return replace(self.original, rest=self._rest(cancelled or threading.Event(), patience))

    def letters(self) -> str:
        """Of what has been read."""
        with self.changed:
            new = self.pieces[self.counted :]
            self.counted += len(new)
            self.known += "".join(letters(piece) for piece in new if isinstance(piece, str))
            return self.known

    def _rest(self, cancelled: threading.Event, patience: float) -> Iterator[Piece]:
        at = len(self.original.head)
        while self._has(at, cancelled, time.monotonic() + patience):
            yield self.pieces[at]
            at += 1
        if self.error:
            raise self.error

    def _has(self, at: int, cancelled: threading.Event, deadline: float) -> bool:
        with self.changed:
            while at >= len(self.pieces) and not self.has_ended:
                if cancelled.is_set() or time.monotonic() > deadline:
                    break
                if not self.is_awaited:
                    self.is_awaited = True
                    threading.Thread(target=self.context.copy().run, args=(self._read,), daemon=True).start()
                self.changed.wait(POLL)
            return at < len(self.pieces)

    def _read(self) -> None:
        piece = None
        try:
            piece = next(self.original.rest, None)
        except BaseException as error:
            self.error = error
        with self.changed:
            if piece is None:
                self.has_ended = True
            else:
                self.pieces.append(piece)
            self.is_awaited = False
            self.changed.notify_all()
