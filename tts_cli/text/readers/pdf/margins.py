"""Running heads and page numbers: what stands apart at a page's edge, and recurs on the pages near it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from tts_cli.text.passes.omissions import Kind
from tts_cli.text.readers.pdf.lines import RAISED_START, Page, TextLine

NEAR = 4  # pages either way; left and right pages differ, and a chapter's first has no head
MARGIN = 0.22  # of the height; a small page may be printed on large paper
STAMP = 0.07  # of the width, within which text runs along the edge
MOST_ROWS = 3  # in a head or a foot
LONGEST = 250  # characters in a row
NUMBER = r"\d{1,5}|(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
NUMBERS = re.compile(rf"(?<![\w.])(?:{NUMBER})(?![\w]|\.\d)", re.I)
PAGE_NUMBER = re.compile(
    rf"\W{{0,3}}(?:(?:page|seite|página|pagina|p|s)\W{{1,3}})?(?:{NUMBER})"
    r"(?: ?(?:/|of|von|de|sur|di|van) ?\d+)?\W{0,3}",
    re.I,
)
ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
Key: TypeAlias = tuple[str, int | None]  # text, and by how much a number in it is ahead of the page's index


@dataclass(eq=False)
class _Row:
    lines: list[TextLine]
    is_at_foot: bool

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def y(self) -> float:
        return self.lines[0].y

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in sorted(self.lines, key=lambda line: line.left))


Index: TypeAlias = dict[tuple[Key, int], list[_Row]]  # by key and page


def find_margins(pages: list[Page], body_size: float) -> dict[TextLine, Kind]:
    outer = [row for page in pages for row in _outer_rows(page, body_size)]
    rows = _clear_of_text(outer, pages)
    by_key = _by_key(rows)
    sure = {row for row in rows if _recurs(row, by_key) or _is_lone_number(row)}
    # A head that names its page's section does not recur, but it stands where the others do.
    heights = Counter(round(row.y) for row in sure)
    sure |= {row for row in rows if heights[round(row.y)] >= len(pages) / 3 and row.size < 1.05 * body_size}
    lines = [line for row in sure for line in row.lines]
    lines += _side_heads(pages)
    lines += [line for page in pages for line in _stamps(page)]
    return {
        line: Kind.PAGE_NUMBER if PAGE_NUMBER.fullmatch(line.text) else Kind.RUNNING_HEAD for line in lines
    }


def _by_key(rows: list[_Row]) -> Index:
    by_key: Index = defaultdict(list)
    for row in rows:
        for key in _keys(row):
            by_key[key, row.page].append(row)
    return by_key


def _stamps(page: Page) -> Iterator[TextLine]:
    """What runs along the edge, such as an archive's number."""
    for line in page.lines:
        top, bottom = page.edges[line.turn]
        if (line.turn - page.turn) % 2 and min(line.y - top, bottom - line.y) < STAMP * (bottom - top):
            yield line


def _side_heads(pages: list[Page]) -> list[TextLine]:
    """Some journals have their heads beside the text. A page with a table has them in the same place."""
    rows = [_Row([line], is_at_foot=False) for page in pages for line in _beside_text(page)]
    by_key = _by_key(rows)
    places = {_place(row.lines[0]) for row in rows if _is_on_most_pages(row, by_key)}
    return [line for page in pages for line in page.lines if _place(line) in places] if places else []


def _place(line: TextLine) -> tuple[int, int, float]:
    return round(line.left), round(line.y), line.size


def _beside_text(page: Page) -> list[TextLine]:
    """A few short lines to the left or right of all the running text."""
    lines = [line for line in page.lines if line.turn == page.turn]
    prose = [line for line in lines if line.width > 15 * line.size]
    if len(prose) < len(lines) / 2 or len(prose) < 5:
        return []
    left = min(line.left for line in prose)
    right = max(line.right for line in prose)
    beside = [line for line in lines if line.right < left - line.size or line.left > right + line.size]
    return beside if len(beside) <= MOST_ROWS + 1 else []


def _is_on_most_pages(row: _Row, by_key: Index) -> bool:
    """Of its side. A label such as "Note" may stand at the same height twice by chance."""
    near = range(row.page - NEAR, row.page + NEAR + 1, 2)
    return any(
        sum(any(abs(other.y - row.y) < 3 for other in by_key.get((key, page), [])) for page in near) >= 3
        for key in _keys(row)
    )


def _clear_of_text(rows: list[_Row], pages: list[Page]) -> list[_Row]:
    """Without those at a height where other pages have their text, as a heading that opens a page is."""
    outer = {line for row in rows for line in row.lines}
    balance = Counter[int]()
    for page in pages:
        for y, is_outer in {(round(line.y), line in outer) for line in page.lines}:
            balance[y] += 1 if is_outer else -2
    return [
        row
        for row in rows
        if PAGE_NUMBER.fullmatch(row.text) or sum(balance[round(row.y) + by] for by in range(-3, 4)) > 0
    ]


def _outer_rows(page: Page, body_size: float) -> Iterator[_Row]:
    """The rows that a blank line's space parts from the rest. Headings and footnotes are not among them."""
    rows: list[list[TextLine]] = []
    for line in sorted((line for line in page.lines if line.turn == page.turn), key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < line.size / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    top, bottom = page.edges[page.turn]
    margin = MARGIN * (bottom - top)
    head = [row for row in _apart(rows, body_size) if row[0].y < top + margin]
    foot = [row for row in _apart(rows[::-1], body_size) if row[0].y > bottom - margin]
    for lines in head + foot:
        row = _Row(lines, is_at_foot=lines in foot)
        is_note = any(line.text.startswith(RAISED_START) for line in lines)
        if row.size < 1.25 * body_size and not is_note and len(row.text) <= LONGEST:
            yield row


def _apart(rows: list[list[TextLine]], body_size: float) -> list[list[TextLine]]:
    """The rows before the first wide gap, if they are few."""
    for at, row in enumerate(rows[:MOST_ROWS], 1):
        if at == len(rows) or abs(rows[at][0].y - row[0].y) > 1.7 * min(body_size, rows[at][0].size):
            return rows[:at]
    return []


def _keys(row: _Row) -> Iterator[Key]:
    text = row.text
    yield text, None
    for number in NUMBERS.finditer(text):
        ahead = _value(number[0]) - row.page
        yield f"{text[: number.start()]}#{text[number.end() :]}", ahead
        if number.start() == 0 or number.end() == len(text):
            yield "", ahead  # with any title beside it


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [ROMAN.get(letter, 1) for letter in number.lower()]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )


def _recurs(row: _Row, by_key: Index) -> bool:
    """A number alone may move from the head to the foot. Beside changing words, it must be seen twice more."""
    near = [page for page in range(row.page - NEAR, row.page + NEAR + 1) if page != row.page]
    is_number = PAGE_NUMBER.fullmatch(row.text)
    for key in _keys(row):
        others = [other for page in near for other in by_key.get((key, page), [])]
        level = [other for other in others if abs(other.y - row.y) < 3]
        if len(level) >= (1 if key[0] else 2) or (is_number and others and key[1] is not None):
            return True
    return False


def _is_lone_number(row: _Row) -> bool:
    """At the foot, and the page's own, so that a year on a title page is spoken."""
    if not row.is_at_foot or not PAGE_NUMBER.fullmatch(row.text):
        return False
    return any(_value(number) == row.page + 1 for number in NUMBERS.findall(row.text))
