"""CSV and TSV as spreadsheets really export them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from engines.errors import RequestError

COLUMNS = ("text", "id", "voice", "lang", "instruct", "speaker_file", "speaker_text", "speed", "seed")
DELIMITERS = "\t;,|"
UNDIVIDED = "\x1f"  # stands in where there is one column, so that its commas are text
HEADER_WITHIN = 30  # lines
Record: TypeAlias = tuple[int, Sequence[tuple[str, object]], str | None]  # line, cells by heading, fault


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.replace("\ufeff", "").strip().casefold())


def meaning(heading: str, text_column: str | None) -> str | None:
    """Which of COLUMNS a heading stands for."""
    key = _key(heading)
    if key == _key(text_column or "text"):
        return "text"
    return "lang" if key == "language" else key if key in COLUMNS[1:] else None


def _header(lines: list[str], column: str | None) -> tuple[int, str, list[str]] | None:
    """The line that names the most columns, the text's among them; its delimiter; and its cells."""
    best, found = (0, 0), None
    for at, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in (UNDIVIDED, *DELIMITERS):
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
            known = {meaning(cell, column) for cell in cells} - {None}
            if "text" in known and (len(known), -at) > best:
                best, found = (len(known), -at), (at, delimiter, cells)
    return found


def looks_like_one(lines: list[str]) -> bool:
    """For an input whose name does not tell. A line of prose may have the word "text" between commas."""
    if not (found := _header(lines, None)):
        return False
    at, delimiter, cells = found
    is_first = not "".join(lines[:at]).strip()
    return sum(bool(meaning(cell, None)) for cell in cells) > 1 or (
        is_first and delimiter in ("\t", UNDIVIDED)
    )


def records(lines: list[str], name: str, column: str | None) -> Iterator[Record]:
    if not (found := _header(lines, column)):
        first = next((line.strip() for line in lines if line.strip()), "")
        raise RequestError(
            f"{name} has no column headed {column or 'text'!r}; it begins {first[:80]!r}. "
            "Name the column with --text-column, or add a header."
        )
    at, delimiter, headings = found
    keys = [key for heading in headings if (key := meaning(heading, column))]
    for key in (key for key in keys if keys.count(key) > 1):
        raise RequestError(f"{name}, line {at + 1}: two columns are headed {key}. Rename one.")
    csv.field_size_limit(2**31 - 1)
    for number, cells, fault in _cells(lines, at + 1, delimiter):
        if any(map(str.strip, cells[len(headings) :])):
            fault = (
                fault
                or f"It has more cells than the header. Put quotes around text that holds {delimiter!r}."
            )
        is_header = list(map(_key, cells[: len(headings)])) == list(map(_key, headings)) and len(headings) > 1
        if fault or (any(map(str.strip, cells)) and not is_header):
            yield number, list(zip(headings, cells, strict=False)), fault


def _cells(lines: list[str], at: int, delimiter: str) -> Iterator[tuple[int, list[str], str | None]]:
    """A row with a stray quote is read by itself, so that it cannot swallow the rows after it."""
    while at < len(lines):
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            yield at + 1, next(reader), None
            at += reader.line_num
            continue
        line, at = lines[at], at + 1
        if delimiter in ("\t", UNDIVIDED):  # often written with no quoting at all
            yield at, line.split(delimiter), None
        else:
            fault = 'A quote is not closed. Close it, and write a quote inside a cell as "".'
            yield (
                at,
                next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)),
                fault if line.count('"') % 2 else None,
            )
