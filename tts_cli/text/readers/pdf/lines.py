"""A page's words to lines, in the order in which the file draws them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

# In a line's text. No control character of the file's own gets that far.
RAISED_START = "\x0e"
RAISED_END = "\x0f"
DROP_CAP = "\x10"  # after the letter
RAISED = re.compile(f"{RAISED_START}([^{RAISED_END}]*){RAISED_END}")

THOUSANDS = re.compile(r" ?\d{3}(?!\d)")
FIGURES_GUTTER = 0.45
LOOSEST = 4  # ems between the words of a justified line
GUTTER = 0.8  # ems; a narrower gap is a space between words


class TextRun(NamedTuple):
    """Text on one baseline. Lengths are in points, with the text upright, and y grows downwards.

    A page that reads from right to left is mirrored, so that `left` is where its lines start.
    """

    text: str
    left: float
    right: float
    y: float
    size: float
    turn: int = 0  # quarter turns from the page's own x axis
    at: int = 0  # where it starts among the page's characters


@dataclass(slots=True, eq=False)
class TextLine:
    spans: list[TextRun]  # with a wide gap between each two
    page: int  # from 0
    is_bold: bool = False
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)
    y: float = field(init=False)
    size: float = field(init=False)
    turn: int = field(init=False)

    def __post_init__(self) -> None:
        longest = max(self.spans, key=lambda span: len(span.text))
        self.text = " ".join(span.text for span in self.spans)
        self.left = min(span.left for span in self.spans)
        self.right = max(span.right for span in self.spans)
        self.y = longest.y
        self.size = longest.size
        self.turn = longest.turn

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def has_cells(self) -> bool:
        """Whether it is a table's row. A loosely justified line has wide gaps too, but all alike."""
        pairs = list(pairwise(self.spans))
        gaps = [after.left - before.right for before, after in pairs]
        if not gaps:
            return False
        if max(gaps) < 2 * self.size:
            return self.text.count(" ") < 3 * len(self.spans) and any(are_figures(*pair) for pair in pairs)
        are_alike = len(gaps) > 1 and max(gaps) < min(1.1 * min(gaps), LOOSEST * self.size)
        is_justified = are_alike and self.text.count(" ") == len(gaps)
        return not is_justified or any(span.text[0].isdigit() for span in self.spans)

    def is_under(self, other: "TextLine") -> bool:
        """Whether it is lower in the same column."""
        shared = min(self.right, other.right) - max(self.left, other.left)
        is_lower = self.y > other.y + min(self.size, other.size) / 2
        return is_lower and self.turn == other.turn and shared > min(self.width, other.width) / 2


@dataclass(frozen=True)
class Page:
    lines: list[TextLine]
    turn: int  # that of most of its text
    edges: tuple[tuple[float, float], ...]  # the y of its top and bottom, for text at each turn
    has_garbled_text: bool = False  # in a font that does not say which letters its shapes are
    is_mirrored: bool = False


def are_figures(before: TextRun, after: TextRun) -> bool:
    """Whether a number ends the one and starts the other."""
    return before.text[-1:].isdecimal() and after.text.lstrip().lstrip("+-−$€£")[:1].isdecimal()


def gutter(before: TextRun, after: TextRun) -> float:
    """The narrowest gap between two cells, in ems. It is less for figures, unless they may be one: 10 000."""
    is_narrower = (
        before.text[-1:].isdecimal() and are_figures(before, after) and not THOUSANDS.match(after.text)
    )
    return FIGURES_GUTTER if is_narrower else GUTTER


def usual_size(lines: list[TextLine]) -> float:
    """That of the most characters."""
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def page_of(lines: list[TextLine], box: tuple[float, float, float, float]) -> Page:
    """`box` is the page's left, bottom, right and top, as the file has them."""
    turns = Counter[int]()
    for line in lines:
        turns[line.turn] += len(line.text)
    left, bottom, right, top = box
    edges = (-top, -bottom), (left, right), (bottom, top), (-right, -left)
    return Page(lines, max(turns, key=turns.__getitem__, default=0), edges)


def is_level(first: TextRun, second: TextRun) -> bool:
    """Accents, and the letters of vertical writing, leave the baseline but keep their size."""
    return first.size == second.size and first.turn == second.turn


def union(first: TextRun, second: TextRun) -> TextRun:
    left = min(first.left, second.left)
    right = max(first.right, second.right)
    return TextRun("", left, right, first.y, first.size, first.turn)


def rows(words: Iterator[TextRun]) -> Iterator[list[TextRun]]:
    row: list[TextRun] = []
    for word in words:
        if len(row) == 1 and _is_drop_cap(row[0], word):
            cap = row[0]
            row = [word._replace(text=cap.text + DROP_CAP + word.text.lstrip(), left=cap.left)]
            continue
        if row and not _is_beside(row, word):
            yield row
            row = []
        row.append(word)
    if row:
        yield row


def _is_drop_cap(cap: TextRun, word: TextRun) -> bool:
    is_capital = len(cap.text.strip(" \"'“‘«")) == 1 and cap.text[-1].isupper()
    is_near = abs(word.left - cap.right) < word.size and -word.size < cap.y - word.y < cap.size
    return is_capital and is_near and cap.size > 1.8 * word.size and word.text.lstrip()[:1].isalpha()


def _is_beside(row: list[TextRun], word: TextRun) -> bool:
    """The word before may be raised or lowered, so the first one counts too."""
    return any(
        word.turn == other.turn and abs(word.y - other.y) < 0.6 * max(word.size, other.size)
        for other in (row[-1], row[0])
    )


def spans(row: list[TextRun]) -> list[TextRun]:
    sizes = Counter[float]()
    for word in row:
        sizes[word.size] += len(word.text)
    size = max(sizes, key=sizes.__getitem__)
    y = next(word.y for word in row if word.size == size)
    groups: list[list[TextRun]] = []
    before = None
    for word in row:
        if word.size < 0.9 * size and word.y < y - 0.15 * size:
            word = word._replace(text=re.sub(r"\S+", rf"{RAISED_START}\g<0>{RAISED_END}", word.text))
        if before and _is_attached(before, word):
            word = word._replace(text=word.text.lstrip())
        if before and max(word.left - before.right, before.left - word.right) < gutter(before, word) * size:
            groups[-1].append(word)
        else:
            groups.append([word])
        before = word
    return [_span(group, y, size) for group in groups]


def _is_attached(before: TextRun, word: TextRun) -> bool:
    """PDFium may put a space where the baseline changes, though the page has none."""
    is_after_raised = before.text.endswith(RAISED_END) and word.text[:2] in (" ,", " .", " ;", " :", " )")
    is_touching = abs(word.left - before.right) < word.size / 4
    return is_touching and (is_after_raised or word.text.endswith(RAISED_END))


def _span(words: list[TextRun], y: float, size: float) -> TextRun:
    text = "".join(word.text for word in words).replace(RAISED_END + RAISED_START, "").strip()
    left = min(word.left for word in words)
    right = max(word.right for word in words)
    return TextRun(text, left, right, y, size, words[0].turn)
