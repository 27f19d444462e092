"""EPUB: the documents of the spine, in order, with chapters from the table of contents."""

import posixpath
import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from html import unescape
from urllib.parse import unquote
from xml.etree import ElementTree

from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.marks import Chapter, Metadata, Piece
from tts_cli.text.readers import html, plain

LARGEST_FILE, LARGEST_TEXT, LARGEST_INDEX = (
    1000 * 10**6,
    100 * 10**6,
    10 * 10**6,
)  # bytes; the last two unpacked


def read(blocks: Iterable[bytes], name: str, metadata: Metadata) -> Iterator[Piece]:
    with tempfile.TemporaryFile() as copy:
        for block in blocks:
            copy.write(block)
            _within(copy.tell(), LARGEST_FILE, name)
        try:
            with zipfile.ZipFile(copy) as book:
                yield from _read(book, name, metadata)
        except (
            zipfile.BadZipFile,
            zlib.error,
            ElementTree.ParseError,
            LookupError,
            EOFError,
            RuntimeError,
        ) as error:
            raise RequestError(f"{name} is not a whole EPUB ({error}). Get a fresh copy.") from error


def _within(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise RequestError(f"{name} is too large: the limit is {limit // 10**6} MB. Split the book.")


def _index(book: zipfile.ZipFile, path: str) -> bytes:
    _within(book.getinfo(path).file_size, LARGEST_INDEX, f"The book's {path}")
    return book.read(path)


def _beside(document: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), unquote(link)))


def _read(book: zipfile.ZipFile, name: str, metadata: Metadata) -> Iterator[Piece]:
    container = ElementTree.fromstring(_index(book, "META-INF/container.xml"))
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(_index(book, path))
    metadata.title, metadata.author, metadata.language = (
        package.findtext(f".//{{*}}{field}", "").strip() or None for field in ("title", "creator", "language")
    )
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    listed = [
        items[ref.get("idref")] for ref in package.iterfind(".//{*}itemref") if ref.get("linear") != "no"
    ]
    spine = [
        _beside(path, item.attrib["href"]) for item in listed if "html" in item.get("media-type", "html")
    ]
    _within(sum(book.getinfo(each).file_size for each in spine), LARGEST_TEXT, f"The text of {name}")
    if "META-INF/encryption.xml" in book.namelist():
        locked = ElementTree.fromstring(_index(book, "META-INF/encryption.xml")).iterfind(
            ".//{*}CipherReference"
        )
        if {unquote(each.get("URI", "")) for each in locked} & set(spine):
            raise RequestError(f"{name} is locked with DRM. Use a copy without it.")
    contents = _contents(book, path, items.values())
    for document in spine:
        if title := contents.get(document, {}).get(""):
            yield Chapter(title)
        with book.open(document) as file:
            text = plain.unix_lines(
                decode(iter(partial(file.read, plain.BLOCK), b""), f"{document} in {name}")
            )
            anchors = {key: title for key, title in contents.get(document, {}).items() if key}
            yield from html.read(text, name, metadata, anchors if contents else None)


def _contents(
    book: zipfile.ZipFile, package: str, items: Iterable[ElementTree.Element]
) -> dict[str, dict[str, str]]:
    """Titles by document, then by element id, which is "" for the document's start."""
    titles: dict[str, dict[str, str]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: "ncx" not in item.get("media-type", "")):
        path, links = _beside(package, item.get("href", "")), []
        if titles or path not in book.NameToInfo:
            continue
        if "ncx" in item.get("media-type", ""):
            points = ElementTree.fromstring(_index(book, path)).iterfind(".//{*}navPoint")
            links = [
                (p.findall("{*}content")[0].get("src", ""), p.findtext("{*}navLabel/{*}text", ""))
                for p in points
            ]
        elif "nav" in item.get("properties", "").split():
            first = _index(book, path).decode(errors="replace").partition("</nav>")[0]
            found = re.findall(r"""<a\s[^<>]*href=["']([^"'<>]*)[^<>]*>(.{0,1000}?)</a>""", first, re.DOTALL)
            links = [(unescape(link), unescape(re.sub("<[^<>]*>", "", label))) for link, label in found]
        for link, label in links:
            document, _, anchor = link.partition("#")
            titles[_beside(path, document)].setdefault(unquote(anchor), " ".join(label.split()))
    return titles
