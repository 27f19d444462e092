"""PDFs in which a test chooses each line's place, and the order of drawing."""

from dataclasses import dataclass
from io import BytesIO

import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792


@dataclass(frozen=True)
class Text:
    text: str
    x: float = 72
    y: float = 100  # from the top
    size: float = 10
    width: float | None = None  # to which it is stretched
    raised: str = ""  # after it
    angle: int = 0
    font: str = "Times-Roman"


@dataclass(frozen=True)
class Bookmark:
    title: str
    level: int = 0
    y: float | None = None


@dataclass(frozen=True)
class Garbled:
    codes: bytes  # drawn as they are


class Picture:
    pass


@dataclass(frozen=True)
class Scan:
    """A picture of a page that has these texts, a little askew."""

    texts: list[Text]
    angle: float = 0.6


@dataclass(frozen=True)
class Field:
    kind: str  # the method of ReportLab's form that draws it
    x: float
    y: float  # of its text, from the top
    options: dict


def column(lines, x=72, y=100, width=468, size=10):
    """Justified, but for a line that ends with ¶."""
    return [
        Text(line.rstrip("¶"), x, y + at * 1.2 * size, size, None if line.endswith("¶") else width)
        for at, line in enumerate(lines)
    ]


def write_pdf(path, pages, title=None, author=None, turned=False, **options):
    """A page is a list of texts, fields, bookmarks and pictures. If `turned`, it is stored on its side."""
    canvas = Canvas(str(path), pagesize=(HEIGHT, WIDTH) if turned else (WIDTH, HEIGHT), **options)
    if title:
        canvas.setTitle(title)
        canvas.setAuthor(author)
    for number, page in enumerate(pages):
        if turned:
            canvas.transform(0, 1, -1, 0, HEIGHT, 0)
        for at, item in enumerate(page):
            if isinstance(item, Text):
                _draw(canvas, item)
            elif isinstance(item, Bookmark):
                place = {} if item.y is None else {"fit": "XYZ", "left": 0, "top": HEIGHT - item.y}
                canvas.bookmarkPage(f"{number}.{at}", **place)
                canvas.addOutlineEntry(item.title, f"{number}.{at}", item.level)
            elif isinstance(item, Field):
                size = {"size": 12} if item.kind == "checkbox" else {"width": 100, "height": 16}
                getattr(canvas.acroForm, item.kind)(x=item.x, y=HEIGHT - item.y - 3, **size, **item.options)
            elif isinstance(item, Scan):
                canvas.drawImage(ImageReader(_scanned(item)), 0, 0, WIDTH, HEIGHT)
            elif isinstance(item, Garbled):
                canvas.addLiteral(f"BT /F1 10 Tf 72 300 Td <{item.codes.hex()}> Tj ET")
            else:
                canvas.addLiteral("q 400 0 0 600 72 72 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q")
        canvas.showPage()
    canvas.save()


def _scanned(scan):
    from PIL.Image import Resampling

    typed = BytesIO()
    canvas = Canvas(typed, pagesize=(WIDTH, HEIGHT))
    for text in scan.texts:
        _draw(canvas, text)
    canvas.showPage()
    canvas.save()
    image = pypdfium2.PdfDocument(typed.getvalue())[0].render(200 / 72, grayscale=True).to_pil()
    return image.rotate(scan.angle, Resampling.BICUBIC, fillcolor=255)


def _draw(canvas, item):
    canvas.saveState()
    canvas.translate(item.x, HEIGHT - item.y)
    canvas.rotate(item.angle)
    text = canvas.beginText()
    text.setFont(item.font, item.size)
    if item.width:
        text.setHorizScale(100 * item.width / canvas.stringWidth(item.text, item.font, item.size))
    text.textOut(item.text)
    if item.raised:
        text.setFont("Times-Roman", 0.7 * item.size)
        text.setRise(0.35 * item.size)
        text.textOut(item.raised)
    canvas.drawText(text)
    canvas.restoreState()
