"""Sheets with no header: Anki's exports, LJ Speech's metadata, and any whose text column is given by number."""

import re
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from statistics import mode

from engines import notices
from engines.errors import RequestError

SAMPLE = 30  # lines from which a layout is judged
DELIMITERS = "\t|;,"
ANKI_SETTING = re.compile(
    r"#(separator|html|tags|columns|notetype|deck|(?:notetype|deck|tags|guid) column) ?:(.*)", re.I
)
ANKI_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|", "colon": ":"}
LJ_ID = re.compile(r'(?=[^|]*[\d_/])("?)[\w./-]+\1 ?\|')  # a heading is a plain word
LJ_HEADINGS = ("transcript", "transcription", "sentence")


@dataclass(frozen=True)
class Layout:
    start: int  # the index of the first row's line
    delimiter: str
    headings: list[str]
    is_quoted: bool = True
    is_html: bool | None = None  # None if each cell must tell
    has_header: bool = True
    has_comments: bool = False  # lines that start with #


def anki_settings(lines: list[str]) -> dict[str, str]:
    """From the lines such as #separator:tab that open the file."""
    settings = filter(None, map(ANKI_SETTING.match, _comments(lines)))
    return {setting[1].lower(): setting[2] for setting in settings}


def anki(lines: list[str], name: str, column: str | None) -> Layout:
    """The text is the note's first field, unless `column` gives another by name or number."""
    settings = anki_settings(lines)
    start = len(_comments(lines))
    delimiter = _anki_delimiter(settings, lines[start:])
    names = [each.strip().casefold() for each in settings.get("columns", "").split(delimiter)]
    width = max(len(names), _width(lines[start:], delimiter))
    special = {_unpadded(value): key for key, value in settings.items() if key.endswith(" column")}
    first_field = next(number for number in range(1, len(special) + 2) if str(number) not in special)
    if not column:
        number = first_field
    elif column.strip().casefold() in names:
        number = names.index(column.strip().casefold()) + 1
    else:
        number = _number(column, width, name)
    if str(number) in special:
        notices.warn(
            "input",
            f"{name}: column {number} is Anki's {special[str(number)]}. "
            f"The note's fields start at --text-column {first_field}.",
        )
    is_html = {"true": True, "false": False}.get(_unpadded(settings.get("html", "")))
    headings = _headings(max(width, number), number, column)
    return Layout(start, delimiter, headings, is_html=is_html, has_header=False, has_comments=True)


def _comments(lines: list[str]) -> list[str]:
    return list(takewhile(lambda line: line.startswith("#"), lines))


def _unpadded(value: str) -> str:
    """A spreadsheet fills a setting's line with empty cells."""
    return value.strip(DELIMITERS + " ").lower()


def _anki_delimiter(settings: dict[str, str], rows: list[str]) -> str:
    """A spreadsheet saves the rows with its own delimiter, and leaves the setting as it was."""
    given = settings.get("separator", "")
    stated = ANKI_SEPARATORS.get(_unpadded(given)) or given.strip(" ")[:1] or given[:1]
    has_columns = given[1:].endswith((",", ";")) or any("column" in key for key in settings)
    if not stated or (has_columns and not any(stated in row for row in rows)):
        return _delimiter(rows)
    return stated


def is_lj_speech(lines: list[str]) -> bool:
    """A few broken rows do not hide the form. They are reported, each with its line."""
    rows = _sample(lines)
    return 3 * sum(bool(LJ_ID.match(row)) for row in rows) > 2 * len(rows)


def lj_speech(lines: list[str], name: str, column: str | None) -> Layout:
    """An id, the text, and often the text spelled out, which is then the one spoken. Quotes are text."""
    rows = [row.rstrip("|").split("|") for row in _sample(lines) if LJ_ID.match(row)]
    width = max(2, mode(sorted(map(len, rows), reverse=True)))
    number = _number(column, width, name) if column else _last_text(rows, width)
    headings = _headings(width, number, column)
    if number > 1:
        headings[0] = "id"
    has_header = any(cell.strip().casefold() in LJ_HEADINGS for cell in lines[0].split("|"))
    is_quoted = rows[0][0].startswith('"')
    return Layout(int(has_header), "|", headings, is_quoted=is_quoted, has_header=has_header)


def _last_text(rows: list[list[str]], width: int) -> int:
    """The number of the last column that is too long to be a speaker's name or a duration."""
    sizes = [len("".join(cells)) for cells in zip_longest(*rows, fillvalue="")][1:width]
    return max((number for number, size in enumerate(sizes, 2) if 2 * size >= max(sizes)), default=2)


def numbered(lines: list[str], name: str, column: str) -> Layout:
    hint = re.fullmatch(r"sep=([\t|;,])\n", lines[0])  # Excel's
    delimiter = hint[1] if hint else _delimiter(lines)
    width = _width(lines, delimiter)
    headings = _headings(width, _number(column, width, name), column)
    return Layout(1 if hint else 0, delimiter, headings, has_header=False)


def _sample(lines: list[str]) -> list[str]:
    return list(islice((line.strip(" \n") for line in lines if re.search(r"\w", line)), SAMPLE))


def _delimiter(lines: list[str]) -> str:
    rows = _sample(lines)
    return next((each for each in DELIMITERS if 2 * sum(each in row for row in rows) > len(rows)), "\t")


def _width(lines: list[str], delimiter: str) -> int:
    """At least as many cells as any row has."""
    return max((line.count(delimiter) for line in lines), default=0) + 1


def _number(column: str, width: int, name: str) -> int:
    if not re.fullmatch(r"\d{1,4}", column) or not 1 <= int(column) <= width:
        raise RequestError(f"{name} has no column {column!r}. Give --text-column a number from 1 to {width}.")
    return int(column)


def _headings(width: int, number: int, column: str | None) -> list[str]:
    return [(column or "text") if at == number else "" for at in range(1, width + 1)]
