"""A book's read-along edition: the same files, without its old overlays and with new ones."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from engines import notices
from engines.errors import RequestError
from tts_cli.output.readalong import overlays, upgrade
from tts_cli.output.readalong.marking import SENTENCE
from tts_cli.output.readalong.markup import Element, add, legal, parse, parse_page, serialised
from tts_cli.output.readalong.package import DC, PAGE, Package, add_property, beside, link
from tts_cli.output.readalong.page import Page
from tts_cli.text.marks import Metadata
from tts_cli.text.pictures import media_type

FOLDER = "read-along"  # of the audio and the overlays
OVERLAY = "application/smil+xml"
OTHER_PAGES = ("", "text/html", "text/x-oeb1-document", "application/xml", "text/xml")
AUDIO_TYPES = {"mp3": "audio/mpeg", "m4a": "audio/mp4"}
ACTIVE = "-epub-media-overlay-active"  # the class of what is lit, unless the book names its own
SHEET = "highlight.css"
OWN_SHEET = re.compile(rf"(?:^|/){FOLDER}(?:-\d+)?/{SHEET}$")
STYLE = """\
.{sentence} {{ display: inline; float: none; margin: 0; padding: 0; font: inherit; }}
.{active} {{ background-color: rgba(255, 200, 0, 0.4); }}
"""


class Edition:
    def __init__(self, source: zipfile.ZipFile, *, everything: bool) -> None:
        self.package = package = Package(source)
        self.roots: dict[str, Element] = {}  # of the pages, by path
        self.rewritten: set[str] = set()  # the rest are copied byte for byte
        self.clips = self.overlaid = 0
        is_old = not package.root.get("version", "").startswith("3")
        if is_old:
            upgrade.upgrade_package(package)
        misnamed = [item for item in package.reading_order() if item.get("media-type", "") in OTHER_PAGES]
        for item in filter(package.has, package.items(PAGE) + misnamed):
            with suppress(ValueError, RequestError):  # it is copied as it is, and nothing in it is lit
                self._read(item, is_old=is_old)
        self._remove_overlays()
        self.folder = package.free_path(FOLDER)
        paths = dict.fromkeys(map(package.path_of, package.reading_order()))
        self.pages = [
            Page(path, self.roots[path], everything=everything) for path in paths if path in self.roots
        ]
        if not self.pages:
            raise ValueError("it has no XHTML pages")

    def _read(self, item: Element, *, is_old: bool) -> None:
        path = self.package.path_of(item)
        with notices.Notices().collecting():  # the reader has told what is wrong with it
            self.roots[path], is_mended = parse_page(self.package.read(item), path)
        item.set("media-type", PAGE)
        if is_old or is_mended:
            upgrade.upgrade_page(self.roots[path], item)
            self.rewritten.add(path)

    def _remove_overlays(self) -> None:
        """With their audio, unless a page plays that too; and the sheet of an earlier run."""
        package = self.package
        old = set()
        for item in package.items(OVERLAY):
            path = package.path_of(item)
            root = parse(package.read(item), path) if package.has(item) else None
            for audio in () if root is None else root.iter("{*}audio"):
                old.add(beside(path, audio.get("src", "")))
            package.remove_item(item)
        for path, root in self.roots.items():
            old -= {beside(path, href) for href in root.xpath("//@src | //@href | //@data")}
            for element in list(root.iter("{*}link")):
                if OWN_SHEET.search(beside(path, element.get("href", ""))):
                    element.getparent().remove(element)
                    self.rewritten.add(path)
        for item in package.items():
            item.attrib.pop("media-overlay", None)
            if package.path_of(item) in old or OWN_SHEET.search(package.path_of(item)):
                package.remove_item(item)
        for meta in package.metas("media:duration") + package.metas("media:narrator"):
            package.remove(meta)

    def first_body(self) -> tuple[Page, str]:
        """What can be lit if nothing else can."""
        body = self.pages[0].body.element
        assert body is not None
        body.set("id", body.get("id") or "tts-body")
        return self.pages[0], body.get("id")

    def describe(self, metadata: Metadata, language: str, narrator: str, now: datetime) -> None:
        """`metadata` differs from the book's own where a flag gave it."""
        package = self.package
        for name, value in (("title", metadata.title), ("creator", metadata.author)):
            self._set_field(name, legal(value or "").strip())
        if metadata.cover:
            self._set_cover(metadata.cover)
        upgrade.complete(package, self.roots, language)
        for meta in package.metas("dcterms:modified"):
            package.remove(meta)
        package.add_meta("dcterms:modified", f"{now:%Y-%m-%dT%H:%M:%SZ}")
        package.add_meta("media:narrator", narrator)
        if all(meta.text != "synchronizedAudioText" for meta in package.metas("schema:accessibilityFeature")):
            package.add_meta("schema:accessibilityFeature", "synchronizedAudioText")

    def _set_field(self, name: str, value: str) -> None:
        package = self.package
        fields = package.metadata.findall(f"{{{DC}}}{name}")
        if value in [(field.text or "").strip() for field in fields] or not (value or name == "creator"):
            return
        new = add(package.metadata, f"{{{DC}}}{name}", value) if value else None
        for field in fields[:1] if name == "title" else fields:
            if new is not None:
                field.addprevious(new)
            package.remove(field)

    def _set_cover(self, picture: bytes) -> None:
        package = self.package
        covers = package.with_property("cover-image")
        named = package.metadata.findall("{*}meta[@name='cover']")
        own = covers + [
            item for item in package.items() for meta in named if item.get("id") == meta.get("content")
        ]
        if any(package.has(item) and package.read(item) == picture for item in own):
            return
        for item in covers:
            rest = item.attrib.pop("properties").split()
            for name in rest:
                if name != "cover-image":
                    add_property(item, name)
        for meta in named:
            package.remove(meta)
        kind = media_type(picture) or ""
        item = package.add_item(package.free_path("cover", kind.replace("image/", ".")), kind, picture)
        add_property(item, "cover-image")
        add(package.metadata, "meta", name="cover", content=item.get("id"))

    def add_overlays(self, clips: Iterable[overlays.Clip], audio: Sequence[str], audio_type: str) -> None:
        """`audio` has the paths of the files that the clips are of."""
        package = self.package
        for path in audio:
            package.add_item(path, audio_type)
        sheet = self._add_sheet()
        by_page = defaultdict[Page, list[overlays.Clip]](list)
        for clip in clips:
            by_page[clip.page].append(clip)
        items = {package.path_of(item): item for item in package.reading_order()}
        total = 0
        for number, (page, own) in enumerate(by_page.items(), 1):
            path = f"{self.folder}/overlay-{number:03}.smil"
            item = package.add_item(path, OVERLAY, overlays.overlay(path, page, own, audio))
            items[page.path].set("media-overlay", item.get("id"))
            duration = sum(clip.end - clip.begin for clip in own)
            package.add_meta("media:duration", overlays.clock(duration), item)
            total += duration
            self._link(page, sheet)
            self.clips += len(own)
        package.add_meta("media:duration", overlays.clock(total))
        self.overlaid = len(by_page)

    def _add_sheet(self) -> str:
        package = self.package
        metas = package.metas("media:active-class") or [package.add_meta("media:active-class", ACTIVE)]
        if not re.fullmatch(r"-?[^\W\d][\w-]*", (metas[0].text or "").strip()):
            metas[0].text = ACTIVE
        path = f"{self.folder}/{SHEET}"
        package.add_item(
            path, "text/css", STYLE.format(sentence=SENTENCE, active=metas[0].text.strip()).encode()
        )
        return path

    def _link(self, page: Page, sheet: str) -> None:
        """Before the page's own sheets, so that they may light a sentence in their own way."""
        head = page.root.find("{*}head")
        if head is not None:
            first = next(head.iterchildren("{*}link", "{*}style"), None)
            element = add(head, "link", rel="stylesheet", type="text/css", href=link(page.path, sheet))
            if first is not None:
                first.addprevious(element)
        self.rewritten.add(page.path)

    def write(self, book: zipfile.ZipFile) -> None:
        for path in sorted(self.rewritten):
            root = self.roots[path]
            for meta in root.iterfind("{*}head/{*}meta"):  # it is now UTF-8, whatever it was
                if meta.get("charset"):
                    meta.set("charset", "utf-8")
                elif meta.get("http-equiv", "").lower() == "content-type":
                    meta.set("content", "text/html; charset=utf-8")
            self.package.changed[path] = serialised(root)
        self.package.write(book)
