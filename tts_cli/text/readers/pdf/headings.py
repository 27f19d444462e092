"""Chapters of a PDF that has no outline, from its headings."""

import re
from collections import Counter, defaultdict
from itertools import groupby, takewhile
from typing import TypeAlias

from tts_cli.text.passes.omissions import has_words
from tts_cli.text.readers.headings import is_numbered
from tts_cli.text.readers.pdf.lines import DROP_CAP, RAISED, TextLine
from tts_cli.text.readers.pdf.outline import LONGEST_TITLE
from tts_cli.text.readers.pdf.paragraphs import CAPTION, LEADER

LARGE = 1.25  # times the body's size
FEWEST = 3  # pages that open in one size; a title and a half title are two
MOST_LINES = 3  # in a title
LARGER = 1.08  # times the body's size, for a heading within a page
LONGEST_HEADING = 100  # characters in a line
FEWEST_UNDER = 40  # characters of running text under a heading, to tell it from a label or an author's name
FIRST_LEVEL = re.compile(r"(?:\d{1,2}\.?|[IVX]{1,5}\.) +[^\W\d]")
LOWER_LEVEL = re.compile(r"(?:\d{1,2}|[A-Z])\.\d")
Style: TypeAlias = tuple[float, bool, bool]  # size, bold, capitals


def find_headings(pages: list[list[TextLine]], body_size: float) -> dict[TextLine, list[str]]:
    """The title of the chapter that starts at each line."""
    pages = [lines for lines in pages if lines]
    return _opening_pages(pages, body_size) or _within_pages(pages, body_size)


def _opening_pages(pages: list[list[TextLine]], body_size: float) -> dict[TextLine, list[str]]:
    """A book's chapters each start a page."""
    size = _chapter_size(pages, body_size)
    titles = {}
    for lines in pages:
        large = list(takewhile(lambda line: line.size > LARGE * body_size, lines[:MOST_LINES]))
        if any(line.size == size for line in large) or is_numbered(_title(lines[:1])):
            last = max((at for at, line in enumerate(large) if line.size == size), default=0)
            titles[lines[0]] = [_title(lines[: last + 1])]
    return titles if len(titles) > 1 else {}


def _chapter_size(pages: list[list[TextLine]], body_size: float) -> float | None:
    """The largest that mostly opens pages. A section's heading does so only by chance."""
    opening = Counter[float]()
    elsewhere = Counter[float]()
    for lines in pages:
        is_opening = True
        for size, run in groupby(lines, lambda line: line.size):
            is_opening = is_opening and size > LARGE * body_size
            if any(has_words(line.text) for line in run):
                (opening if is_opening else elsewhere)[size] += 1
    sizes = [size for size, count in opening.items() if count >= max(FEWEST, 2 * elsewhere[size])]
    return max(sizes, default=None)


def _within_pages(pages: list[list[TextLine]], body_size: float) -> dict[TextLine, list[str]]:
    """A paper's sections start anywhere. They have the most prominent style that recurs over running text."""
    lines = [line for page in pages for line in page]
    by_style = defaultdict[Style, list[list[TextLine]]](list)
    runs = [list(run) for _, run in groupby(lines, _style)]
    at = 0
    for run in runs:
        before = lines[at - 1] if at else None
        at += len(run)
        if (
            _is_heading(run, body_size)
            and _is_set_off(before, run[0])
            and _has_text_under(lines[at : at + 8], body_size)
        ):
            by_style[_style(run[0])].append(run)
    for style in sorted(by_style, reverse=True):
        titles = {run[0]: _title(_first_level(run)) for run in by_style[style]}
        if len(set(titles.values())) > 1:
            return {line: [title] for line, title in titles.items()}
    return {}


def _style(line: TextLine) -> Style:
    return line.size, line.is_bold, line.text.isupper() or is_numbered(line.text)


def _first_level(run: list[TextLine]) -> list[TextLine]:
    return list(takewhile(lambda line: not LOWER_LEVEL.match(line.text), run))


def _is_heading(run: list[TextLine], body_size: float) -> bool:
    first = run[0]
    title = _title(_first_level(run))
    if len(run) > MOST_LINES or len(first.text) > LONGEST_HEADING or sum(map(str.isalpha, title)) < 3:
        return False
    is_row = len(first.spans) > (2 if FIRST_LEVEL.match(title) or is_numbered(title) else 1)
    if (
        is_row
        or title[0].islower()
        or title[-1] in ",;"
        or CAPTION.match(title)
        or LEADER.search(title[-20:])
    ):
        return False
    if first.size > LARGER * body_size or is_numbered(title):
        return True
    if first.size < 0.95 * body_size or title[-1] in ".:":
        return False
    return first.is_bold or (title.isupper() and FIRST_LEVEL.match(title) is not None)


def _is_set_off(before: TextLine | None, line: TextLine) -> bool:
    """Whether it opens a column, or has more than a line's space above it."""
    if before is None or before.page != line.page or not line.is_under(before):
        return True
    return line.y - before.y > 1.4 * min(before.size, line.size)


def _has_text_under(lines: list[TextLine], body_size: float) -> bool:
    """As opposed to the rows under a table's head."""
    lines = list(takewhile(lambda line: len(line.spans) < 3, lines))
    usual = [line for line in lines if abs(line.size - body_size) < 0.5 and not line.has_cells]
    return sum(len(line.text) for line in usual) >= FEWEST_UNDER


def _title(lines: list[TextLine]) -> str:
    text = RAISED.sub("", " ".join(line.text for line in lines)).replace(DROP_CAP, "")
    return " ".join(text.split())[:LONGEST_TITLE]
