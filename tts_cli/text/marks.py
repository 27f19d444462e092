"""What a document says besides its words. Marks travel in order among the pieces of text."""

from dataclasses import dataclass, field
from enum import Enum
from mmap import mmap
from typing import TypeAlias

# In the text itself, after a number: how the document asks to have it read. Unicode has no other use left for them.
CARDINAL = "\u206e"
ORDINAL = "\u206f"


def without_hints(text: str) -> str:
    return text.replace(CARDINAL, "").replace(ORDINAL, "")


class Break(Enum):
    """Each ends a sentence."""

    LINE = 1
    PARAGRAPH = 2
    SCENE = 3  # it comes after a paragraph's end


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Chapter:
    """A reader gives the title, and the rest is added when the chapters are numbered."""

    title: str
    number: int = field(default=1, compare=False)
    is_included: bool = field(default=True, compare=False)  # whether it is spoken without being asked for


@dataclass(frozen=True)
class ParagraphStart:
    """No reader gives one: they are added as the text is cut into segments."""

    number: int
    offset: int  # the letters before it


@dataclass(frozen=True)
class Cue:
    """The text up to the next cue belongs between these times, in seconds."""

    start: float
    end: float


@dataclass(frozen=True)
class VoiceChange:
    """From here on, this voice. None returns to the request's."""

    name: str | None
    label: str | None = None  # what the document calls the speaker
    place: str = ""  # for messages, such as "play.txt, line 3"
    is_play: bool = field(default=True, compare=False)  # its label opens a line, and so is fit to be shown


@dataclass(frozen=True)
class LanguageChange:
    """From here on, this language. None undoes the last change of the same kind."""

    tag: str | None  # as it was written
    is_attribute: bool = False  # the document describes itself, which is weaker than a tag that asks
    place: str = ""


@dataclass(frozen=True)
class Prosody:
    """From here on, this pace and volume, relative to the request's."""

    rate: float = 1.0
    decibels: float = 0.0  # -inf is silence


@dataclass(frozen=True)
class Pronunciation:
    """How to say the words just before it. It is the one mark that ends no sentence."""

    words: str
    ipa: str = ""
    place: str = ""
    respelling: str | None = None
    is_default: bool = False  # a book's own, over which the user's lexicon stands


Change: TypeAlias = VoiceChange | LanguageChange | Prosody
Mark: TypeAlias = Break | Pause | Chapter | ParagraphStart | Cue | Change | Pronunciation
Piece: TypeAlias = str | Mark


@dataclass
class Metadata:
    """Filled in by a reader before its first word."""

    title: str | None = None
    author: str | None = None
    language: str | None = None
    cover: bytes | None = None  # a JPEG or PNG
    epub: mmap | None = field(default=None, compare=False)  # the file, if the whole text is one EPUB

    @property
    def opening_title(self) -> str:
        """For the text before the first chapter."""
        return " ".join("".join(filter(str.isprintable, word)) for word in (self.title or "Opening").split())
