"""What was filled in on a form. It lies over the page, and is no part of the page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from tts_cli.text.readers.pdf.lines import Page, TextLine, TextRun
from tts_cli.text.readers.pdf.order import MOST_LINES
from tts_cli.text.readers.plain import INVISIBLE

MOST_FIELDS = 2000  # annotations that are looked at on a page
TICK = "(X)"  # a box that is ticked, in any language
PASSWORD = 1 << 13  # a field's flag
UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
LISTS = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


class Field(NamedTuple):
    value: str
    left: float
    right: float
    top: float  # downwards, as a line's y
    bottom: float


def fields(page: pypdfium2.PdfPage) -> list[Field]:
    """Those with a value, and the text that was typed straight onto the page."""
    found = []
    for at in range(min(pdfium.FPDFPage_GetAnnotCount(page), MOST_FIELDS)):
        annotation = pdfium.FPDFPage_GetAnnot(page, at)
        value = " ".join(INVISIBLE.sub("", _value(annotation, page.pdf.formenv)).split())
        box = pdfium.FS_RECTF()
        if value and pdfium.FPDFAnnot_GetRect(annotation, box):
            top, bottom = sorted((-box.top, -box.bottom))
            found.append(Field(value, min(box.left, box.right), max(box.left, box.right), top, bottom))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _value(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if pdfium.FPDFAnnot_GetFlags(annotation) & UNSEEN:
        return ""
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:
        return _loose_value(annotation)
    if kind in BOXES:
        return TICK if pdfium.FPDFAnnot_IsChecked(form, annotation) else ""
    if kind in LISTS:
        return ", ".join(_chosen(annotation, form)) or _string(
            pdfium.FPDFAnnot_GetFormFieldValue, form, annotation
        )
    if (
        kind != pdfium.FPDF_FORMFIELD_TEXTFIELD
        or pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD
    ):
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _loose_value(annotation: Any) -> str:
    """Of a field that the file's list of them lacks, as after pages were merged."""
    state = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"AS")
    if state:
        return "" if state == "Off" else TICK
    flags = ctypes.c_float()
    pdfium.FPDFAnnot_GetNumberValue(annotation, b"Ff", flags)
    return "" if int(flags.value) & PASSWORD else _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")


def _chosen(annotation: Any, form: Any) -> Iterator[str]:
    """As they are shown, which may not be as they are stored."""
    for at in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation)):
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, at):
            yield _string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, at)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    text = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, text, size)
    return bytes(text).decode("utf-16-le", "ignore").rstrip("\0")


def filled(
    page: Page, lines: list[TextLine], values: list[Field], number: int, size: float
) -> list[TextLine]:
    """The page's `lines`, in reading order, with each value in the line beside it or else after the one above."""
    lines = list(lines)
    for field in sorted(values, key=lambda field: field.top):
        if page.is_mirrored:
            field = field._replace(left=-field.right, right=-field.left)
        run = TextRun(field.value, field.left, field.right, min(field.bottom, field.top + 1.5 * size), size)
        if len(lines) > MOST_LINES:
            lines.append(TextLine([run], number))
            continue
        beside = [at for at, line in enumerate(lines) if _is_beside(line, field)]
        if beside:
            at = min(beside, key=lambda at: _distance(lines[at], field))
            lines[at] = _with_value(lines[at], run)
            continue
        above = [at for at, line in enumerate(lines) if line.y < run.y]
        nearest = min(above, key=lambda at: run.y - lines[at].y + _distance(lines[at], field), default=-1)
        lines.insert(nearest + 1, TextLine([run], number))
    return lines


def _is_beside(line: TextLine, field: Field) -> bool:
    return line.turn == 0 and field.top < line.y - line.size / 3 < min(
        field.bottom, field.top + 3 * line.size
    )


def _distance(line: TextLine, field: Field) -> float:
    return max(0, line.left - field.right, field.left - line.right)


def _with_value(line: TextLine, value: TextRun) -> TextLine:
    """A value that the page has drawn too is not said twice."""
    if any(value.text in span.text and value.left <= span.left + 2 < value.right for span in line.spans):
        return line
    value = value._replace(y=line.y, size=line.size)
    for at, span in enumerate(line.spans):
        if span.left < value.left < span.right and "___" in span.text:
            start, _, rest = span.text.partition("___")
            span = span._replace(text=f"{start} {value.text} {rest.lstrip('_')}".strip())
            return replace(line, spans=[*line.spans[:at], span, *line.spans[at + 1 :]])
    return replace(line, spans=sorted([*line.spans, value], key=lambda span: span.left))
