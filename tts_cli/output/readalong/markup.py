"""A book's XML, read as forgivingly as its text was, and written as EPUB 3 wants it."""

import re
from html.entities import html5
from typing import Any, TypeAlias

import turbohtml
from lxml import etree

from tts_cli.text.decode import decode
from tts_cli.text.readers.html import tree

Element: TypeAlias = Any  # lxml has no types
XHTML = "http://www.w3.org/1999/xhtml"
EPUB = "http://www.idpf.org/2007/ops"
DECLARATION = re.compile(r"\A[\s\ufeff]*(?:<\?xml\s[^>]*>)?")
ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#)(?P<name>\w+;)?", re.S)
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
PREFIXED = re.compile(r"(?:</?|\s)([A-Za-z][\w.-]*):[A-Za-z]")


def legal(text: str) -> str:
    """Without the characters that XML has no way to hold."""
    return NOT_XML.sub("", text)


def name_of(element: Element) -> str:
    """Without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def parse(data: bytes, name: str) -> Element:
    """The package, or the contents."""
    return _strict(_text(data, name), recover=True)


def parse_page(data: bytes, name: str) -> tuple[Element, bool]:
    """And whether it had to be mended, as a browser would, to be XHTML."""
    text = _text(data, name)
    try:
        root = _strict(text)
        if root.tag == f"{{{XHTML}}}html":
            return root, False
    except etree.XMLSyntaxError:
        pass
    html = tree.parse([text], name).select_one("html")
    assert html is not None
    markup = html.serialize(turbohtml.Html(xml=True))
    prefixes = {prefix: f"urn:x-{prefix}" for prefix in PREFIXED.findall(markup) if prefix[:3] != "xml"}
    declared = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in (prefixes | {"epub": EPUB}).items())
    root = _strict(f'<x xmlns="{XHTML}"{declared}>{markup}</x>', recover=True)[0]
    root = _strict(etree.tostring(root, encoding="unicode"), recover=True)
    if len("".join(root.xpath("string()").split())) < len("".join(legal(html.text).split())):
        raise ValueError(f"{name} cannot be made XHTML without losing text")
    return root, True


def _text(data: bytes, name: str) -> str:
    """Books use HTML's entities, such as &nbsp;, and a bare &, though XML has neither."""

    def numeric(match: re.Match[str]) -> str:
        entity = match["name"] or ""
        if match[0].startswith("<") or entity[:-1] in own:
            return match[0]
        return "".join(f"&#{ord(char)};" for char in html5[entity]) if entity in html5 else f"&amp;{entity}"

    text = legal(DECLARATION.sub("", "".join(decode([data], name))))
    own = {"amp", "lt", "gt", "quot", "apos", *re.findall(r"<!ENTITY\s+(\w+)\s+[\"']", text)}
    return ENTITY.sub(numeric, text)


def _strict(text: str, *, recover: bool = False) -> Element:
    """An entity never names a file or a URL."""
    parser = etree.XMLParser(
        resolve_entities="internal", recover=recover, collect_ids=False, strip_cdata=False, huge_tree=True
    )
    return etree.fromstring(text.encode(), parser)


def serialised(root: Element) -> bytes:
    doctype = b"<!DOCTYPE html>\n" if name_of(root) == "html" else b""
    before = [etree.tostring(each, encoding="utf-8") for each in root.itersiblings(preceding=True)]
    lines = [*reversed(before), etree.tostring(root, encoding="utf-8"), b""]
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + doctype + b"\n".join(lines)


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    """A last child on a line of its own. It is in its parent's namespace, unless `tag` has one."""
    child = etree.SubElement(parent, tag if "}" in tag else etree.QName(etree.QName(parent).namespace, tag))
    child.attrib.update({name.replace("_", "-"): legal(value) for name, value in attributes.items()})
    child.text = text and legal(text)
    child.tail = "\n"
    return child


def new_page(title: str, language: str | None) -> tuple[Element, Element]:
    """Its root and its body."""
    root = etree.Element(f"{{{XHTML}}}html", nsmap={None: XHTML, "epub": EPUB})
    if language:
        root.set("lang", language)
        root.set("{http://www.w3.org/XML/1998/namespace}lang", language)
    add(add(root, "head"), "title", title)
    return root, add(root, "body", "\n")
