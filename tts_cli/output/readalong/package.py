"""An EPUB that is being changed: its package document, and the files that differ from its source's."""

import posixpath
import shutil
import zipfile
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote, unquote

from tts_cli.output.readalong.markup import Element, add, parse, serialised

OPF = "http://www.idpf.org/2007/opf"
DC = "http://purl.org/dc/elements/1.1/"
PAGE = "application/xhtml+xml"
CONTAINER = "META-INF/container.xml"
NOT_COPIED = (
    "mimetype",
    "META-INF/signatures.xml",
)  # the first is written anew, and the second would be false


def beside(document: str, href: str) -> str:
    """The path of the file that a link in `document` names."""
    file = unquote(href.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(document), file)) if file else document


def link(document: str, path: str) -> str:
    return quote(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{document}")))


class Package:
    def __init__(self, source: zipfile.ZipFile) -> None:
        self.source = source
        self.path = parse(source.read(CONTAINER), CONTAINER).find(".//{*}rootfile").get("full-path")
        self.root = parse(source.read(self.path), self.path)
        self.metadata, self.manifest, self.spine = (
            self._part(name) for name in ("metadata", "manifest", "spine")
        )
        self.changed: dict[str, bytes] = {}
        self.removed: set[str] = set()
        self.ids = {element.get("id") for element in self.root.iter("{*}*")}

    def _part(self, name: str) -> Element:
        part = self.root.find(f".//{{*}}{name}")
        return add(self.root, name) if part is None else part

    def items(self, media_type: str = "") -> list[Element]:
        """Those whose type begins so, or all."""
        items = self.manifest.iterfind("{*}item")
        return [item for item in items if item.get("media-type", "").startswith(media_type)]

    def with_property(self, name: str) -> list[Element]:
        return [item for item in self.items() if name in item.get("properties", "").split()]

    def reading_order(self) -> list[Element]:
        items = {item.get("id"): item for item in self.items()}
        keys = dict.fromkeys(each.get("idref") for each in self.spine.iterfind("{*}itemref"))
        return [items[key] for key in keys if key in items]

    def path_of(self, item: Element) -> str:
        return beside(self.path, item.get("href", ""))

    def has(self, item: Element) -> bool:
        return self.path_of(item) in self.source.NameToInfo

    def read(self, item: Element) -> bytes:
        return self.source.read(self.path_of(item))

    def metas(self, prefix: str) -> list[Element]:
        return [meta for meta in self.metadata.iter("{*}meta") if meta.get("property", "").startswith(prefix)]

    def add_meta(self, name: str, value: str, about: Element | None = None) -> Element:
        refines = {} if about is None else {"refines": f"#{self.id_of(about)}"}
        return add(self.metadata, "meta", value, property=name, **refines)

    def id_of(self, element: Element) -> str:
        """It is given one if it has none."""
        if not element.get("id"):
            names = (f"tts-{number}" for number in count(len(self.ids)))
            element.set("id", next(name for name in names if name not in self.ids))
            self.ids.add(element.get("id"))
        return element.get("id")

    def free_path(self, stem: str, suffix: str = "") -> str:
        """For a file or a folder beside the package document, in a name that the book does not use."""
        used = [f"{path.lower()}/" for path in self._kept()]
        names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
        paths = (beside(self.path, name) for name in names)
        return next(path for path in paths if not any(each.startswith(f"{path.lower()}/") for each in used))

    def add_item(self, path: str, media_type: str, data: bytes | None = None) -> Element:
        """Without `data`, the caller writes the file."""
        if data is not None:
            self.changed[path] = data
        item = add(self.manifest, "item", href=link(self.path, path), media_type=media_type)
        self.id_of(item)
        return item

    def remove_item(self, item: Element) -> None:
        self.removed.add(self.path_of(item))
        self.remove(item)

    def remove(self, element: Element) -> None:
        """With what the metadata says about it."""
        if element.getparent() is not None:
            element.getparent().remove(element)
        if element.get("id"):
            for meta in self.metadata.xpath(".//*[@refines=$target]", target=f"#{element.get('id')}"):
                self.remove(meta)

    def _kept(self) -> Iterator[str]:
        for path in self.source.NameToInfo:
            if path not in self.removed and path not in NOT_COPIED and not path.endswith("/"):
                yield path

    def write(self, book: zipfile.ZipFile) -> None:
        files = self.changed | {self.path: serialised(self.root)}
        for path in self._kept():
            if path not in files:
                with self.source.open(path) as source, book.open(path, "w") as copy:
                    shutil.copyfileobj(source, copy)
        for path, data in files.items():
            book.writestr(path, data)


def add_property(item: Element, name: str) -> None:
    item.set("properties", " ".join(dict.fromkeys([*item.get("properties", "").split(), name])))
