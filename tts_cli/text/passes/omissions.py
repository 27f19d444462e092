"""The one place where words are left out.

A reader passes on every word that its format shows, and wraps in an `Aside` those that a person reading
aloud would skip. Here an aside is either kept or counted, so none can go missing without a notice.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from engines import notices
from tts_cli.text.marks import Break, Chapter, LanguageChange, Piece
from tts_cli.text.selection import Selection

WORD = r"[\u3040-\u9fff]|[^\W_]\S*"  # Chinese and Japanese count by the character. Slow to compile
LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Kind(Enum):
    """What one is called, and what several are."""

    CODE = "block of code", "blocks of code"
    REASONING = "<think> block", "<think> blocks"
    FRONT_MATTER = "block of front matter", "blocks of front matter"
    SUPPLEMENT = "part outside the reading order", "parts outside the reading order"
    CONTENTS = "table of contents", "tables of contents"
    IMPRINT = "imprint", "imprints"
    INDEX = "index", "indexes"
    NOTES = "section of notes", "sections of notes"
    GUTENBERG = "Project Gutenberg notice", "Project Gutenberg notices"
    SURROUNDINGS = "block around the article", "blocks around the article"
    MENU = "menu", "menus"
    RUNNING_HEAD = "running head", "running heads"
    NOTE = "note", "notes"
    NOTE_MARK = "note mark", "note marks"
    PAGE_NUMBER = "page number", "page numbers"
    LINE_NUMBER = "line number", "line numbers"
    PICTURE = "picture's text", "pictures' texts"
    RUBY = "ruby annotation", "ruby annotations"
    SPEAKER = "speaker label", "speaker labels"
    REPEAT = "repeat in rolling captions", "repeats in rolling captions"
    SOUND = "sound description", "sound descriptions"


@dataclass(frozen=True)
class Aside:
    kind: Kind
    content: Iterable["Found"]  # if it is a generator, it is used up before the reader goes on

    def pieces(self) -> Iterator[Piece]:
        for found in self.content:
            if isinstance(found, Aside):
                yield from found.pieces()
            else:
                yield found

    def texts(self) -> Iterator[str]:
        return (piece for piece in self.pieces() if isinstance(piece, str))

    def held(self) -> "Aside":
        """One that can be read again, after the reader has gone on."""
        return Aside(self.kind, list(self.pieces()))


Found: TypeAlias = Piece | Aside


def held(found: Found) -> Found:
    return found.held() if isinstance(found, Aside) else found


def text_of(found: Iterable[Found]) -> str:
    """Without its asides. A break is a line's end."""
    texts = (each for each in found if isinstance(each, str | Break))
    return "".join(each if isinstance(each, str) else "\n" for each in texts)


def has_words(text: str) -> bool:
    return LETTER_OR_DIGIT.search(text) is not None


class Omissions:
    """What has been left out of one document."""

    def __init__(
        self, *, everything: bool = False, chapters: str | None = None, chapters_before: int | None = None
    ) -> None:
        """`chapters` is as for --chapters. For one of several documents, it counts `chapters_before` too."""
        self.everything = everything
        self.selection = None if chapters is None else Selection.parse(chapters).after(chapters_before or 0)
        self.is_one_of_several = chapters_before is not None
        self.kinds = Counter[Kind]()
        self.words = 0

    def apply(self, found: Iterable[Found]) -> Iterator[Piece]:
        return _with_asides(found) if self.everything else self._without_asides(found)

    def _without_asides(self, found: Iterable[Found]) -> Iterator[Piece]:
        """A chapter that is asked for is kept, though it be an aside. One that is not is no omission."""
        chapter = Chapter("")
        for each in found:
            if not isinstance(each, Aside):
                yield each
                if isinstance(each, Chapter):
                    chapter = each
            elif not self.selection:
                self._count(each)
            elif chapter.number not in self.selection:
                deque(each.pieces(), 0)
            elif chapter.is_included:
                self._count(each)
            else:
                yield from each.pieces()

    def _count(self, aside: Aside) -> None:
        text = "".join(piece if isinstance(piece, str) else " " for piece in aside.pieces())
        words = len(re.findall(WORD, text))
        if words:
            self.kinds[aside.kind] += 1
            self.words += words

    def report(self, name: str) -> None:
        if not self.words:
            return
        kinds = ", ".join(_counted(self.kinds[kind], *kind.value) for kind in Kind if self.kinds[kind])
        words = _counted(self.words, "word", "words")
        notices.inform("left_out", f"{name}: left out {kinds} ({words}). --everything keeps them.")


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _with_asides(found: Iterable[Found]) -> Iterator[Piece]:
    """A note waits for the end of its paragraph, so that it does not cut a sentence."""
    notes: list[Piece] = []
    in_paragraph = False
    language = LanguageChange(None, is_attribute=True)  # which a note takes with it
    for each in found:
        if not isinstance(each, Aside):
            yield each
            if isinstance(each, Break):
                if notes:
                    yield from (*notes, language)
                notes = []
                in_paragraph = False
            elif isinstance(each, LanguageChange) and each.is_attribute:
                language = each
            elif isinstance(each, str) and each.strip():
                in_paragraph = True
        elif each.kind is not Kind.NOTE:
            yield from each.pieces()
        elif in_paragraph:
            notes += [Break.PARAGRAPH, language, *each.pieces(), Break.PARAGRAPH]
        else:
            yield from (*each.pieces(), Break.PARAGRAPH)
    if notes:
        yield from (*notes, language)
