"""Chapters of a PDF that has no outline, from the headings that open its pages."""

from collections import Counter
from itertools import groupby, takewhile

from tts_cli.text.passes.omissions import has_words
from tts_cli.text.readers.headings import is_numbered
from tts_cli.text.readers.pdf.lines import DROP_CAP, RAISED, TextLine
from tts_cli.text.readers.pdf.outline import LONGEST_TITLE

LARGE = 1.25  # times the body's size
FEWEST = 3  # pages that open in one size; a title and a half title are two
MOST_LINES = 3  # in a title


def find_headings(pages: list[list[TextLine]], body_size: float) -> dict[TextLine, list[str]]:
    """The title of the chapter that starts at each line."""
    pages = [lines for lines in pages if lines]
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


def _title(lines: list[TextLine]) -> str:
    text = RAISED.sub("", " ".join(line.text for line in lines)).replace(DROP_CAP, "")
    return " ".join(text.split())[:LONGEST_TITLE]
