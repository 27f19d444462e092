"""Chapters from a PDF's outline, which viewers show as bookmarks."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

from engines.errors import RequestError
from tts_cli.text.readers.pdf.lines import TextLine
from tts_cli.text.readers.pdf.order import MOST_LINES

MOST_ENTRIES = 20_000
DEEPEST = 3  # levels: the book's title, its parts, their chapters
LONGEST_CHAPTER = 100  # pages; an entry that holds more is a part, whatever its title
LONGEST_TITLE = 200  # characters
PART = re.compile(r"(?i:part|book|volume|teil|buch|partie|livre|parte|libro|deel)\b|[IVX]+\b\.? ")


@dataclass(frozen=True)
class Bookmark:
    title: str
    page: int
    x: float | None
    y: float | None  # downwards, as a line's


def entries(pdf: pypdfium2.PdfDocument, name: str) -> list[Bookmark]:
    """The top level, and what is directly in a part or in an entry that holds all the rest."""
    seen: set[int] = set()

    def children(parent: object) -> Iterator[pypdfium2.PdfBookmark]:
        raw = pdfium.FPDFBookmark_GetFirstChild(pdf, parent)
        while raw and ctypes.addressof(raw.contents) not in seen:  # a damaged outline may loop
            seen.add(ctypes.addressof(raw.contents))
            if len(seen) > MOST_ENTRIES:
                raise RequestError(f"{name} has over {MOST_ENTRIES:,} chapters, the limit for PDF. Split it.")
            yield pypdfium2.PdfBookmark(raw, pdf, 0)
            raw = pdfium.FPDFBookmark_GetNextSibling(pdf, raw)

    def under(parent: object, depth: int, end: int) -> Iterator[Bookmark]:
        """`end` is the page after the parent's last."""
        bookmarks = list(children(parent))
        found = [_entry(bookmark) for bookmark in bookmarks]
        ends = [entry.page if entry else end for entry in [*found, None][1:]]
        for bookmark, entry, own_end in zip(bookmarks, found, ends, strict=True):
            if entry:
                yield entry
            holds_all = depth == 1 and len(bookmarks) == 1
            if depth < DEEPEST and (holds_all or not entry or _is_part(entry, own_end)):
                yield from under(bookmark.raw, depth + 1, own_end)

    return list(under(None, 1, len(pdf)))


def _is_part(entry: Bookmark, end: int) -> bool:
    return bool(PART.match(entry.title)) or end - entry.page > LONGEST_CHAPTER


def _title(bookmark: pypdfium2.PdfBookmark) -> str:
    try:
        title = bookmark.get_title()
    except UnicodeDecodeError as error:
        title = bytes(error.object).decode("utf-16-le", "ignore")
    return " ".join(title.replace("\0", "").split())[:LONGEST_TITLE]


def _entry(bookmark: pypdfium2.PdfBookmark) -> Bookmark | None:
    title = _title(bookmark)
    destination = bookmark.get_dest()
    page = destination.get_index() if destination else None
    if page is None or not title:
        return None
    mode, view = destination.get_view()
    if mode == pdfium.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1]:
        return Bookmark(title, page, view[0], -view[1])
    if mode in (pdfium.PDFDEST_VIEW_FITH, pdfium.PDFDEST_VIEW_FITBH) and view and view[0]:
        return Bookmark(title, page, None, -view[0])
    return Bookmark(title, page, None, None)


def find_openers(outline: list[Bookmark], pages: list[list[TextLine]]) -> dict[TextLine, list[str]]:
    """The titles of the chapters that start at each line. One on an empty page starts with the next text."""
    following: list[TextLine | None] = [None] * (len(pages) + 1)
    for page in reversed(range(len(pages))):
        following[page] = pages[page][0] if pages[page] else following[page + 1]
    titles: dict[TextLine, list[str]] = {}
    for entry in outline:
        if entry.page < len(pages):
            line = _first_line(entry, pages[entry.page][:MOST_LINES]) or following[entry.page + 1]
            if line:
                titles.setdefault(line, []).append(entry.title)
    return titles


def _first_line(entry: Bookmark, lines: list[TextLine]) -> TextLine | None:
    """Of the lines from where the entry points, the one with its title, or else the first."""
    if entry.y is not None and lines and lines[0].turn == 0:
        lines = [line for line in lines if line.y > entry.y - line.size and _is_past(line, entry.x)]
    title = _letters(entry.title)
    for at, line in enumerate(lines):
        if title and _letters(line.text) == title:
            is_under_label = at == 1 and len(lines[0].text) < 20 and lines[0].text[-1] != "."  # "Chapter 4"
            return lines[0] if is_under_label else line
    return lines[0] if lines else None


def _is_past(line: TextLine, x: float | None) -> bool:
    is_mirrored = line.right < 0
    return is_mirrored or line.right > (x or 0)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text[: 2 * LONGEST_TITLE]).lower()
