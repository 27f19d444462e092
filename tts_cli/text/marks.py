"""What a document says besides its words. Marks travel in order among the pieces of text."""

from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


class Break(Enum):
    """Either one ends a sentence."""

    LINE = 1
    PARAGRAPH = 2


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Chapter:
    title: str


@dataclass(frozen=True)
class Cue:
    """The text up to the next cue belongs between these times, in seconds."""

    start: float
    end: float


Mark: TypeAlias = Break | Pause | Chapter | Cue
Piece: TypeAlias = str | Mark


@dataclass
class Metadata:
    """Filled in by a reader before its first word."""

    title: str | None = None
    author: str | None = None
    language: str | None = None
