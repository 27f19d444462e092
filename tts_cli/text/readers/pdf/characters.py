"""A page's characters, from PDFium, to words with their places."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2
import pypdfium2.raw as pdfium

from tts_cli.text.readers.pdf import direction
from tts_cli.text.readers.pdf.lines import Page, TextLine, TextRun, is_level, page_of, rows, spans, union

# PDFium has \x02 for a hyphen that ends a line.
WORD = re.compile(r"[^ \t\r\n\xa0\u2028\u2029\x02]+\x02?|\x02")
UNREADABLE = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]+")
TEX_LIGATURES = str.maketrans({"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"})
ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚¸", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
LOOSE_ACCENT = re.compile(r"(?:[¨ˆ˜ˇ˘˚¸]|´(?=[aeıiouyAEIOUY]))[A-Za-zı]")  # ´ is also typed for an apostrophe
GARBLED = 5  # unreadable characters in a word, either different ones or apart; a leader repeats one
BOLD = re.compile(
    rb"(?i:bold|black|heavy|demi)|Medi\b|^(?:\w{6}\+)?(?:CM|SF|EC)(?:SS)?(?:B|SX)"
)  # a font's name
LONGEST_HEADING = 20  # words


def read_page(text_page: pypdfium2.PdfTextPage, number: int) -> Page:
    """It has no lines if most of it cannot be read."""
    characters = _Characters(text_page)
    words = WORD.findall(characters.text.replace("\x02", "-"))
    is_readable = sum(map(_unreadable, words)) <= sum(map(len, words)) / 2
    lines = [characters.line(row, number) for row in characters.rows()] if is_readable else []
    page = page_of(lines, text_page.page.get_bbox())
    return replace(direction.oriented(page), has_garbled_text=any(map(_is_garbled, words)))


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
        self._has_right_to_left = direction.has_right_to_left(self.text)

    def rows(self) -> Iterator[list[TextRun]]:
        if not self._has_right_to_left:
            yield from rows(self._words(0, len(self.text)))
            return
        for row in rows(self._glyphs()):
            if any(direction.has_right_to_left(glyph.text) for glyph in row):
                yield from filter(None, [direction.words(row)])
            else:
                yield from rows(self._words(row[0].at, row[-1].at + 1))

    def line(self, row: list[TextRun], page: int) -> TextLine:
        is_bold = len(row) <= LONGEST_HEADING and self._is_bold(row[-1].at) and self._is_bold(row[0].at)
        return TextLine(spans(row), page, is_bold)

    def _is_bold(self, at: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._raw, at, name, len(name), None)
        return BOLD.search(name.value) is not None

    def _glyphs(self) -> Iterator[TextRun]:
        for at, character in enumerate(self.text):
            text = " " if character in " \xa0" else _cleaned(character)
            glyph = self._measure(at) if text else None
            if glyph and not pdfium.FPDFText_IsGenerated(self._raw, at):
                yield glyph._replace(text=text, at=at)

    def _words(self, first: int, last: int) -> Iterator[TextRun]:
        """A word that follows a space starts with one. Raised or lowered letters are a word of their own."""
        for match in WORD.finditer(self.text, first, last):
            if _is_garbled(match[0]):
                continue
            space = " "
            for start, end, word in self._parts(*match.span()):
                text = _cleaned(self.text[start:end])
                if text:
                    yield TextRun(space + text, word.left, word.right, word.y, word.size, word.turn, start)
                    space = ""

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, int, TextRun]]:
        first = self._measure(start)
        last = self._measure(end - 1) if end - start > 1 else first
        if first and last and is_level(first, last) and self.text[start : end - 1].isalpha():
            yield start, end, union(first, last)
            return
        part = first
        for at in range(start + 1, end):
            character = self._measure(at)
            if part and character and is_level(part, character):
                part = union(part, character)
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
            # A scan's hidden text is mirrored where it runs leftwards.
            if matrix.a >= 0 or (matrix.d > 0 and self._has_right_to_left):
                return TextRun("", box.left, box.right, -self._y.value, size, 0)
            return TextRun("", -box.right, -box.left, self._y.value, size, 2)
        if matrix.b > 0:
            return TextRun("", box.bottom, box.top, self._x.value, size, 1)
        return TextRun("", -box.top, -box.bottom, -self._x.value, size, 3)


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
