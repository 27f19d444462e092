"""The pages that are pictures of text, recognised in the language and the way up that suit them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import IO

from engines import languages, notices
from engines.errors import RequestError
from tts_cli.text.detection import detect
from tts_cli.text.readers.pdf import direction, tesseract
from tts_cli.text.readers.pdf.file import Bitmap, renderer
from tts_cli.text.readers.pdf.lines import Page, TextLine, page_of, spans
from tts_cli.text.readers.pdf.tesseract import Recognition

MOST_SCANS = 2000  # pages
MOST_WORKERS = 8
SURE = 75  # Tesseract's confidence, under which another language or another way up is tried
LEGIBLE = 55  # under this, it has made words of a photograph or of another script
SAME_SIZE = 0.2  # a line's size is measured only roughly, so one within this share of the usual is the usual


def recognise(file: IO[bytes], numbers: list[int], language: str, name: str) -> dict[int, Page]:
    """Those of the pages that have legible text. `language` is what the file declares, if anything."""
    if len(numbers) > MOST_SCANS:
        raise RequestError(f"{name} has over {MOST_SCANS:,} scanned pages, the limit for PDF. Split it.")
    with renderer(file, name) as render:
        scanner = _Scanner(render, languages.family(language.lower()), name)
        pool = ThreadPoolExecutor(min(MOST_WORKERS, os.cpu_count() or 1))
        try:
            found = dict(zip(numbers, pool.map(scanner.read, numbers), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
    scanner.report_missing()
    legible = {number: page for number, page in found.items() if page[0].confidence >= LEGIBLE}
    sizes = [word.size for recognition, _ in legible.values() for row in recognition.rows for word in row]
    usual = round(median(sizes), 1) if sizes else 0
    return {number: _page(*page, number, usual) for number, page in legible.items()}


class _Scanner:
    """Each page is judged by itself, so that the result does not depend on which thread came first."""

    def __init__(self, render: Callable[[int, int], Bitmap], declared: str, name: str) -> None:
        self._render = render
        self._name = name
        self._installed = tesseract.installed_languages()
        self._missing: set[str] = set()
        if not self._installed:
            raise RequestError(
                f"Tesseract has no language to read {name} in. Install one: {tesseract.install_command('en')}"
            )
        self._language = declared if declared in self._installed else self._installed[0]

    def read(self, number: int) -> tuple[Recognition, tuple[float, float]]:
        """With the page's width and height."""
        place = f"page {number + 1} of {self._name}"
        language = self._language
        bitmap = self._render(number, 0)
        best = tesseract.recognise(bitmap, language, place)
        if best.rows and (best.confidence < SURE or _is_on_its_side(best)):
            degrees, script = tesseract.orientation(bitmap, place)
            other = self._for_script(script)
            if degrees or other != language:
                turned = self._render(number, degrees)
                second = tesseract.recognise(turned, other, place)
                if second.confidence > best.confidence or _is_on_its_side(best):
                    best, bitmap, language = second, turned, other
        detected = detect(best.text) if best.confidence >= LEGIBLE else None
        if detected and detected != language and self._has(detected):
            best = tesseract.recognise(bitmap, detected, place)
        return best, (bitmap.width / bitmap.scale, bitmap.height / bitmap.scale)

    def _for_script(self, script: str | None) -> str:
        if script is None or languages.written_in(self._language, script):
            return self._language
        likely = languages.guesses(script)
        installed = [language for language in likely if language in self._installed]
        if not installed and likely:
            self._has(likely[0])
        return installed[0] if installed else self._language

    def _has(self, language: str) -> bool:
        if language not in self._installed and language in tesseract.CODES:
            self._missing.add(language)
        return language in self._installed

    def report_missing(self) -> None:
        for language in sorted(self._missing):
            notices.warn(
                "input",
                f"{self._name} seems to have a scan in {languages.name_of(language)}, which Tesseract lacks, "
                f"so words will be wrong or missing. Install it: {tesseract.install_command(language)}",
            )


def _is_on_its_side(recognition: Recognition) -> bool:
    """Tesseract reads such a page, but gives each word of a line the same place across it."""
    rows = [row for row in recognition.rows if len(row) > 2]
    return 2 * sum(abs(row[-1].left - row[0].left) < row[0].size for row in rows) > len(rows)


def _page(recognition: Recognition, size: tuple[float, float], number: int, usual: float) -> Page:
    lines = []
    for row in recognition.rows:
        own = usual if abs(row[0].size - usual) < SAME_SIZE * usual else round(row[0].size)
        lines.append(TextLine(spans([word._replace(size=own) for word in row]), number))
    width, height = size
    return direction.oriented(page_of(lines, (0, -height, width, 0)))
