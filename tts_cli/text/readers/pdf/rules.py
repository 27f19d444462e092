"""A line that is drawn between two paragraphs, to end a scene."""

from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from tts_cli.text.readers.pdf.lines import TextLine
from tts_cli.text.readers.pdf.paragraphs import is_finished

MOST_PATHS = 2  # on a page; more are a table or a figure
THICKEST, SHORTEST = 4, 20  # points


class Rule(NamedTuple):
    """Measured as an upright line of text is."""

    left: float
    right: float
    y: float


def find_rules(page: pypdfium2.PdfPage) -> list[Rule]:
    objects = (pdfium.FPDFPage_GetObject(page, at) for at in range(pdfium.FPDFPage_CountObjects(page)))
    paths = [each for each in objects if pdfium.FPDFPageObj_GetType(each) == pdfium.FPDF_PAGEOBJ_PATH]
    if len(paths) > MOST_PATHS:
        return []
    boxes = (pypdfium2.PdfObject(path, page=page).get_bounds() for path in paths)
    return [
        Rule(left, right, -top)
        for left, bottom, right, top in boxes
        if top - bottom <= THICKEST and right - left >= SHORTEST
    ]


def are_parted(last: TextLine, line: TextLine, rules: list[Rule]) -> bool:
    """By one of their page's `rules`. One that is close under a line underlines it."""
    if last.page != line.page or line.turn or last.has_cells or line.has_cells or not is_finished(last):
        return False
    between = (rule for rule in rules if last.y + last.size / 2 < rule.y < line.y - line.size)
    return line.left < last.right and any(rule.right > line.left for rule in between)
