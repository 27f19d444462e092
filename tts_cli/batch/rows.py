"""A batch's inputs as rows."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engines import notices
from engines.errors import RequestError
from tts_cli.batch import cells, sheets
from tts_cli.text import formats
from tts_cli.text.decode import decode
from tts_cli.text.passes.omissions import Omissions
from tts_cli.text.sources import blocks

SHEETS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
LAYOUTS = tuple(dict.fromkeys(("lines", *SHEETS.values(), *formats.FORMATS)))


@dataclass(slots=True)
class Row:
    input: str
    line: int | None  # None for a whole document
    cells: dict[str, str] = field(default_factory=dict)  # none is empty
    fault: str | None = None
    document: str | None = None  # its format

    @property
    def place(self) -> str:
        name = "stdin" if self.input == "-" else self.input
        return name if self.line is None else f"{name}, line {self.line}"


def read_rows(
    inputs: Sequence[str],
    layout: str | None,
    encoding: str | None,
    column: str | None,
    *,
    everything: bool = False,
) -> Iterator[Row]:
    """`column` is the name or the number of the one that holds the text."""
    for path in inputs:
        suffix = Path(path).suffix.lower()
        name = "stdin" if path == "-" else path
        if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
            raise RequestError(f"{path} is a workbook. Export the sheet as CSV.")
        kind = layout or SHEETS.get(suffix) or formats.named_by(path)
        if not layout and kind == "text" and (len(inputs) == 1 or column):
            kind = None
        if kind and kind not in ("lines", *SHEETS.values()):
            if path == "-" or column:
                raise RequestError(
                    f"{name} as {kind} is one document. Use `tts synth`, or --input-format csv."
                )
            yield Row(path, None, {"id": Path(path).stem}, document=kind)
            continue
        text = "".join(decode(blocks(path), name, encoding)).lstrip("\ufeff").rstrip("\x1a")
        lines = [line + "\n" for line in re.split(r"\r*\n|\r", text)]
        kind = kind or _guess(lines, column)
        if kind == "lines":
            if column:
                raise RequestError("--text-column is for CSV, TSV and JSON Lines. Leave it out.")
            if not layout and all("\t" in line for line in lines[:2]):
                notices.inform(
                    "input", f"{name}: each line is spoken whole. For one column of it, give --text-column 1."
                )
            yield from (
                Row(path, at, {"text": line.strip()}) for at, line in enumerate(lines, 1) if line.strip()
            )
        elif kind == "jsonl":
            yield from _rows(path, _objects(lines, name), column)
        else:
            yield from _sheet(path, name, lines, column, Omissions(everything=everything))


def _sheet(path: str, name: str, lines: list[str], column: str | None, omissions: Omissions) -> Iterator[Row]:
    layout = sheets.layout_of(lines, name, column)
    for row in _rows(path, sheets.records(lines, layout), column):
        try:
            text = cells.words(row.cells.pop("text", ""), row.place, omissions, is_html=layout.is_html)
        except RequestError as error:
            text = ""
            row.fault = row.fault or str(error)
        if text:
            row.cells["text"] = text
        yield row
    omissions.report(name)


def _guess(lines: list[str], column: str | None) -> str:
    if re.match(r'\s*\{\s*"[^"]*"\s*:', next((line for line in lines if line.strip()), "")):
        return "jsonl"
    return "csv" if column or sheets.looks_like_one(lines) else "lines"


def _objects(lines: list[str], name: str) -> Iterator[sheets.Record]:
    if next((line for line in lines if line.strip()), "").strip()[:1] == "[":
        raise RequestError(
            f"{name} is a JSON array. Give one object a line: jq -c '.[]' {name} | tts batch - -o DIR"
        )
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:  # numbers stay as written, so that an id keeps its digits
            pairs = json.loads(
                line.strip().lstrip("\ufeff"),
                parse_int=str,
                parse_float=str,
                object_pairs_hook=tuple,
                strict=False,
            )
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            yield number, [], f"This is not JSON ({reason}). Give one whole object a line."
            continue
        if isinstance(pairs, tuple):
            yield number, pairs, None
        else:
            yield number, [], 'Give an object, like {"text": "Hello."}.'


def _rows(path: str, records: Iterator[sheets.Record], column: str | None) -> Iterator[Row]:
    unused: dict[str, None] = {}
    for number, pairs, fault in records:
        row = Row(path, number, fault=fault)
        for heading, value in pairs:
            key = sheets.meaning(heading, column)
            if not key:
                unused[heading.strip()] = None
            elif value is not None and not isinstance(value, str):
                row.fault = row.fault or f"{heading} must be a string or a number."
            elif value and value.strip():
                first = row.cells.setdefault(key, value.strip())
                if first != value.strip():
                    row.fault = row.fault or f"{key} is given twice. Keep one."
        clip = row.cells.get("speaker_file")
        if clip:
            row.cells["speaker_file"] = str(Path(path).parent / Path(clip).expanduser())
        if "speed" in row.cells:
            row.cells["speed"] = row.cells["speed"].replace(",", ".")
        if "seed" in row.cells:  # a column with gaps is often exported as decimals
            row.cells["seed"] = re.sub(r"[.,]0{1,2}$", "", row.cells["seed"])
        yield row
    names = ", ".join(filter(None, unused))
    if names:
        notices.inform(
            "input", f"Columns not used: {names[:200]}. The ones that are: {', '.join(sheets.COLUMNS)}."
        )
