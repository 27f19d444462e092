"""All that is taken from a PDF file, through PDFium, within limits."""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import IO, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from engines.errors import RequestError
from tts_cli.text.readers.pdf import forms
from tts_cli.text.readers.pdf.characters import read_page
from tts_cli.text.readers.pdf.lines import Page
from tts_cli.text.readers.pdf.outline import Bookmark, entries
from tts_cli.text.readers.pdf.rules import Rule, find_rules

MOST_PAGES = 20_000
MOST_CHARACTERS = 30_000_000
MOST_ON_A_PAGE = 500_000  # characters
MOST_SPANS = 2_000_000  # a line of prose is one, and so is a cell
FEW_CHARACTERS = 200  # on a page with a picture, which may be all that it has to say
LONGEST_STAMP = 1000  # characters in type on a scanned page
DPI = 300  # at which a scan is recognised
LONGEST_SIDE = 4200  # pixels
PDFIUM = threading.Lock()  # it serves one thread at a time, even for different files


@dataclass
class Contents:
    title: str
    author: str
    language: str
    outline: list[Bookmark]
    is_cut_short: bool
    pages: list[Page] = field(default_factory=list)
    pictures: set[int] = field(default_factory=set)  # pages that show something, but have little or no text
    covered: set[int] = field(default_factory=set)  # pages of which images fill over half, under little text
    fields: dict[int, list[forms.Field]] = field(default_factory=dict)  # by page
    rules: list[list[Rule]] = field(default_factory=list)  # of each page


class Bitmap(NamedTuple):
    greys: bytes  # one a pixel, row by row
    width: int
    height: int
    scale: float  # pixels to a point


def load(file: IO[bytes], name: str) -> Contents:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
    is_cut_short = b"%%EOF" not in file.read()
    with PDFIUM, closing(_open(file, name)) as pdf:
        _within(len(pdf), MOST_PAGES, "pages", name)
        title, author = (_property(pdf, key) for key in ("Title", "Author"))
        contents = Contents(title, author, _language(pdf), entries(pdf, name), is_cut_short)
        if pdf.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
            pdf.init_forms()
        _add_pages(pdf, contents, name)
    return contents


@contextmanager
def renderer(file: IO[bytes], name: str) -> Iterator[Callable[[int, int], Bitmap]]:
    """A function from a page's number, and the degrees to turn it clockwise, to its picture."""

    def render(number: int, degrees: int) -> Bitmap:
        with PDFIUM, _text_page(pdf, number, name) as text_page:
            page = text_page.page
            scale = min(DPI / 72, LONGEST_SIDE / max(*page.get_size(), 1))
            with closing(page.render(scale, degrees, grayscale=True)) as image:
                pixels = bytes(image.buffer)
                rows = (pixels[at : at + image.width] for at in range(0, len(pixels), image.stride))
                return Bitmap(b"".join(rows), image.width, image.height, scale)

    with PDFIUM:
        pdf = _open(file, name)
    try:
        yield render
    finally:
        with PDFIUM:
            pdf.close()


def _add_pages(pdf: pypdfium2.PdfDocument, contents: Contents, name: str) -> None:
    """Counting is much quicker than reading, so a file that looks set to pass the limit is counted first."""
    characters = 0
    spans = 0
    is_counted = False
    for number in range(len(pdf)):
        with _text_page(pdf, number, name) as text_page:
            characters += text_page.count_chars()
            _add_page(text_page, number, contents)
        characters += sum(len(each.value) for each in contents.fields[number])
        _within(characters, MOST_CHARACTERS, "characters", name)
        spans += sum(len(line.spans) for line in contents.pages[-1].lines) + len(contents.fields[number])
        _within(spans, MOST_SPANS, "lines and cells", name)
        if not is_counted and characters * len(pdf) > MOST_CHARACTERS * (number + 1):
            _count(pdf, name)
            is_counted = True


def _count(pdf: pypdfium2.PdfDocument, name: str) -> None:
    characters = 0
    for number in range(len(pdf)):
        with _text_page(pdf, number, name) as text_page:
            characters += text_page.count_chars()
        _within(characters, MOST_CHARACTERS, "characters", name)


@contextmanager
def _text_page(pdf: pypdfium2.PdfDocument, number: int, name: str) -> Iterator[pypdfium2.PdfTextPage]:
    place = f"Page {number + 1} of {name}"
    try:
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text_page:
            _within(text_page.count_chars(), MOST_ON_A_PAGE, "characters", place)
            yield text_page
    except pypdfium2.PdfiumError as error:
        raise RequestError(f"{place} is damaged. Get a fresh copy.") from error


def _open(file: IO[bytes], name: str) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(getattr(file, "file", file))  # Windows wraps a temporary file
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise RequestError(
                f"{name} is locked with a password. Save a copy without it: "
                "qpdf --decrypt --password=PASSWORD FILE open.pdf"
            ) from error
        if error.err_code == pdfium.FPDF_ERR_SECURITY:
            raise RequestError(f"{name} is locked with DRM. Use a copy without it.") from error
        raise RequestError(f"{name} is damaged, or is not a PDF. Get a fresh copy.") from error


def _within(count: int, limit: int, unit: str, name: str) -> None:
    if count > limit:
        raise RequestError(f"{name} has over {limit:,} {unit}, the limit for PDF. Split it.")


def _add_page(text_page: pypdfium2.PdfTextPage, number: int, contents: Contents) -> None:
    page = read_page(text_page, number)
    contents.pages.append(page)
    is_unreadable = not page.lines and bool(text_page.get_text_range().strip())
    if is_unreadable or (text_page.count_chars() < FEW_CHARACTERS and _has_picture(text_page.page)):
        contents.pictures.add(number)
    if text_page.count_chars() < LONGEST_STAMP and _is_covered(text_page.page):
        contents.covered.add(number)
    contents.fields[number] = forms.fields(text_page.page)
    contents.rules.append(find_rules(text_page.page))


def _is_covered(page: pypdfium2.PdfPage) -> bool:
    """A scan may be stored in strips, or inside a group."""
    area = 0.0
    for each in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM], max_depth=1):
        is_image = each.type == pdfium.FPDF_PAGEOBJ_IMAGE
        if is_image or any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], form=each)):
            left, bottom, right, top = each.get_bounds()
            area += (right - left) * (top - bottom)
    width, height = page.get_size()
    return bool(area > width * height / 2) and not _is_recognised(page)


def _is_recognised(page: pypdfium2.PdfPage) -> bool:
    """Whether a scanner has laid its text over the picture, unseen."""
    modes = map(pdfium.FPDFTextObj_GetTextRenderMode, page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]))
    return pdfium.FPDF_TEXTRENDERMODE_INVISIBLE in modes


def _has_picture(page: pypdfium2.PdfPage) -> bool:
    """Letters may be drawn as paths too. A few paths are only a rule or a background."""
    paths = 0
    for each in page.get_objects():
        if each.type == pdfium.FPDF_PAGEOBJ_PATH:
            paths += pdfium.FPDFPath_CountSegments(each)
        if each.type == pdfium.FPDF_PAGEOBJ_IMAGE or paths > 100:
            return True
    return False


def _property(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _language(pdf: pypdfium2.PdfDocument) -> str:
    tag = (ctypes.c_ushort * 64)()  # UTF-16, and left as it is if the tag is longer
    pdfium.FPDFCatalog_GetLanguage(pdf, tag, ctypes.sizeof(tag))
    return bytes(tag).decode("utf-16-le", "ignore").strip("\0 ")
