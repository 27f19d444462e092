"""How long a text takes to say, estimated from its letters with no model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from unicodedata import normalize

from tts_cli.text.clauses import weight
from tts_cli.text.marks import Break, Chapter, Cue, Pause, Piece
from tts_cli.text.passes.omissions import WORD
from tts_cli.text.segments import PARAGRAPH_PAUSE, SENTENCE_PAUSE

SECONDS_A_CHARACTER = 0.059  # spaces included; between the Piper and Kokoro voices' own
CHARACTERS_A_DIGIT = 5
DIGIT = re.compile(r"\d")
SENTENCE_END = re.compile(r"[.!?]\W?\s|[。！？]")
PARAGRAPH_END = re.compile(r"\S[^\S\n]*\n[^\S\n]*\n")


@dataclass(frozen=True)
class Pace:
    speed: float = 1.0
    sentence_pause: float | None = None
    paragraph_pause: float | None = None

    def seconds(self, text: str, *, ends_paragraph: bool) -> float:
        sentence_pause = SENTENCE_PAUSE / self.speed if self.sentence_pause is None else self.sentence_pause
        paragraph_pause = (
            PARAGRAPH_PAUSE / self.speed if self.paragraph_pause is None else self.paragraph_pause
        )
        characters = weight(normalize("NFC", " ".join(text.split()))) + CHARACTERS_A_DIGIT * len(
            DIGIT.findall(text)
        )
        paragraphs = len(PARAGRAPH_END.findall(text.rstrip())) + ends_paragraph
        sentences = max(0, len(SENTENCE_END.findall(text + " ")) - paragraphs)
        pauses = sentences * sentence_pause + paragraphs * paragraph_pause
        return characters * SECONDS_A_CHARACTER / self.speed + pauses


@dataclass
class Length:
    chapter: Chapter
    words: int = 0
    seconds: float = 0.0


def lengths(pieces: Iterable[Piece], pace: Pace) -> list[Length]:
    """Of each chapter that has words. Subtitles last until their last cue ends."""
    found: dict[int, Length] = {}
    chapter = Chapter("")
    text = ""
    for piece in _joined(pieces):
        length = found.setdefault(chapter.number, Length(chapter))
        if isinstance(piece, str):
            text = piece
            continue
        words = len(re.findall(WORD, text))
        if words:
            length.chapter = chapter  # of the titles that share a number, the last
            length.words += words
            length.seconds += pace.seconds(text, ends_paragraph=piece is Break.PARAGRAPH)
        text = ""
        if isinstance(piece, Chapter):
            chapter = piece
        elif piece is Break.SCENE:
            length.seconds += pace.seconds("", ends_paragraph=True)
        elif isinstance(piece, Pause):
            length.seconds += piece.seconds
        elif isinstance(piece, Cue):
            length.seconds = max(length.seconds, piece.start)
    return [length for length in found.values() if length.words]


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Each run of text as one piece, with a mark after it."""
    for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
        if is_text:
            yield "".join(map(str, run))
        else:
            yield from run
    yield Break.PARAGRAPH


def duration_text(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"
