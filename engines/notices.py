"""What a run has to say besides its audio. A notice is data, and goes only to the one whose run it is.

Code at any depth calls `warn` or `inform`. The notice reaches the `Notices` that is collecting in the current
context, which a job carries to every thread that works for it. Where none is, it goes to the `tts_cli` logger.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

Kind = Literal[
    "left_out",  # parts of a document that are not its prose, which --everything keeps
    "unspoken",  # words or letters that could not be read or said
    "failed",  # a segment that was not spoken in full
    "romanised",
    "input",  # how the text was read: its encoding, its markup, its columns
    "voice",  # who speaks, where that is not who was asked for, or a voice's known fault
    "fallback",
    "ignored",  # a setting that has no effect
    "timing",
    "output",
    "resume",
    "licence",
    "download",
    "setup",  # this machine's caches, kernels, plug-ins and warm process
]
ABOUT_THE_MACHINE = ("download", "licence", "setup")  # and not about any text
log = logging.getLogger("tts_cli")


class Notice(NamedTuple):
    kind: Kind
    message: str
    is_warning: bool = False  # shown even with --quiet
    topic: str | None = None  # of the notices with one topic, or else one message, a run gives the first

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "message": self.message}


def to_log(notice: Notice) -> None:
    log.log(logging.WARNING if notice.is_warning else logging.INFO, "%s", notice.message)


class Notices:
    """One run's notices. Each new one is kept, and given to `show`."""

    def __init__(self, show: Callable[[Notice], object] = lambda notice: None) -> None:
        self.show = show
        self.kept: list[Notice] = []
        self.topics: set[str] = set()

    def add(self, notice: Notice) -> None:
        topic = notice.topic or notice.message
        if topic in self.topics:
            return
        self.topics.add(topic)
        self.kept.append(notice)
        self.show(notice)

    def as_json(self) -> list[dict[str, str]]:
        return [notice.as_json() for notice in self.kept]

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Not across a `yield`: a generator runs in its caller's context."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Notices] = ContextVar("notices")


def current() -> Notices:
    return _current.get(None) or Notices(to_log)


def warn(kind: Kind, message: str, *, topic: str | None = None) -> None:
    current().add(Notice(kind, message, True, topic))


def inform(kind: Kind, message: str, *, topic: str | None = None) -> None:
    current().add(Notice(kind, message, False, topic))
