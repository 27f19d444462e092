"""CSV and TSV as spreadsheets really export them."""

import csv
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from engines import notices
from engines.errors import RequestError
from tts_cli.batch import headless
from tts_cli.batch.headless import Layout

COLUMNS = ("text", "id", "voice", "lang", "instruct", "speaker_file", "speaker_text", "speed", "seed")
DELIMITERS = "\t;,|"
UNDIVIDED = "\x1f"  # stands in where there is one column, so that its commas are text
HEADER_WITHIN = 30  # lines
CARD_SIDES = ("front", "back", "question", "answer", "term", "definition")
Record: TypeAlias = tuple[int, Sequence[tuple[str, object]], str | None]  # line, cells by heading, fault


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.replace("\ufeff", "").strip().casefold())


def meaning(heading: str, text_column: str | None) -> str | None:
    """Which of COLUMNS a heading stands for."""
    key = _key(heading)
    if key == _key(text_column or "text"):
        return "text"
    if key == "language":
        return "lang"
    return key if key in COLUMNS[1:] else None


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _is_prose(line: str, delimiter: str) -> bool:
    """As "Text, voice, or video?" is, though two of its words are the names of columns."""
    if delimiter not in ",;" or f"{delimiter} " not in line:
        return False
    return bool(re.search(r"[.!?…]$|[,;] (and|or) ", line.strip()))


def _header(lines: list[str], column: str | None) -> Layout | None:
    """By the line that names the most columns, the text's among them."""
    best = 0
    found = None
    for at, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in (UNDIVIDED, *DELIMITERS):
            cells = _split(line, delimiter)
            known = {meaning(cell, column) for cell in cells} - {None}
            if "text" in known and len(known) > best and not _is_prose(line, delimiter):
                best = len(known)
                found = Layout(at + 1, delimiter, cells)
    return found


def looks_like_one(lines: list[str]) -> bool:
    """For an input whose name does not tell. A line of prose may have the word "text" between commas."""
    if headless.anki_settings(lines) or headless.is_lj_speech(lines):
        return True
    header = _header(lines, None)
    if not header:
        return False
    is_first = not "".join(lines[: header.start - 1]).strip()
    if is_first and header.delimiter in ("\t", UNDIVIDED):
        return True
    known = [heading for heading in header.headings if meaning(heading, None)]
    if len(known) < 2:
        return False
    is_spaced = f"{header.delimiter} " in lines[header.start - 1]
    if header.delimiter == "\t" or (is_first and (known == header.headings or not is_spaced)):
        return True
    below = [line for line in lines[header.start : header.start + HEADER_WITHIN] if line.strip()]
    fitting = [line for line in below if len(_split(line, header.delimiter)) == len(header.headings)]
    return 2 * len(fitting) > len(below)


def layout_of(lines: list[str], name: str, column: str | None) -> Layout:
    """`column` is the name or the number of the one that holds the text."""
    if headless.anki_settings(lines):
        return headless.anki(lines, name, column)
    is_numbered = bool(column and column.isdecimal())
    header = _header_with_number(lines, name, column) if column and is_numbered else _header(lines, column)
    if header:
        _check(header, lines, name, column)
        return header
    if headless.is_lj_speech(lines):
        return headless.lj_speech(lines, name, column)
    if column and is_numbered:
        return headless.numbered(lines, name, column)
    first = next((line.strip() for line in lines if line.strip()), "")
    raise RequestError(
        f"{name} has no column headed {column or 'text'!r}; it begins {first[:80]!r}. "
        "Give the column's name or number with --text-column, or add a header."
    )


def _header_with_number(lines: list[str], name: str, column: str) -> Layout | None:
    """The first line is a header only if it has a name that we know. A heading may itself be a number."""
    at = next((at for at, line in enumerate(lines) if re.search(r"\w", line) and line[:4] != "sep="), 0)
    for delimiter in DELIMITERS:
        cells = _split(lines[at], delimiter)
        known = [cell for cell in cells if meaning(cell, None) or _key(cell) in CARD_SIDES]
        is_in_range = len(column) < 5 and 1 <= int(column) <= len(cells)
        if not known or not (column in cells or is_in_range):
            continue
        if len(known) == 1:  # a list of words may begin with "answer"
            notices.inform(
                "input", f"{name}: line {at + 1} is taken for a header. If it is a row, move it down."
            )
        if column not in cells:
            cells[int(column) - 1] = column
        return Layout(at + 1, delimiter, cells)
    return None


