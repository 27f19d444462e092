"""A table's row with commas between its cells, so that 300 and 42 are not heard as one number."""

import re
from itertools import pairwise

from tts_cli.text.readers.pdf.lines import THOUSANDS, TextLine, TextRun, are_figures

LABEL = re.compile(r"\W{1,2}|\(?\w{1,3}[.)]|\[\w{1,8}\]")  # of a list's item
SECTION = re.compile(r"(?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,2})*")


def text_of(line: TextLine) -> str:
    if len(line.spans) == 1:
        return line.text
    is_row = line.has_cells and not _is_item(line)
    parts = [line.spans[0].text]
    for before, after in pairwise(line.spans):
        are_two = are_figures(before, after) and (line.has_cells or not THOUSANDS.match(after.text))
        is_apart = are_two or (is_row and _are_cells(before, after))
        parts += ", " if is_apart else " ", after.text
    return "".join(parts)


def _is_item(line: TextLine) -> bool:
    """A heading or a list's item, with a tab after its number."""
    label = line.spans[0].text
    return len(line.spans) == 2 and bool(LABEL.fullmatch(label) or SECTION.fullmatch(label))


def _are_cells(before: TextRun, after: TextRun) -> bool:
    """A sign that stands apart, as a currency's may, goes with its number."""
    if after.left - before.right < (before.right - before.left) / len(before.text):  # stretched type
        return False
    has_word = any(map(str.isalnum, before.text)) and after.text not in ("%", "€")
    return has_word and before.text[-1] not in ".,:;!?=" and after.text[0] not in ".,:;=+×"
