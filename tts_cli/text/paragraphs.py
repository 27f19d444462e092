"""Number a text's paragraphs, so that a run can start at one and not spell out all that comes before."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.letters import letters
from tts_cli.text.marks import Break, Chapter, Cue, ParagraphStart, Piece, Pronunciation

BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def with_paragraphs(pieces: Iterable[Piece], first: ParagraphStart) -> Iterator[Piece]:
    """Each is marked where a sentence ends anyway. Before the `first`, only the marks that last are given."""
    number = 0
    offset = first.offset
    for piece in _cut(pieces):
        is_passed = number < first.number
        if isinstance(piece, str) and not is_passed:
            offset += len(letters(piece))
        if piece and not (is_passed and isinstance(piece, str | Break | Pronunciation)):
            yield piece
        if piece is None or piece is Break.PARAGRAPH or isinstance(piece, Chapter | Cue):
            number += 1
            if number >= first.number:
                yield ParagraphStart(number, offset)


def _cut(pieces: Iterable[Piece]) -> Iterator[Piece | None]:
    """With None after each blank line."""
    open_line = ""  # a line break, if only spaces have come since
    for piece in pieces:
        if not isinstance(piece, str):
            open_line = ""
            yield piece
            continue
        text = open_line + piece
        start = len(open_line)
        end = 0  # of the last blank line
        for blank in BLANK_LINE.finditer(text):
            yield text[start : blank.end()]
            yield None
            start = end = blank.end()
        yield text[start:]
        _, newline, last_line = text[end:].rpartition("\n")
        open_line = "" if last_line.strip() else newline
