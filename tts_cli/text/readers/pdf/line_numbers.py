"""The numbers that a manuscript, a bill or a poem has beside its lines.

A table or a list has a column of numbers too, but no sentence runs across it, and it does not count in fives.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from tts_cli.text.readers.pdf.lines import Page, TextLine, TextRun
from tts_cli.text.readers.pdf.order import MOST_LINES, PROSE
from tts_cli.text.readers.pdf.paragraphs import FINISHED

NUMBER = re.compile("[0-9]{1,5}")
FEWEST = 3  # on a page
STEPS = (2, 3, 4, 5, 10)  # where not every line has one


def split(pages: list[Page]) -> tuple[list[Page], list[TextLine]]:
    """The pages without their line numbers, and those. One page shows where the others have theirs."""
    columns = [list(_columns(page)) for page in pages]
    places = {
        _place(column)
        for page, found in zip(pages, columns, strict=True)
        for column in found
        if _counts_lines(column, page)
    }
    numbers = []
    result = []
    for page, found in zip(pages, columns, strict=True):
        taken = {span for column in found if _is_at(column, places) for span in column}
        numbers += [
            TextLine([span], line.page) for line in page.lines for span in line.spans if span in taken
        ]
        result.append(_without(page, taken) if taken else page)
    return result, numbers


def _columns(page: Page) -> Iterator[list[TextRun]]:
    """Numbers that stand one under another and mostly rise, with no text among them."""
    spans = [span for line in page.lines if line.turn == page.turn for span in line.spans]
    numbers = sorted((span for span in spans if NUMBER.fullmatch(span.text)), key=attrgetter("left"))
    if len(spans) > 2 * MOST_LINES:
        return
    columns: list[list[TextRun]] = []
    for number in numbers:
        if columns and number.left < columns[-1][0].right + number.size / 2:
            columns[-1].append(number)
        else:
            columns.append([number])
    for column in columns:
        column = _counting(sorted(column, key=attrgetter("y")))
        if _is_clear(column, spans):
            yield column


def _steps(column: list[TextRun]) -> list[int]:
    return [int(below.text) - int(above.text) for above, below in pairwise(column)]


def _counting(column: list[TextRun]) -> list[TextRun]:
    """Without those that are out of step, such as the page's number."""
    steps = _steps(column)
    if not steps:
        return column
    usual = Counter(steps).most_common(1)[0][0]
    kept = [number for at, number in enumerate(column) if usual in steps[max(0, at - 1) : at + 1]]
    return kept if usual in (1, *STEPS) else []


def _is_clear(column: list[TextRun], spans: list[TextRun]) -> bool:
    """A title or a wide table may cross it here and there."""
    if not column:
        return False
    left, right = _extent(column)
    top = column[0].y - 3 * column[0].size
    bottom = column[-1].y + 3 * column[0].size
    near = [span for span in spans if top < span.y < bottom and not NUMBER.fullmatch(span.text)]
    return sum(span.left < right and span.right > left for span in near) <= len(column) // 10


def _extent(column: list[TextRun]) -> tuple[float, float]:
    return min(number.left for number in column), max(number.right for number in column)


def _place(column: list[TextRun]) -> tuple[int, int, float]:
    left, right = _extent(column)
    return round(left), round(right), column[0].size


def _is_at(column: list[TextRun], places: set[tuple[int, int, float]]) -> bool:
    left, right, size = _place(column)
    return any(size == other and left < end and right > start for start, end, other in places)


def _counts_lines(column: list[TextRun], page: Page) -> bool:
    if len(column) < FEWEST - 1:
        return False
    left, right = _extent(column)
    spans = [span for line in page.lines for span in line.spans if not NUMBER.fullmatch(span.text)]
    sides = (
        _nearest([span for span in spans if span.left >= right], right),
        _nearest([span for span in spans if span.right <= left], left),
    )
    return any(_numbers_rows(column, rows) for rows in sides)


def _nearest(spans: list[TextRun], x: float) -> list[TextRun]:
    """The one nearest to `x` at each height, from the top."""
    farthest_first = sorted(spans, key=lambda span: -abs(span.left - x))
    return sorted({round(span.y / 3): span for span in farthest_first}.values(), key=attrgetter("y"))


def _numbers_rows(column: list[TextRun], rows: list[TextRun]) -> bool:
    heights = [row.y for row in rows]
    starts = [bisect_left(heights, number.y - number.size / 2) for number in column]
    counts = [below - above for above, below in pairwise(starts)]  # of rows from one number to the next
    step = Counter(_steps(column)).most_common(1)[0][0]
    if step > 1:
        is_round = all(int(number.text) % step == 0 for number in column)
        is_enough = len(column) >= FEWEST or step >= 5
        return is_round and is_enough and 2 * counts.count(step) >= len(counts)
    if len(column) < FEWEST or 4 * sum(count > 1 for count in counts) > len(counts):
        return False
    return _is_running_text(rows[starts[0] : starts[-1] + 1])


def _is_running_text(rows: list[TextRun]) -> bool:
    """Whether sentences often go on from a full line to the next."""
    widest = max((row.right - row.left for row in rows), default=0)
    run_on = sum(
        above.right - above.left > max(0.8 * widest, 1.5 * PROSE * above.size)
        and not FINISHED.search(above.text[-10:])
        and below.text[0].isalpha()
        and not below.text[0].isupper()
        for above, below in pairwise(rows)
    )
    return run_on >= max(2, len(rows) / 4)


def _without(page: Page, numbers: set[TextRun]) -> Page:
    kept = ((line, [span for span in line.spans if span not in numbers]) for line in page.lines)
    return replace(page, lines=[replace(line, spans=spans) for line, spans in kept if spans])
