"""Make an EPUB 2 book an EPUB 3 one, which alone can have overlays. It looks the same."""

import re
import uuid
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from tts_cli.output.readalong.markup import EPUB, XHTML, Element, add, name_of, new_page, parse, serialised
from tts_cli.output.readalong.package import DC, OPF, PAGE, Package, add_property, beside, link

NCX = "application/x-dtbncx+xml"
REPLACED = {  # elements that HTML5 dropped
    "big": ("span", "font-size: larger"),
    "tt": ("span", "font-family: monospace"),
    "strike": ("s", ""),
    "acronym": ("abbr", ""),
    "center": ("div", "text-align: center"),
}
PARTS = "tr td th thead tbody tfoot col colgroup"
AS_STYLE = (  # attributes that it dropped: of which elements, and the property that does the same
    ("align", f"p div h1 h2 h3 h4 h5 h6 caption {PARTS}", "text-align"),
    ("valign", PARTS, "vertical-align"),
    ("width", f"table hr img {PARTS}", "width"),
    ("height", f"table img {PARTS}", "height"),
    ("cellspacing", "table", "border-spacing"),
    ("bgcolor", f"body table {PARTS}", "background-color"),
)
DROPPED = {  # those that show nothing, or that are dealt with
    "html": "version",
    "head": "profile",
    "meta": "scheme",
    "a": "charset rev shape coords name",
    "link": "charset rev",
    "script": "charset language",
    "img": "longdesc name",
    "table": "summary cellpadding frame rules",
    **dict.fromkeys(PARTS.split(), "char charoff axis"),
    "td": "char charoff axis abbr scope",
}
NEEDS = {"svg": "svg", "math": "mathml", "script": "scripted", "form": "scripted", "switch": "switch"}


class Entry(NamedTuple):
    title: str
    path: str
    fragment: str = ""
    children: tuple["Entry", ...] = ()


def upgrade_package(package: Package) -> None:
    package.root.set("version", "3.0")
    package.spine.attrib.pop("page-map", None)
    for element in list(package.root.iterchildren("{*}tours", "{*}guide")):
        if name_of(element) == "tours" or element.find("{*}reference") is None:
            package.remove(element)
    etree.strip_tags(package.metadata, "{*}dc-metadata", "{*}x-metadata")
    dates = package.metadata.findall(f"{{{DC}}}date")
    for date in sorted(dates, key=lambda date: date.get(f"{{{OPF}}}event") != "publication")[1:]:
        package.remove(date)
    for field in package.metadata.findall(f"{{{DC}}}*"):
        _upgrade_field(package, field)
    covers = [meta.get("content") for meta in package.metadata.iterfind("{*}meta[@name='cover']")]
    for item in package.items():
        for name in ("fallback-style", "required-namespace", "required-modules"):
            item.attrib.pop(name, None)
        if item.get("id") in covers[:1] and item.get("media-type", "").startswith("image/"):
            add_property(item, "cover-image")


def _upgrade_field(package: Package, field: Element) -> None:
    if not (field.text or "").strip():
        package.remove(field)
        return
    for attribute in [each for each in field.attrib if each != "id"]:
        name = attribute.rpartition("}")[2]
        if name == "lang" and name_of(field) not in ("identifier", "language", "date", "type", "format"):
            continue
        value = field.attrib.pop(attribute).strip()
        if value and name == "file-as":
            package.add_meta("file-as", value, field)
        elif value and name == "role" and name_of(field) in ("creator", "contributor"):
            package.add_meta("role", value, field).set("scheme", "marc:relators")
        elif value and name == "scheme" and name_of(field) == "identifier":
            package.add_meta("identifier-type", value, field)


def upgrade_page(root: Element, item: Element) -> None:
    for element in list(root.iter("{*}*")):
        name = name_of(element)
        if name in NEEDS:
            add_property(item, NEEDS[name])
        if element.tag.startswith(f"{{{XHTML}}}"):
            _upgrade_element(element, name)
    head = root.find("{*}head")
    if head is not None:
        title = head.find("{*}title")
        title = add(head, "title") if title is None else title
        title.text = (title.text or "").strip() or item.get("id")


