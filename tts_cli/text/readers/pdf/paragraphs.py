"""Lines to paragraphs, across columns, pages, and the figures that stand in a sentence's way."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import pairwise

from tts_cli.text.readers.pdf.lines import RAISED, TextLine

FINISHED = re.compile(r"[.!?:…。！？][\"'”’»«“)\]」]*$")
BULLETS = "•◦▪■●‣"
ITEM = re.compile(rf"[{BULLETS}]|(?:\[\d+\]|\d{{1,2}}[.)]) ")
CAPTION = re.compile(r"(?:fig|tab|abb|listing|algorithm)\w*\.? ?[\dIVX]+[-.\d]*(?:[.:]| [A-Z|–—]|$)", re.I)
BROKEN = re.compile(r"[^\W\d_][-\xad]$")
LEADER = re.compile(r"(?:\. ?){4}\s*\w+$")
PROSE = 10  # ems; a narrower line is a cell, a label or verse
MOST_FLOATS = 300  # paragraphs between the two parts of a sentence; a table has many


@dataclass(slots=True)
class _Paragraph:
    lines: list[TextLine]
    is_full: bool  # whether its last line reaches the margin
    is_indented: bool


def paragraphs(lines: list[TextLine], openers: Container[TextLine]) -> Iterator[list[TextLine]]:
    """Each of the `openers` starts one."""
    found: list[_Paragraph | None] = [each for block in _blocks(lines, openers) for each in _split(block)]
    for at, paragraph in enumerate(found):
        if paragraph is None:
            continue
        end = at
        while (sequel := _sequel(paragraph, found, end + 1, openers)) is not None:
            rest = found[sequel]
            assert rest
            paragraph.lines += rest.lines
            paragraph.is_full = rest.is_full
            found[sequel] = None
            end = sequel
        yield paragraph.lines


def is_title(paragraph: list[TextLine]) -> bool:
    """Whether it has the shape of a heading."""
    last = paragraph[-1]
    return len(paragraph) <= 2 and not is_finished(last) and len(paragraph[0].spans) <= 2


def _blocks(lines: list[TextLine], openers: Container[TextLine]) -> Iterator[list[TextLine]]:
    """Runs of lines of one size, each right under the last."""
    leading = _leading(lines)
    block: list[TextLine] = []
    for line in lines:
        if block:
            last = block[-1]
            slack = (
                1.4 if RAISED.search(line.text) and _runs_on(last, line) else 1.15
            )  # a mark may push it down
            is_close = _follows(last, line) and line.y - last.y < slack * leading.get(last.size, 0)
            # Small capitals and code are smaller.
            is_alike = _is_same_size(last, line) or _runs_on(last, line)
            if not is_close or not is_alike or line in openers:
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _follows(last: TextLine, line: TextLine) -> bool:
    is_lower = line.page == last.page and line.turn == last.turn and line.y > last.y
    return is_lower and line.left < last.right + 3 * line.size and line.right > last.left - 3 * line.size


def _leading(lines: list[TextLine]) -> dict[float, float]:
    """For each size of type, the usual distance between baselines. A wide one is believed of running text."""
    distances = defaultdict[float, Counter[float]](Counter)
    for last, line in pairwise(lines):
        distance = round(line.y - last.y, 1)
        widest = 3 if _runs_on(last, line) else 1.5  # ems
        if _follows(last, line) and last.size < distance < widest * last.size:
            distances[last.size][distance] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in distances.items()} | {
        line.size: 1.2 * line.size for line in lines if line.size not in distances
    }


def _runs_on(last: TextLine, line: TextLine) -> bool:
    """Whether a sentence plainly does."""
    if BROKEN.search(last.text[-2:]):
        return True
    is_heading = last.size > 1.3 * line.size
    return _is_wide(last) and line.text[0].islower() and not is_finished(last) and not is_heading


def _is_wide(line: TextLine) -> bool:
    """Enough for prose, and not a row of figures."""
    return line.width > PROSE * line.size and any(map(str.isalpha, line.text))


def _is_same_size(first: TextLine, second: TextLine) -> bool:
    return abs(first.size - second.size) < 0.08 * first.size


def is_finished(line: TextLine) -> bool:
    return bool(FINISHED.search(RAISED.sub("", line.text)[-10:].rstrip()))


def _split(block: list[TextLine]) -> Iterator[_Paragraph]:
    left = min(line.left for line in block)
    start = 0
    for at, last in enumerate(block):
        right = max(line.right for line in block[max(0, at - 4) : at + 5])
        if at + 1 == len(block) or _ends_paragraph(last, block[at + 1], right):
            is_wide = _is_wide(last) and not last.has_cells
            is_full = is_wide and right - last.right < 0.25 * last.width
            is_indented = block[start].left - left > 0.7 * last.size
            yield _Paragraph(block[start : at + 1], is_full, is_indented)
            start = at + 1


def _ends_paragraph(last: TextLine, line: TextLine, right: float) -> bool:
    """`right` is the margin. A line that had room for the next word was ended on purpose."""
    if BROKEN.search(last.text[-2:]):
        return False
    if line.has_cells or LEADER.search(last.text[-20:]):
        return True
    if line.text[0] in BULLETS or (ITEM.match(line.text) and is_finished(last)):
        return True
    letters = len(re.split(r"[ \u3000-\u9fff]", line.text, maxsplit=1)[0])
    room = right - last.right
    had_room = room > line.width * (letters + 1) / len(line.text) + 1.5 * line.size
    if is_finished(last):
        return had_room or line.left - last.left > 0.7 * line.size
    if line.text[0].islower():
        return had_room and room > 0.5 * last.width
    return had_room or last.has_cells or not _is_wide(last)


def _sequel(
    paragraph: _Paragraph, found: list[_Paragraph | None], start: int, openers: Container[TextLine]
) -> int | None:
    """The index of what goes on with a paragraph that breaks off in mid-sentence."""
    last = paragraph.lines[-1]
    if not paragraph.is_full or is_finished(last):
        return None
    is_running_text = len(paragraph.lines) > 1 or bool(BROKEN.search(last.text[-2:]))
    floats: list[TextLine] = []  # the first line of each
    for at in range(start, min(start + MOST_FLOATS, len(found))):
        other = found[at]
        if other is None:
            continue
        first = other.lines[0]
        if first in openers or first.page > last.page + 2:
            return None
        is_alike = _is_same_size(last, first) and first.turn == last.turn and not CAPTION.match(first.text)
        if not floats and _follows(last, first):
            if is_alike:
                is_close = first.y - last.y < 2.5 * last.size
                return at if is_running_text and is_close and first.text[0].islower() else None
            if not is_running_text or first.y - last.y < 1.5 * last.size:
                return None
        is_plain = not floats and _runs_on(last, first) and first.text[0].islower() and not first.has_cells
        if is_alike and (is_plain or _is_prose(other, last)):
            if _goes_on(last, floats, other, is_running_text):
                return at
            if len(other.lines) > 1 or is_finished(first):  # a line alone may be part of a listing
                return None
        floats.append(first)
    return None


def _is_prose(paragraph: _Paragraph, like: TextLine) -> bool:
    """As opposed to a heading, a table or the labels in a figure."""
    first = paragraph.lines[0]
    if first.has_cells:
        return False
    if len(paragraph.lines) > 1 or paragraph.is_full:
        return first.width > 0.75 * like.width or is_finished(first)
    return is_finished(first)


def _goes_on(last: TextLine, floats: list[TextLine], other: _Paragraph, is_running_text: bool) -> bool:
    """Before a capital, or after a line that stands alone, only what has a caption may be stepped over."""
    first = other.lines[0]
    if _follows(last, first):
        return False
    has_caption = any(CAPTION.match(line.text) for line in floats)
    is_clear = has_caption or all(line.size < 0.95 * last.size or line.turn != last.turn for line in floats)
    if first.text[0].islower():
        return is_running_text or is_clear
    return is_clear and not other.is_indented and not ITEM.match(first.text)
