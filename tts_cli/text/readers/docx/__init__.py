"""DOCX: the body in order, with its notes, headers and footers set aside."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO
from xml.etree.ElementTree import Element
from xml.parsers import expat

from engines import notices
from engines.errors import RequestError
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.passes.omissions import Aside, Found, Kind, text_of
from tts_cli.text.readers import properties
from tts_cli.text.readers.docx.body import LONGEST_TITLE, Sources, Story
from tts_cli.text.readers.docx.numbering import Numbering
from tts_cli.text.readers.docx.package import Package
from tts_cli.text.readers.docx.styles import Styles
from tts_cli.text.readers.spool import DAMAGE, spooled

OPENING = 30  # paragraphs, among which the title may stand
OTHER_FORMATS = {  # that are saved under this one's extension
    b"\xd0\xcf\x11\xe0": "locked with a password, or is an old .doc. Save a copy as DOCX, with no password",
    b"{\\rtf": "an RTF document. Save it as DOCX",
}


def read(blocks: Iterable[bytes], document: Document) -> Iterator[Found]:
    with spooled(blocks, FORMATS["docx"], document.name) as file:
        _check_opening(file, document.name)
        try:
            with zipfile.ZipFile(file) as archive:
                yield from _read(Package(archive, document.name), document)
        except (*DAMAGE, expat.ExpatError) as error:
            raise RequestError(f"{document.name} is not a whole DOCX ({error}). Get a fresh copy.") from error


def _check_opening(file: IO[bytes], name: str) -> None:
    opening = file.read(8)
    for signature, what in OTHER_FORMATS.items():
        if opening.startswith(signature):
            raise RequestError(f"{name} is {what}.")


def _read(package: Package, document: Document) -> Iterator[Found]:
    top = package.related("")
    path = top.get("officeDocument", ["word/document.xml"])[0]
    body = package.part(path).find("body")
    if body is None:
        raise RequestError(f"{document.name} is not a Word document. Save it as DOCX, or as plain text.")
    if next(body.iter("altChunk"), None) is not None or next(body.iter("subDoc"), None) is not None:
        notices.warn(
            "unspoken",
            f"{document.name} includes other documents, which are not read. Paste their text into it.",
        )
    related = package.related(path)
    sources = _sources(package, related)
    core = package.part(top.get("core-properties", ["docProps/core.xml"])[0])
    document.metadata.title = properties.title(core.findtext("title", "")) or _typed_title(body, sources)
    document.metadata.author = properties.author(core.findtext("creator", ""))
    has_headings = any(sources.styles.is_chapter(paragraph) for paragraph in body.iter("p"))
    yield from Story(sources, is_body=True, has_headings=has_headings).read(body)
    for margin in dict.fromkeys(related.get("header", []) + related.get("footer", [])):
        yield Aside(Kind.RUNNING_HEAD, list(Story(sources).read(package.part(margin))))


def _typed_title(body: Element, sources: Sources) -> str | None:
    """Few writers fill in the properties, but many open with a paragraph in the style for titles."""
    for paragraph in islice(body.iter("p"), OPENING):
        if sources.styles.name(paragraph) == "title":
            unnumbered = replace(sources, numbering=Numbering(Element(""), sources.styles))
            title = properties.title(text_of(Story(unnumbered).read([paragraph]))[:LONGEST_TITLE])
            if title:
                return title
    return None


def _sources(package: Package, related: dict[str, list[str]]) -> Sources:
    def part(key: str) -> Element:
        return package.part(related[key][0]) if key in related else Element("")

    styles = Styles(part("styles"))
    notes = {
        (f"{kind}Reference", note.get("id")): note
        for kind in ("footnote", "endnote")
        for note in part(f"{kind}s")
    }
    return Sources(styles, Numbering(part("numbering"), styles), notes, lambda key: part(f"#{key}"))
