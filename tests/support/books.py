import struct
import zipfile
import zlib
from urllib.parse import quote

XHTML = "application/xhtml+xml"


def png(side=2):
    """A grey square."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress((b"\0" + b"\x80" * side) * side))
    return b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b"")


def write_epub(
    path, chapters, language="en", *, ncx=None, nav=None, not_linear=(), guide="", cover=None, sheets=None
):
    """`chapters` are HTML bodies. They are stored in the reverse of their reading order.

    `ncx` and `nav` are the bodies of the two kinds of contents, which link to "c%200.xhtml" and so on.
    `not_linear` holds the indexes of chapters that are outside the reading order. `guide` is the body of that
    element, and `cover` a picture. `sheets` are style sheets by name, of which each chapter links the first.
    """
    names = [f"c {at}.xhtml" for at in range(len(chapters))]
    items = [f'<item id="i{at}" href="{quote(name)}" media-type="{XHTML}"/>' for at, name in enumerate(names)]
    spine = "".join(
        f'<itemref idref="i{at}" linear="{"no" if at in not_linear else "yes"}"/>' for at in range(len(names))
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        book.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="text/book.opf"/></rootfiles></container>',
        )
        if ncx:
            items.append('<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>')
            book.writestr("text/toc.ncx", f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/">{ncx}</ncx>')
        if cover:
            items.append(
                '<item id="art" href="a%20cover.png" properties="cover-image" media-type="image/png"/>'
            )
            book.writestr("text/a cover.png", cover)
        if nav:
            items.append(f'<item id="nav" href="nav.xhtml" properties="nav" media-type="{XHTML}"/>')
            book.writestr("text/nav.xhtml", f"<html><body>{nav}</body></html>")
        book.writestr(
            "text/book.opf",
            '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<dc:title>A Book</dc:title><dc:creator>A Writer</dc:creator><dc:language>{language}</dc:language>"
            f"</metadata><manifest>{''.join(items)}</manifest><spine>{spine}</spine>"
            f"<guide>{guide}</guide></package>",
        )
        for name, css in (sheets or {}).items():
            book.writestr(f"text/{name}", css)
        head = "<title>x</title>" + (
            f'<link rel="stylesheet" href="{next(iter(sheets))}"/>' if sheets else ""
        )
        for name, body in reversed(list(zip(names, chapters, strict=True))):
            book.writestr(f"text/{name}", f"<html><head>{head}</head><body>{body}</body></html>")
