"""A job's claim on the models: how soon it needs them, and whether it still does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event

from engines.errors import TtsError

HEAD_START = 30.0  # seconds. A listener who has waited longer than this goes before a newcomer
COMFORTABLE = 2.5  # seconds of audio in hand, with which a listener can let others go first


class Cancelled(TtsError):
    """Whoever wanted the speech no longer does."""


@dataclass(eq=False)
class Turn:
    cancelled: Event = field(default_factory=Event)
    due: float = field(default_factory=time.monotonic)  # when its listener runs out of audio
    is_opening: bool = False  # someone is waiting for its first segment

    @property
    def is_pressing(self) -> bool:
        return self.is_opening or self.due < time.monotonic() + COMFORTABLE

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("The speech was cancelled.")

    @contextmanager
    def taken(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Turn] = ContextVar("turn")


def current_turn() -> Turn:
    return _current.get(None) or Turn()
