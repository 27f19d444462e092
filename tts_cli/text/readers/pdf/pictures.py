"""The pages whose text the file does not hold: each is recognised, or named in a warning."""

from itertools import groupby
from typing import IO

from engines import notices
from engines.errors import RequestError
from tts_cli.text.passes.omissions import has_words
from tts_cli.text.readers.pdf.file import Contents
from tts_cli.text.readers.pdf.lines import TextLine
from tts_cli.text.readers.pdf.tesseract import TESSERACT

OCR = "ocrmypdf --force-ocr FILE read.pdf"
STAMP = 100  # characters that a scan may have in type, besides its running heads
MOST_RANGES = 12  # of pages, in a message


def recognise(file: IO[bytes], contents: Contents, pages: list[list[TextLine]], name: str) -> bool:
    """Put what Tesseract reads into `contents`, and tell whether there was any. `pages` are without margins."""
    numbers = sorted({*_empty(contents, pages), *_stamped(contents, pages)})
    if not numbers or not TESSERACT.find():
        return False
    from tts_cli.text.readers.pdf import scans

    notices.inform(
        "input", f"{name}: {_have(numbers)} little or no text, so Tesseract reads what is pictured."
    )
    found = scans.recognise(file, numbers, contents.language, name)
    for number, page in found.items():
        if _size(page.lines) > _size(contents.pages[number].lines) + _size(pages[number]):
            contents.pages[number] = page
    contents.pictures |= set(_empty(contents, pages))
    contents.covered.clear()
    return bool(found)


def check(contents: Contents, pages: list[list[TextLine]], name: str) -> None:
    empty = _empty(contents, pages)
    remedy = f"If it is a scan, install Tesseract: {TESSERACT.install_command}"
    if empty and TESSERACT.find():
        remedy = "Tesseract found none either. If there is some, scan it again more sharply."
    if empty and not any(has_words(line.text) for lines in pages for line in lines):
        raise RequestError(f"{name} has no text that can be read. {remedy}")
    if empty:
        notices.warn("unspoken", f"{name}: {_have(empty)} no text that can be read. {remedy}")
    stamped = sorted(set(_stamped(contents, pages)) - set(empty))
    if stamped:
        notices.warn("unspoken", f"{name}: {_have(stamped)} a large picture, which is not read. {remedy}")
    garbled = sorted({at for at, page in enumerate(contents.pages) if page.has_garbled_text} - set(empty))
    if garbled:
        notices.warn(
            "unspoken", f"{name}: {_have(garbled)} text in a font that cannot be read. To get it, run: {OCR}"
        )


def _size(lines: list[TextLine]) -> int:
    return sum(len(line.text) for line in lines)


def _empty(contents: Contents, pages: list[list[TextLine]]) -> list[int]:
    pictured = sorted(contents.pictures | contents.covered)
    return [page for page in pictured if not any(has_words(line.text) for line in pages[page])]


def _stamped(contents: Contents, pages: list[list[TextLine]]) -> list[int]:
    return [page for page in contents.covered if _size(pages[page]) < STAMP]


def _have(pages: list[int]) -> str:
    return f"page {pages[0] + 1} has" if len(pages) == 1 else f"pages {_ranges(pages)} have"


def _ranges(pages: list[int]) -> str:
    """Such as "2-4, 9", counted from 1."""
    runs = [
        [page + 1 for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])
    ]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MOST_RANGES])
    more = sum(map(len, runs[MOST_RANGES:]))
    return f"{shown} and {more:,} more" if more else shown