def _upgrade_element(element: Element, name: str) -> None:
    if name == "meta" and element.get("http-equiv", "refresh").lower() not in ("refresh", "default-style"):
        element.getparent().remove(element)
    if name == "a" and element.get("name") and not element.get("id"):
        element.set("id", element.get("name"))
    if name == "table" and element.get("cellpadding"):
        for cell in element.xpath("*/*[local-name()='td' or local-name()='th'] | *[local-name()!='tr']/*/*"):
            _style(cell, f"padding: {_length(element.get('cellpadding'))}")
    if name == "table" and element.get("border") is not None and element.attrib.pop("border") != "0":
        element.set("border", "1")
    if name in REPLACED:
        element.tag = f"{{{XHTML}}}{REPLACED[name][0]}"
        _style(element, REPLACED[name][1])
    for attribute, owners, css in AS_STYLE:
        value = element.get(attribute)
        if value is not None and name in owners.split() and not (name == "img" and value.isdecimal()):
            _style(element, f"{css}: {_length(element.attrib.pop(attribute))}" if value else "")
            element.attrib.pop(attribute, None)
    for attribute in DROPPED.get(name, "").split():
        element.attrib.pop(attribute, None)


def _length(value: str) -> str:
    value = re.sub(r"[^\w#%.]", "", value)
    return f"{value}px" if value.isdecimal() else value


def _style(element: Element, declaration: str) -> None:
    if declaration:
        element.set("style", f"{declaration}; {element.get('style', '')}".strip())


def complete(package: Package, roots: Mapping[str, Element], language: str) -> None:
    """Add what every EPUB 3 must have, where it is missing. `roots` are the pages, by path."""
    metadata = package.metadata
    identifiers = metadata.findall(f"{{{DC}}}identifier")
    if package.root.get("unique-identifier", "") not in [each.get("id") for each in identifiers]:
        content = "".join(f"{entry.CRC}" for entry in package.source.infolist())
        own = identifiers or [
            add(metadata, f"{{{DC}}}identifier", uuid.uuid5(uuid.NAMESPACE_URL, content).urn)
        ]
        package.root.set("unique-identifier", package.id_of(own[0]))
    for name, value in (("title", "Untitled"), ("language", language)):
        if metadata.find(f"{{{DC}}}{name}") is None:
            add(metadata, f"{{{DC}}}{name}", value)
    if not package.with_property("nav"):
        entries = list(_contents(package)) or list(_pages(package, roots))
        path = package.free_path("contents", ".xhtml")
        add_property(package.add_item(path, PAGE, navigation(path, entries)), "nav")


def _contents(package: Package) -> Iterator[Entry]:
    paths = {package.path_of(item) for item in package.reading_order()}

    def points(parent: Element, ncx: str) -> Iterator[Entry]:
        for point in parent.iterfind("{*}navPoint"):
            href = next((each.get("src", "") for each in point.iterfind("{*}content")), "")
            title = " ".join(point.findtext("{*}navLabel/{*}text", "").split())
            children = tuple(points(point, ncx))
            if title and beside(ncx, href) in paths:
                yield Entry(title, beside(ncx, href), href.partition("#")[2], children)
            else:
                yield from children

    for item in filter(package.has, package.items(NCX)[:1]):
        root = parse(package.read(item), package.path_of(item))
        for top in () if root is None else root.iterfind("{*}navMap"):
            yield from points(top, package.path_of(item))


def _pages(package: Package, roots: Mapping[str, Element]) -> Iterator[Entry]:
    for number, item in enumerate(package.reading_order(), 1):
        root = roots.get(package.path_of(item))
        if root is not None:
            heading = next(root.iter("{*}h1", "{*}h2", "{*}h3"), None)
            title = "" if heading is None else " ".join("".join(heading.itertext()).split())
            yield Entry(title or str(number), package.path_of(item))


def navigation(path: str, entries: list[Entry]) -> bytes:
    """The table of contents that is to be stored at `path`."""

    def fill(parent: Element, entries: tuple[Entry, ...]) -> None:
        rows = add(parent, "ol", "\n")
        for entry in entries:
            row = add(rows, "li")
            add(row, "a", entry.title, href=f"{link(path, entry.path)}#{entry.fragment}".removesuffix("#"))
            if entry.children:
                fill(row, entry.children)

    root, body = new_page("Contents", None)
    nav = add(body, "nav")
    nav.set(f"{{{EPUB}}}type", "toc")
    fill(nav, tuple(entries))
    return serialised(root)
