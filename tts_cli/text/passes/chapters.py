"""Number a document's chapters, and keep those that are wanted.

Numbers are given before anything is left out, so they are the same whatever the flags. A title with nothing
under it shares the next chapter's number. A book's apparatus, such as its index, is a chapter that is not included.
"""

import re
from collections.abc import Iterable, Iterator

from engines.errors import RequestError
from tts_cli.text.marks import Change, Chapter, Piece
from tts_cli.text.passes.directives import TAG
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words
from tts_cli.text.selection import Selection

APPARATUS = {  # with the title of one that has none
    Kind.CONTENTS: "Contents",
    Kind.IMPRINT: "Imprint",
    Kind.INDEX: "Index",
    Kind.NOTES: "Notes",
    Kind.GUTENBERG: "Project Gutenberg notice",
    Kind.SUPPLEMENT: "Supplement",
}
OPENING = 4000  # characters of a chapter that are enough to tell it from a title alone
CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def numbered(found: Iterable[Found]) -> Iterator[Found]:
    count = _Count()
    waiting: list[Found] = []  # apparatus, and what follows it up to the next word or chapter
    for each in found:
        is_apparatus = isinstance(each, Aside) and each.kind in APPARATUS
        is_speech = isinstance(each, str) and has_words(each)
        if isinstance(each, Aside) and (is_apparatus or waiting):
            each = each.held()
            is_apparatus = is_apparatus and any(map(has_words, each.texts()))
        if waiting and (is_apparatus or is_speech or isinstance(each, Chapter)):
            yield from count.apparatus(waiting, ends_chapter=not is_speech)
            waiting = []
        if is_apparatus or waiting:
            waiting.append(each)
        else:
            yield from count.add(each)
    if waiting:
        yield from count.apparatus(waiting, ends_chapter=True)


class _Count:
    def __init__(self) -> None:
        self.number = 1
        self.title = ""  # of the last chapter that is included
        self.opening = ""  # what has been said under that title
        self.is_taken = False  # something has been said under this number
        self.in_apparatus = False

    def add(self, found: Found) -> Iterator[Found]:
        if isinstance(found, Chapter):
            yield self._begin(found.title)
        elif isinstance(found, Aside):
            yield _without_chapters(found)
        else:
            if isinstance(found, str):
                if self.in_apparatus and has_words(found):
                    yield self._begin(self.title)
                if len(self.opening) < OPENING:
                    self.opening += found
            yield found

    def _begin(self, title: str) -> Chapter:
        said = _letters(self.opening)
        if self.in_apparatus or said > _letters(self.title):
            self.number += 1
            self.is_taken = False
        elif said:
            self.is_taken = True
        self.title = title
        self.opening = ""
        self.in_apparatus = False
        return Chapter(_printable(title), self.number)

    def apparatus(self, waiting: list[Found], *, ends_chapter: bool) -> Iterator[Found]:
        """One in the middle of a chapter belongs to that, and so do the notes at a chapter's end."""
        aside, *following = waiting
        assert isinstance(aside, Aside)
        title = _own_title(aside)
        is_bare = not self.in_apparatus and not _letters(self.opening)
        if ends_chapter and is_bare and self.title:
            title = self.title
            self.title = ""
        if aside.kind is Kind.GUTENBERG:
            title = APPARATUS[aside.kind]
        if title or (ends_chapter and aside.kind is not Kind.NOTES):
            if self.is_taken or not is_bare:
                self.number += 1
            self.in_apparatus = True
            yield Chapter(_printable(title or APPARATUS[aside.kind]), self.number, is_included=False)
        for each in (aside, *following):
            yield from self.add(each)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, TAG.sub("", text[:OPENING])))


def _printable(title: str) -> str:
    return " ".join(CONTROL.sub(" ", title).split())


def _own_title(aside: Aside) -> str:
    for piece in aside.pieces():
        if isinstance(piece, Chapter):
            return piece.title
        if isinstance(piece, str) and has_words(piece):
            break
    return ""


def _without_chapters(aside: Aside) -> Aside:
    return Aside(aside.kind, (piece for piece in aside.pieces() if not isinstance(piece, Chapter)))


def selected(pieces: Iterable[Piece], selection: Selection, name: str) -> Iterator[Piece]:
    """A change of voice or language holds for the later chapters, so it is kept wherever it stands."""
    number = 1
    highest = 0  # that has words
    is_wanted = number in selection
    for piece in pieces:
        if isinstance(piece, Chapter):
            number = piece.number
            is_wanted = number in selection
            if number > selection.end and highest >= selection.end:
                return
            if not piece.is_included:
                highest = number
        elif highest < number and isinstance(piece, str) and has_words(piece):
            highest = number
        if is_wanted or isinstance(piece, Change):
            yield piece
    if 0 < highest < selection.highest_named:
        raise RequestError(
            f"{name} has no chapter {selection.highest_named}: its last is {highest}. `tts chapters` lists them."
        )
