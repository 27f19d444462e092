"""--manifest: a table of the rows that have a file."""

import csv
import io
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from engines.errors import TtsError
from engines.storage.atomic import replacing, sweep

FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # and their full-width forms


class ManifestRow(NamedTuple):
    id: str
    file: str
    seconds: float
    written: str
    spoken: str


def file_name(file: Path, manifest: Path) -> str:
    """From the manifest's folder, so that the two can move together."""
    try:
        name = Path(os.path.relpath(file.resolve(), manifest.parent.resolve())).as_posix()
    except ValueError:  # on another of Windows' drives
        return str(file.resolve())
    return f"./{name}" if _is_formula(name) else name


def write_manifest(path: Path, entries: Sequence[ManifestRow]) -> None:
    text = WRITERS[path.suffix.lower()](entries)
    target = path.resolve()
    try:
        sweep(target.parent, [target.name])
        with replacing(target) as draft:
            draft.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise TtsError(
            f"Cannot write {path}: {error.strerror}. Make room and run it again: finished rows are kept."
        ) from error


def _jsonl(entries: Sequence[ManifestRow]) -> str:
    return "".join(json.dumps(entry._asdict(), ensure_ascii=False) + "\n" for entry in entries)


def _csv(entries: Sequence[ManifestRow]) -> str:
    """All text is quoted, as LibreOffice also splits at a semicolon. Excel needs the mark to read UTF-8."""
    text = _sheet(entries, ",", is_all_quoted=True)
    return text if text.isascii() else f"\ufeff{text}"


def _tsv(entries: Sequence[ManifestRow]) -> str:
    return _sheet(entries, "\t", is_all_quoted=False)


def _sheet(entries: Sequence[ManifestRow], delimiter: str, *, is_all_quoted: bool) -> str:
    text = io.StringIO()
    text.write(delimiter.join(ManifestRow._fields) + "\n")
    quoting: Final = csv.QUOTE_NONNUMERIC if is_all_quoted else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    for entry in entries:
        writer.writerow(f"'{cell}" if _is_formula(cell) else cell for cell in entry)
    return text.getvalue()


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(FORMULA_SIGNS)


WRITERS = {".csv": _csv, ".tsv": _tsv, ".jsonl": _jsonl}
