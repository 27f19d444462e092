"""Which sheet a row is from. A file named by its row's number says nothing of that, so its record does."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from tts_cli.batch.records import Entry
from tts_cli.batch.rows import Row


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def origin_of(row: Row, folder: Path) -> Entry:
    """The sheet is known by its path from the folder, so that the two can move together. A pipe has none."""
    sheet = None
    if row.input != "-" and os.path.isfile(row.input):
        sheet = os.path.realpath(row.input)
        if Path(sheet).anchor == folder.resolve().anchor:
            sheet = Path(os.path.relpath(sheet, folder.resolve())).as_posix()
    return {"sheet": sheet and _hashed(sheet), "text": _hashed(row.cells.get("text", row.input))}


def strangers(stored: dict[str, Entry], origins: Iterable[Entry]) -> set[str]:
    """Of the files' origins by name, those of sheets that are not among ours.

    A sheet that was renamed, or piped in again, is known by having most of the same texts.
    """
    origins = list(origins)
    sheets = {origin["sheet"] for origin in origins} - {None}
    texts = {origin["text"] for origin in origins}
    by_sheet: dict[str | None, list[str]] = {}
    for name, origin in stored.items():
        by_sheet.setdefault(origin.get("sheet"), []).append(name)
    found = set[str]()
    for sheet, names in by_sheet.items():
        shared = sum(stored[name].get("text") in texts for name in names)
        if sheet not in sheets and 2 * shared <= len(names):
            found.update(name for name in names if stored[name].get("text") not in texts)
    return found


def refusal(path: Path) -> str:
    return f"{path} may be another sheet's row. Give the rows ids, choose another -o, or pass --force to replace it."
