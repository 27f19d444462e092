"""EPUB: the documents of the spine, in order, with chapters from the table of contents."""

import mmap
import os
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from html import unescape
from urllib.parse import unquote
from xml.etree import ElementTree

import turbohtml
from turbohtml import Element

from engines import notices
from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Chapter, Pronunciation
from tts_cli.text.passes.omissions import Aside, Found, Kind
from tts_cli.text.pictures import LARGEST_COVER, media_type
from tts_cli.text.readers import plain
from tts_cli.text.readers.epub import pls
from tts_cli.text.readers.html import roles
from tts_cli.text.readers.html.reader import read_tree
from tts_cli.text.readers.html.sheets import Sheets
from tts_cli.text.readers.html.tree import parse
from tts_cli.text.readers.spool import DAMAGE, spooled

LARGEST_INDEX = 10 * 10**6  # bytes of the package or the contents, unpacked
LARGEST_SHEET = 10**6  # bytes of a style sheet that is applied
LONGEST_HEADING = 40  # characters
LANDMARKS = {
    **dict.fromkeys(("toc", "loi", "lot"), Kind.CONTENTS),
    **dict.fromkeys(("copyright-page", "imprint", "colophon"), Kind.IMPRINT),
    **dict.fromkeys(("notes", "endnotes", "footnotes", "rearnotes"), Kind.NOTES),
    "index": Kind.INDEX,
}
ENTITY = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|(?P<entity>&(?!#)(?:\w+;)?)", re.S)


def read(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    name = document.name
    with spooled(blocks, FORMATS["epub"], name) as copy:
        try:
            with zipfile.ZipFile(copy) as book:
                document.metadata.epub = _mapped(copy.fileno())
                yield from _read(book, document)
        except (*DAMAGE, ElementTree.ParseError) as error:
            raise RequestError(f"{name} is not a whole EPUB ({error}). Get a fresh copy.") from error


def _mapped(descriptor: int) -> mmap.mmap:
    """On Windows, mapping a file rewinds it, unknown to its buffer."""
    position = os.lseek(descriptor, 0, os.SEEK_CUR)
    mapped = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    os.lseek(descriptor, position, os.SEEK_SET)
    return mapped


def _within(size: int, limit: int | None, name: str) -> None:
    if limit and size > limit:
        raise RequestError(f"{name} is too large: the limit is {limit // 10**6} MB. Split the book.")


def _index(book: zipfile.ZipFile, path: str) -> bytes:
    _within(book.getinfo(path).file_size, LARGEST_INDEX, f"The book's {path}")
    return book.read(path)


def _beside(document: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), unquote(link)))


def _xml(book: zipfile.ZipFile, path: str) -> ElementTree.Element:
    """Books use HTML's entities, such as &nbsp;, and a bare &, though XML has neither."""

    def numeric(match: re.Match[bytes]) -> bytes:
        if not match["entity"]:
            return match[0]
        return b"".join(b"&#%d;" % ord(char) for char in unescape(match[0].decode()))

    data = _index(book, path)
    if b"\0" not in data:  # UTF-16 is left as it is
        data = ENTITY.sub(numeric, data)
    return ElementTree.fromstring(data)


def _read(book: zipfile.ZipFile, whole: Document) -> Iterator[Found]:
    name = whole.name
    metadata = whole.metadata
    path = _xml(book, "META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
    package = _xml(book, path)
    metadata.title, metadata.author, metadata.language = (
        package.findtext(f".//{{*}}{field}", "").strip() or None for field in ("title", "creator", "language")
    )
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    spine = list(_spine(book, path, package, items))
    documents = [document for document, _ in spine]
    unpacked = sum(book.getinfo(each).file_size for each in documents)
    _within(unpacked, FORMATS["html"].limit, f"The text of {name}")
    _check_unlocked(book, documents, name)
    contents = _contents(book, path, items.values())
    has_contents = not contents.keys().isdisjoint(documents)
    metadata.cover = _cover(book, path, package, items)
    landmarks = dict(_landmarks(book, path, package))
    sheets = Sheets(partial(_style_sheet, book))
    lexicons = cache(partial(_lexicon, book, name))
    for document, is_linear in spine:
        titles = contents.get(document, {}) if has_contents else None
        found = _document(book, document, whole, titles, sheets, lexicons)
        kind = landmarks.get(document)
        # A landmark says where something starts, and the book may go on in the same file.
        if kind and (len(titles or ()) > 1 or book.getinfo(document).file_size > unpacked / 2):
            kind = None
        if kind or not is_linear:
            yield Aside(kind or Kind.SUPPLEMENT, found)
        else:
            yield from found


def _cover(
    book: zipfile.ZipFile,
    path: str,
    package: ElementTree.Element,
    items: dict[str | None, ElementTree.Element],
) -> bytes | None:
    """EPUB 3 marks the picture's item, and EPUB 2 names it."""
    named = [meta.get("content") for meta in package.iterfind(".//{*}meta[@name='cover']")]
    for key, item in items.items():
        if "cover-image" not in item.get("properties", "").split() and key not in named:
            continue
        entry = book.NameToInfo.get(_beside(path, item.get("href", "")))
        if entry and entry.file_size <= LARGEST_COVER:
            picture = book.read(entry)
            if media_type(picture):
                return picture
    return None


def _landmarks(book: zipfile.ZipFile, path: str, package: ElementTree.Element) -> Iterator[tuple[str, Kind]]:
    """The documents that EPUB 2's guide, or EPUB 3's landmarks, give as apparatus from their start."""
    links = [(path, each.get("href"), each.get("type")) for each in package.iterfind(".//{*}reference")]
    for item in package.iterfind(".//{*}item"):
        nav = _beside(path, item.get("href", ""))
        if "nav" in item.get("properties", "").split() and nav in book.NameToInfo:
            yield nav, Kind.CONTENTS
            tree = parse(decode([_index(book, nav)], nav), nav)
            links += [(nav, link.attr("href"), link.attr("epub:type")) for link in tree.select("nav a")]
    is_all_links = cache(partial(_is_all_links, book))
    for source, link, types in links:
        for name in (types or "").split():
            file, has_anchor, _ = (link or "").partition("#")
            target = _beside(source, file)
            if name in LANDMARKS and file and (not has_anchor or (name == "toc" and is_all_links(target))):
                yield target, LANDMARKS[name]


def _is_all_links(book: zipfile.ZipFile, path: str) -> bool:
    """But for a heading, as the contents are that a Kindle book has at its end."""
    if path not in book.NameToInfo or book.getinfo(path).file_size > LARGEST_INDEX:
        return False
    page = parse(decode([book.read(path)], path), path)
    for element in page.select("head, a[href]"):
        element.extract()
    return len("".join(page.text.split())) < LONGEST_HEADING


def _spine(
    book: zipfile.ZipFile,
    path: str,
    package: ElementTree.Element,
    items: dict[str | None, ElementTree.Element],
) -> Iterator[tuple[str, bool]]:
    """Each document that may have text, and whether it is in the reading order."""
    for reference in package.iterfind(".//{*}itemref"):
        is_linear = reference.get("linear") != "no"
        if not is_linear and reference.get("idref") not in items:
            continue
        item = items[reference.get("idref")]
        document = _beside(path, item.attrib["href"])
        if re.search("html|xml|oeb1", item.get("media-type", "html")) and (
            is_linear or document in book.NameToInfo
        ):
            yield document, is_linear


def _check_unlocked(book: zipfile.ZipFile, documents: list[str], name: str) -> None:
    if "META-INF/encryption.xml" in book.NameToInfo:
        locked = _xml(book, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if {unquote(each.get("URI", "")) for each in locked} & set(documents):
            raise RequestError(f"{name} is locked with DRM. Use a copy without it.")


def _document(
    book: zipfile.ZipFile,
    path: str,
    whole: Document,
    titles: dict[str, str] | None,
    sheets: Sheets,
    lexicons: Callable[[tuple[str, ...]], pls.Lexicon],
) -> Iterator[Found]:
    name = f"{path} in {whole.name}"
    if titles and titles.get(""):
        yield Chapter(titles[""])
    anchors = None if titles is None else {key: title for key, title in titles.items() if key}
    with book.open(path) as file:
        blocks = iter(partial(file.read, plain.BLOCK), b"")
        text = plain.unix_lines(decode(blocks, name), whole.places.watcher(name))
        page = parse(text, name)
    lexicon = lexicons(tuple(dict.fromkeys(_beside(path, link) for link in pls.links(page))))
    found = read_tree(page, whole.metadata, chapters=anchors, hidden=sheets.hidden(page, path))
    yield from lexicon.applied(found, name)


def _lexicon(book: zipfile.ZipFile, name: str, paths: tuple[str, ...]) -> pls.Lexicon:
    """Where two have the same entry, the first one's stands."""
    entries: dict[str, Pronunciation] = {}
    for path in paths:
        if path in book.NameToInfo:
            entries = pls.read("".join(decode([_index(book, path)], path)), f"{path} in {name}") | entries
        else:
            notices.warn("input", f"{name} lacks its lexicon {path!r}, so those words are said as written.")
    return pls.Lexicon(entries)


def _style_sheet(book: zipfile.ZipFile, path: str) -> str:
    entry = book.NameToInfo.get(path)
    if entry is None or entry.file_size > LARGEST_SHEET:
        return ""
    return book.read(entry).decode("utf-8-sig", "replace")


def _contents(
    book: zipfile.ZipFile, package: str, items: Iterable[ElementTree.Element]
) -> dict[str, dict[str, str]]:
    """Titles by document, then by element id, which is "" for the document's start."""
    titles: dict[str, dict[str, str]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: "ncx" not in item.get("media-type", "")):
        path = _beside(package, item.get("href", ""))
        is_ncx = "ncx" in item.get("media-type", "")
        if (
            titles
            or path not in book.NameToInfo
            or not (is_ncx or "nav" in item.get("properties", "").split())
        ):
            continue
        tree = parse(decode([_index(book, path)], path), path)  # which forgives more than XML
        for link, label in _ncx_links(tree) if is_ncx else _nav_links(tree):
            document, _, anchor = link.partition("#")
            target = _beside(path, document) if document else path
            titles[target].setdefault(unquote(anchor), " ".join(label.split()))
    return titles


def _ncx_links(tree: turbohtml.Document) -> Iterator[tuple[str, str]]:
    """Each point has its label, and then its content. The list of pages has the same in other parents."""
    labels: dict[Element, str] = {}
    for element in tree.select("*"):
        point = element.parent
        tag = element.tag.rpartition(":")[2]
        if not isinstance(point, Element) or not point.tag.endswith("navpoint"):
            continue
        if tag == "navlabel":
            labels.setdefault(point, element.text)
        elif tag == "content":
            yield element.attr("src") or "", labels.get(point, "")


def _nav_links(tree: turbohtml.Document) -> Iterator[tuple[str, str]]:
    """The same file may also list landmarks and pages, in any order."""
    navs = tree.select("nav")
    named = [nav for nav in navs if "toc" in roles.roles_of(nav)]
    untyped = [nav for nav in navs if not nav.attr("epub:type")]
    for nav in (named or untyped)[:1]:
        yield from ((link.attr("href") or "", link.text) for link in nav.select("a[href]"))
