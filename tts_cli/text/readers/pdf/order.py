"""A page's lines in reading order.

Most files draw their text in that order, and know better than geometry how a table or a list of authors
goes. So a line is moved only where the page shows plainly that it is out of place.
"""

from collections import Counter
from dataclasses import replace
from statistics import median

from tts_cli.text.readers.pdf.lines import Page, TextLine, TextRun

MOST_LINES = 600  # comparing each two takes too long beyond this, and such a page is a map or a chart
FEWEST_ROWS = 3  # of prose side by side, to be columns
PROSE = 10  # ems; a narrower span is a cell or a label


def ordered(page: Page) -> list[TextLine]:
    """Text that is turned another way than the rest, such as a stamp in the margin, comes last."""
    turned = [line for line in page.lines if line.turn != page.turn]
    lines = [line for line in page.lines if line.turn == page.turn]
    is_dense = len(lines) > MOST_LINES or sum(len(line.spans) for line in lines) > 5 * MOST_LINES
    return (lines if is_dense else _in_columns(lines)) + turned


def _in_columns(lines: list[TextLine]) -> list[TextLine]:
    """A line that crosses the gutter, such as a title, ends the columns above it."""
    gutter = _gutter(lines)
    if gutter is None:
        return _downwards(lines)
    parts = [part for line in lines for part in _cut(line, gutter)]
    crossing = sorted((line for line in parts if line.left < gutter < line.right), key=lambda line: line.y)
    if len(crossing) == len(parts):
        return _downwards(lines)
    bands: list[tuple[list[TextLine], list[TextLine]]] = [([], []) for _ in range(len(crossing) + 1)]
    for line in parts:
        if not line.left < gutter < line.right:
            left, right = bands[sum(other.y < line.y for other in crossing)]
            (left if line.right <= gutter else right).append(line)
    result: list[TextLine] = []
    for at, (left, right) in enumerate(bands):
        result += [*_in_columns(left), *_in_columns(right), *crossing[at : at + 1]]
    return result


def _cut(line: TextLine, gutter: float) -> list[TextLine]:
    left = [span for span in line.spans if span.right <= gutter]
    right = [span for span in line.spans if span.left >= gutter]
    if left and right and len(left) + len(right) == len(line.spans):
        return [replace(line, spans=left), replace(line, spans=right)]
    return [line]


def _gutter(lines: list[TextLine]) -> float | None:
    """An x between two columns of prose that are not drawn one after the other."""
    spans = [span for line in lines for span in line.spans]
    prose = [span for span in spans if _is_prose(span)]
    edges = Counter(round(span.left) for span in prose)
    for edge, _ in sorted(edges.most_common(4)):
        gutter = edge - 3.0
        left = [span for span in prose if span.right <= gutter]
        right = [span for span in prose if abs(span.left - edge) < 2 * span.size and span.left >= gutter]
        if _is_drawn_in_order(prose, left, right) or not _are_columns(left, right):
            continue
        sides = (
            [span for span in spans if span.right <= gutter],
            [span for span in spans if span.left >= gutter],
        )
        if all(map(_is_mostly_prose, sides)) and not _cuts_a_column(gutter, prose):
            return gutter
    return None


def _is_prose(span: TextRun) -> bool:
    return span.right - span.left > PROSE * span.size


def _is_mostly_prose(spans: list[TextRun]) -> bool:
    return sum(len(span.text) for span in spans if _is_prose(span)) > 0.75 * sum(
        len(span.text) for span in spans
    )


def _are_columns(left: list[TextRun], right: list[TextRun]) -> bool:
    """Columns are equally wide and mostly full, which a table's are not."""
    rows = sum(any(abs(span.y - other.y) < span.size for other in left) for span in right)
    if min(rows, len(left)) < FEWEST_ROWS:
        return False
    widths = sorted(span.right - span.left for span in left + right)
    widest = widths[len(widths) * 9 // 10]
    return all(median(span.right - span.left for span in side) > 0.8 * widest for side in (left, right))


def _cuts_a_column(gutter: float, prose: list[TextRun]) -> bool:
    """As a gap in a figure would. What crosses a true gutter has nothing beside it."""
    crossing = [span for span in prose if span.left < gutter < span.right]
    others = [span for span in prose if not span.left < gutter < span.right]
    return (
        sum(any(abs(span.y - other.y) < span.size / 2 for other in others) for span in crossing)
        >= FEWEST_ROWS
    )


def _is_drawn_in_order(drawn: list[TextRun], left: list[TextRun], right: list[TextRun]) -> bool:
    """Whether the drawing crosses to the right once, or once more below a wide figure."""
    sides = dict.fromkeys(left, "L") | dict.fromkeys(right, "R")
    order = "".join(sides.get(span, "") for span in drawn)
    return order.startswith("L") and order.count("LR") <= 2


def _downwards(lines: list[TextLine]) -> list[TextLine]:
    """Each line goes after those that it is under, and before those that are under it."""
    result: list[TextLine] = []
    lowest = float("-inf")
    for line in lines:
        below = [at for at, other in enumerate(result) if other.is_under(line)] if line.y < lowest else []
        lowest = max(lowest, line.y)
        if not below:
            result.append(line)
            continue
        above = [at for at, other in enumerate(result) if line.is_under(other)]
        place = max([below[0], *(at + 1 for at in above)])
        kept = [other for other in result[:place] if not other.is_under(line)]
        moved = [other for other in result[:place] if other.is_under(line)]
        result = [*kept, line, *moved, *result[place:]]
    return result
