"""What the pipeline gives out. This imports no numpy, as a warm call for a pipe needs none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from tts_cli.text.marks import Chapter

if TYPE_CHECKING:
    from engines.contract import Samples
    from tts_cli.pipeline.resume import TakeId


@dataclass(frozen=True)
class Who:
    """As results report it."""

    engine: str
    model: str
    voice: str | None
    lang: str


class TimedWord(NamedTuple):
    text: str  # as it is written
    start: float  # seconds
    end: float


class Paragraph(NamedTuple):
    number: int = 0  # they rise through the text, with gaps
    first: int = 0  # the index of its first segment
    offset: int = 0  # the text's letters before it


@dataclass(frozen=True)
class Caption:
    """A segment, for those who only listen."""

    written: str
    spoken: str
    who: Who
    index: int = 0  # among the text's segments
    chapter: int = 1
    label: str | None = None  # what the document calls the speaker
    is_named: bool = False  # the text named the voice
    words: tuple[TimedWord, ...] = ()  # from the start of its audio, if they were asked for
    is_play: bool = True  # its label opened a line, and so is fit to be shown
    title: str = ""  # of its chapter
    paragraph: Paragraph = Paragraph()  # noqa: RUF009  # it is a tuple
    sentence: int = 0  # the index of its sentence's first segment
    offset: int = 0  # the text's letters before it
    with_phonemes: str = ""  # `spoken`, with [word](/ipa/), if any word has those
    has_head_start: bool = False  # its first sound comes only once the rest would follow in time

    def as_json(self) -> dict[str, Any]:
        texts = {"written": self.written, "spoken": self.spoken}
        if self.with_phonemes:
            texts["with_phonemes"] = self.with_phonemes
        return texts | {"voice": self.who.voice, "lang": self.who.lang, "chapter": self.chapter}


@dataclass(frozen=True)
class Chunk:
    samples: Samples
    cost: float = 0.0  # seconds of work that went into it
    begins: Caption | Chapter | None = None  # set on an empty chunk before the audio
    finishes: Caption | None = None  # and on one after it
    is_pause: bool = False
    failure: str | None = None  # with `finishes`: why the segment was not spoken in full
    is_remade: bool = False  # with `finishes`: its first try was not kept
    take: TakeId | None = None  # with `finishes`, if its run stores takes
    is_reused: bool = False  # with `take`: it was already stored
    notices: int = 0  # if its job has new ones: how many there then were
