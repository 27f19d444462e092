import io
import posixpath
import re
import shutil
import struct
import subprocess
import zipfile
import zlib
from collections import namedtuple
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import soundfile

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


class ReadAlong:
    """A read-along book, as a reading system finds its way through one."""

    def __init__(self, path):
        self.zip = zipfile.ZipFile(io.BytesIO(Path(path).read_bytes()))
        self.path = self.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        self.package = self.xml(self.path)
        self.items = {item.get("id"): item for item in self.package.iterfind(".//{*}item")}
        self.spine = [self.items[each.get("idref")] for each in self.package.iterfind(".//{*}itemref")]
        self.overlaid = [self.file(item) for item in self.spine if item.get("media-overlay")]
        self.clips = [clip for item in self.spine if item.get("media-overlay") for clip in self._clips(item)]

    def xml(self, path):
        return ElementTree.fromstring(self.zip.read(path))

    def file(self, item):
        return _resolved(self.path, item.get("href"))

    def meta(self, name):
        return [meta.text for meta in self.package.iterfind(f".//{{*}}meta[@property='{name}']")]

    def _clips(self, item):
        overlay = self.file(self.items[item.get("media-overlay")])
        elements = {element.get("id"): element for element in self.xml(self.file(item)).iter()}
        for text, audio in self.xml(overlay).iterfind(".//{*}par"):
            page, _, name = text.get("src").partition("#")
            assert _resolved(overlay, page) == self.file(item)
            times = (seconds_of(audio.get(each)) for each in ("clipBegin", "clipEnd"))
            shown = " ".join("".join(elements[name].itertext()).split())
            yield Clip(shown, _resolved(overlay, audio.get("src")), *times)

    @property
    def texts(self):
        return [clip.text for clip in self.clips]

    def audio(self, path):
        return soundfile.read(io.BytesIO(self.zip.read(path)), dtype="float32")


Clip = namedtuple("Clip", "text file begin end")


def _resolved(document, href):
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), unquote(href)))


def seconds_of(clock):
    hours, minutes, seconds = map(float, clock.split(":"))
    return round(3600 * hours + 60 * minutes + seconds, 3)


def epubcheck(path):
    """Its errors and warnings. Debian's command is a link to the jar, which few systems can run."""
    program = Path(shutil.which("epubcheck")).resolve()
    command = ["java", "-XX:TieredStopAtLevel=1", "-Xss4m", "-jar"] if program.suffix == ".jar" else []
    done = subprocess.run([*command, program, path], capture_output=True, text=True)
    assert "Messages:" in done.stdout, done.stderr
    return re.findall(r"^(?:FATAL|ERROR|WARNING).*", done.stderr, re.M)