def _check(header: Layout, lines: list[str], name: str, column: str | None) -> None:
    if header.delimiter == UNDIVIDED and column:
        _check_one_column(lines[header.start - 1 :], name, column)
    keys = Counter(filter(None, (meaning(heading, column) for heading in header.headings)))
    key, count = keys.most_common(1)[0]
    if count > 1:
        raise RequestError(f"{name}, line {header.start}: two columns are headed {key}. Rename one.")
    above = [line for line in lines[: header.start - 1] if re.search(r"\w", line) and line[:4] != "sep="]
    if above:
        notices.inform(
            "input",
            f"{name}: the header is line {header.start}, so what is above it is not spoken. "
            "If it has none, use --input-format lines.",
        )


def _check_one_column(lines: list[str], name: str, column: str) -> None:
    """The whole header was given as the text's column."""
    rows = [line for line in lines[1:HEADER_WITHIN] if line.strip()]
    for delimiter in DELIMITERS:
        headings = _split(lines[0], delimiter)
        fitting = [row for row in rows if len(_split(row, delimiter)) >= len(headings)]
        if len(headings) > 1 and 2 * len(fitting) > len(rows):
            raise RequestError(
                f"--text-column takes one column, and {column!r} is {len(headings)} of {name}'s. "
                f"Give one, such as --text-column {shlex.quote(headings[-1].strip())}."
            )


def records(lines: list[str], layout: Layout) -> Iterator[Record]:
    headings = layout.headings
    delimiter = layout.delimiter
    csv.field_size_limit(2**31 - 1)
    if layout.is_quoted:
        rows = _cells(lines, layout)
        remedy = f"Put quotes around text that holds {delimiter!r}."
    else:
        rows = ((at, line.split(delimiter), None) for at, line in enumerate(lines, 1) if at > layout.start)
        remedy = f"Take {delimiter!r} out of its text."
    standard = "the header" if layout.has_header else "the other rows"
    repeated_header = list(map(_key, headings)) if layout.has_header and len(headings) > 1 else None
    for number, cells, fault in rows:
        if not fault and any(map(str.strip, cells[len(headings) :])):
            fault = f"It has more cells than {standard}. {remedy}"
        is_header = list(map(_key, cells[: len(headings)])) == repeated_header
        if fault or (any(map(str.strip, cells)) and not is_header):
            yield number, list(zip(headings, cells, strict=False)), fault


def _swallows_rows(cells: list[str], lines: list[str], layout: Layout, *, is_spaced: bool) -> bool:
    """Whether the lines of one record could as well be rows, and a cell holds their delimiters.

    In prose a comma has a space after it, or stands in a number; and a tab only indents.
    """
    lines = [line for line in lines if line.strip()]
    if len(lines) < 2:
        return False
    divider = rf"(?<=\S) *{re.escape(layout.delimiter)}"
    if layout.delimiter in ",;" and not is_spaced:
        divider += r"""(?!["'”’)]*(?:\s|$)|(?<=\d,)\d{3}\b)"""
    counts = [len(re.findall(divider, line)) for line in lines]
    are_shaped = max(counts) < len(layout.headings) and 3 * sum(map(bool, counts)) >= 2 * len(lines)
    return are_shaped and any("\n" in cell and re.search(divider, cell) for cell in cells)


def _cells(lines: list[str], layout: Layout) -> Iterator[tuple[int, list[str], str | None]]:
    """A row with a stray quote is read by itself, so that it cannot swallow the rows after it."""
    at = layout.start
    delimiter = layout.delimiter
    is_spaced = layout.has_header and f"{delimiter} " in lines[at - 1]
    while at < len(lines):
        if layout.has_comments and lines[at].startswith("#"):
            at += 1
            continue
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            fault = None
            if _swallows_rows(cells, lines[at : at + reader.line_num], layout, is_spaced=is_spaced):
                fault = (
                    f"A quote that opens here closes only on line {at + reader.line_num}, and the lines between "
                    'look like rows. If they are, put each cell with a quote in quotes, and write its own as "". '
                    f"If it is one cell, take {delimiter!r} out of it."
                )
            yield at + 1, cells, fault
            at += reader.line_num
            continue
        line = lines[at]
        at = at + 1
        if delimiter in ("\t", UNDIVIDED):  # often written with no quoting at all
            yield at, line.split(delimiter), None
        else:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            fault = None
            if line.count('"') % 2:
                fault = 'A quote is not closed. Close it, and write a quote inside a cell as "".'
            yield at, cells, fault
