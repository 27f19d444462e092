"""A printed table of contents: titles with dots that lead to rising page numbers."""

import re
from itertools import pairwise

from tts_cli.text.readers.pdf.lines import TextLine

LEADER = re.compile(r"(?:[.·] ?){4}\s*(\d{1,5})$")
HEADING = re.compile(r"(table of )?contents|inhalt(sverzeichnis)?|table des matières|sommaire|índice", re.I)
FEWEST_ENTRIES = 4


def find_toc(lines: list[TextLine], page_count: int) -> list[TextLine]:
    """Its lines on one page. A price list or an index has such dots too, but its numbers do not rise."""
    leaders = {at: LEADER.search(line.text[-20:]) for at, line in enumerate(lines)}
    numbers = {at: int(leader[1]) for at, leader in leaders.items() if leader}
    values = list(numbers.values())
    if len(values) < FEWEST_ENTRIES or values != sorted(values) or not values[0] < values[-1] <= page_count:
        return []
    if any(after - before > 5 for before, after in pairwise(numbers)):
        return []
    start = min(numbers)
    headings = [at for at in range(max(0, start - 5), start) if HEADING.fullmatch(lines[at].text)]
    return lines[min([start, *headings]) : max(numbers) + 1]
