"""Pieces as one string in which to look ahead and a little way back, and from which they are given out again."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from tts_cli.text.marks import Break, Chapter, Cue, Mark, Piece

# In the string, white space that stands for a break. Other marks take no room.
LINE, PARAGRAPH, SECTION = "\u2028", "\u2029", "\x1c"
BREAKS = {Break.LINE: LINE, Break.PARAGRAPH: PARAGRAPH, Break.SCENE: SECTION}
LINE_ENDS = f"\n{LINE}{PARAGRAPH}{SECTION}"
KEPT = 4000  # characters that can still be looked at once they are given out


class Prose:
    """Places count from the start of the text. No more is read than is asked about."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._pieces = iter(pieces)
        self._text = ""
        self._start = 0  # the place of `_text`
        self._marks = deque[tuple[int, Mark]]()
        self.given = 0
        self.end = 0  # of what has been read

    def read_on(self) -> bool:
        piece = next(self._pieces, None)
        if piece is None:
            return False
        if not isinstance(piece, str):
            self._marks.append((self.end, piece))
            piece = _stand_in(piece)
        if self.given - self._start > 2 * KEPT:
            self._text = self._text[self.given - KEPT - self._start :]
            self._start = self.given - KEPT
        self._text += piece
        self.end += len(piece)
        return True

    def at(self, place: int) -> str:
        """One character. The text has the end of a section on either side."""
        while place >= self.end and self.read_on():
            pass
        return self._text[place - self._start] if self._start <= place < self.end else SECTION

    def between(self, start: int, end: int) -> str:
        self.at(end - 1)
        return self._text[max(0, start - self._start) : max(0, end - self._start)]

    def search(self, characters: re.Pattern[str], start: int, end: int) -> int | None:
        """The place of the first of these, in what has been read."""
        match = characters.search(self._text, start - self._start, end - self._start)
        return match.start() + self._start if match else None

    def find(self, characters: re.Pattern[str], start: int, end: int) -> int | None:
        """The same, reading on as far as it takes."""
        while (place := self.search(characters, start, end)) is None:
            start = max(start, self.end)
            if start >= end or not self.read_on():
                break
        return place

    def places(self, characters: re.Pattern[str], start: int, end: int) -> Iterator[int]:
        while (place := self.find(characters, start, end)) is not None:
            yield place
            start = place + 1

    def give(self, end: int, *, with_marks_at_end: bool = False) -> Iterator[Piece]:
        while self._marks and self._marks[0][0] < end + with_marks_at_end:
            place, mark = self._marks.popleft()
            if place > self.given:
                yield self.between(self.given, place)
            self.given = place + len(_stand_in(mark))
            yield mark
        if end > self.given:
            yield self.between(self.given, end)
            self.given = end


def _stand_in(mark: Mark) -> str:
    if isinstance(mark, Break):
        return BREAKS[mark]
    if isinstance(mark, Cue):
        return PARAGRAPH
    return SECTION if isinstance(mark, Chapter) else ""
