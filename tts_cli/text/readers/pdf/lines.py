"""A page's characters to lines, in the order in which the file draws them."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

# In a line's text. No control character of the file's own gets that far.
RAISED_START = "\x0e"
RAISED_END = "\x0f"
DROP_CAP = "\x10"  # after the letter
RAISED = re.compile(f"{RAISED_START}([^{RAISED_END}]*){RAISED_END}")

# PDFium has \x02 for a hyphen that ends a line.
WORD = re.compile(r"[^ \t\r\n\xa0\u2028\u2029\x02]+\x02?|\x02")
UNREADABLE = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]+")
TEX_LIGATURES = str.maketrans({"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"})
ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚¸", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
LOOSE_ACCENT = re.compile(r"(?:[¨ˆ˜ˇ˘˚¸]|´(?=[aeıiouyAEIOUY]))[A-Za-zı]")  # ´ is also typed for an apostrophe
GARBLED = 5  # unreadable characters in a word, either different ones or apart; a leader repeats one
GUTTER = 0.8  # ems; a narrower gap is a space between words


class TextRun(NamedTuple):
    """Text on one baseline. Lengths are in points, with the text upright, and y grows downwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    turn: int = 0  # quarter turns from the page's own x axis


@dataclass(slots=True, eq=False)
class TextLine:
    spans: list[TextRun]  # with a wide gap between each two
    page: int  # from 0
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
    has_garbled_text: bool  # in a font that does not say which letters its shapes are


def usual_size(lines: list[TextLine]) -> float:
    """That of the most characters."""
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def read_page(text_page: pypdfium2.PdfTextPage, number: int) -> Page:
    """It has no lines if most of it cannot be read."""
    characters = _Characters(text_page)
    words = WORD.findall(characters.text.replace("\x02", "-"))
    is_readable = sum(map(_unreadable, words)) <= sum(map(len, words)) / 2
    lines = [TextLine(_spans(row), number) for row in _rows(characters.words())] if is_readable else []
    turns = Counter[int]()
    for line in lines:
        turns[line.turn] += len(line.text)
    turn = max(turns, key=turns.__getitem__, default=0)
    left, bottom, right, top = text_page.page.get_bbox()
    edges = (-top, -bottom), (left, right), (bottom, top), (-right, -left)
    return Page(lines, turn, edges, has_garbled_text=any(map(_is_garbled, words)))


def _unreadable(word: str) -> int:
    """How many of its characters are."""
    return len(word) if _is_garbled(word) else sum(map(len, _unreadable_runs(word)))


def _is_garbled(word: str) -> bool:
    """Its other characters then only look like letters."""
    runs = _unreadable_runs(word)
    return len(runs) >= GARBLED or len(set("".join(runs))) >= GARBLED


def _unreadable_runs(word: str) -> list[str]:
    return (
        []
        if word.isprintable() and "\ufffd" not in word
        else UNREADABLE.findall(word.translate(TEX_LIGATURES))
    )


class _Characters:
    """Each call into PDFium costs, so only a word's ends are measured unless they differ."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._raw = text_page.raw
        self._shown = text_page.page.get_bbox()
        self._box = pdfium.FS_RECTF()
        self._matrix = pdfium.FS_MATRIX()
        self._x = ctypes.c_double()
        self._y = ctypes.c_double()
        codes = [pdfium.FPDFText_GetUnicode(self._raw, at) for at in range(text_page.count_chars())]
        self.text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])

    def words(self) -> Iterator[TextRun]:
        """A word that follows a space starts with one. Raised or lowered letters are a word of their own."""
        for match in WORD.finditer(self.text):
            if _is_garbled(match[0]):
                continue
            space = " "
            for start, end, word in self._parts(*match.span()):
                text = _cleaned(self.text[start:end])
                if text:
                    yield TextRun(space + text, *word[1:])
                    space = ""

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, int, TextRun]]:
        first = self._measure(start)
        last = self._measure(end - 1) if end - start > 1 else first
        if first and last and _is_level(first, last) and self.text[start : end - 1].isalpha():
            yield start, end, _union(first, last)
            return
        part = first
        for at in range(start + 1, end):
            character = self._measure(at)
            if part and character and _is_level(part, character):
                part = _union(part, character)
            elif character:
                if part:
                    yield start, at, part
                    start = at
                part = character
        if part:
            yield start, end, part

    def _measure(self, at: int) -> TextRun | None:
        """None for a character that lies off the page."""
        box = self._box
        matrix = self._matrix
        pdfium.FPDFText_GetLooseCharBox(self._raw, at, box)
        left, bottom, right, top = self._shown
        if not (box.right >= left and box.left <= right and box.top >= bottom and box.bottom <= top):
            return None
        pdfium.FPDFText_GetMatrix(self._raw, at, matrix)
        pdfium.FPDFText_GetCharOrigin(self._raw, at, self._x, self._y)
        size = round(abs(pdfium.FPDFText_GetFontSize(self._raw, at)) * math.hypot(matrix.c, matrix.d), 1)
        size = size if 2 < size < 10_000 else 10.0  # a Type 3 font may be scaled by a matrix of its own
        if abs(matrix.a) >= abs(matrix.b):
            if matrix.a >= 0:
                return TextRun("", box.left, box.right, -self._y.value, size, 0)
            return TextRun("", -box.right, -box.left, self._y.value, size, 2)
        if matrix.b > 0:
            return TextRun("", box.bottom, box.top, self._x.value, size, 1)
        return TextRun("", -box.top, -box.bottom, -self._x.value, size, 3)


def _is_level(first: TextRun, second: TextRun) -> bool:
    """Accents, and the letters of vertical writing, leave the baseline but keep their size."""
    return first.size == second.size and first.turn == second.turn


def _union(first: TextRun, second: TextRun) -> TextRun:
    left = min(first.left, second.left)
    right = max(first.right, second.right)
    return TextRun("", left, right, first.y, first.size, first.turn)


def _cleaned(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = re.sub(r"\x02|\u2010", "-", text).translate(TEX_LIGATURES)
    text = re.sub("^[\ue000-\uf8ff]$", "•", text)  # from a font of symbols
    text = re.sub("[ﬀ-ﬆ]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = LOOSE_ACCENT.sub(_accented, text).replace("∗", "*")
    if text in ACCENTS:  # PDFium has parted it from its letter
        return ""
    return UNREADABLE.sub("", text).strip()


def _accented(match: re.Match[str]) -> str:
    """TeX's older fonts draw an accent, and then its letter."""
    accent, letter = match[0][0], match[0][1]
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])


def _rows(words: Iterator[TextRun]) -> Iterator[list[TextRun]]:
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
    return is_capital and is_near and cap.size > 1.8 * word.size and word.text.lstrip()[0].isalpha()


def _is_beside(row: list[TextRun], word: TextRun) -> bool:
    """The word before may be raised or lowered, so the first one counts too."""
    return any(
        word.turn == other.turn and abs(word.y - other.y) < 0.6 * max(word.size, other.size)
        for other in (row[-1], row[0])
    )


def _spans(row: list[TextRun]) -> list[TextRun]:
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
        if before and max(word.left - before.right, before.left - word.right) < GUTTER * size:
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
