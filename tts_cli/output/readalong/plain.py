"""An EPUB of plain pages, a page a chapter, for a text that has none of its own."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lxml import etree

from engines import languages
from tts_cli.output.readalong.markup import Element, add, legal, new_page, serialised
from tts_cli.output.readalong.package import CONTAINER, DC, OPF, PAGE
from tts_cli.output.readalong.upgrade import Entry, navigation
from tts_cli.output.readalong.words import keys
from tts_cli.text.marks import Break, Chapter, Cue, Metadata, Piece, VoiceChange, without_hints
from tts_cli.text.segments import TERMINAL_CODES
from tts_cli.text.sentences import sentences

FOLDER = "EPUB"
POINTER = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="{FOLDER}/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
"""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


@dataclass
class _Paragraph:
    label: str | None = None  # of its speaker
    lines: list[list[str]] = field(default_factory=lambda: [[]])  # each one's sentences


@dataclass
class _Chapter:
    number: int
    title: str
    paragraphs: list[_Paragraph] = field(default_factory=list)
    scenes: set[int] = field(default_factory=set)  # the paragraphs that open one
    headings: dict[int, str] = field(default_factory=dict)  # the titles that were given, by their paragraph


def plain_book(pieces: Iterable[Piece], metadata: Metadata, language: str) -> zipfile.ZipFile:
    """It is completed as any other book is."""
    root = etree.Element(f"{{{OPF}}}package", version="3.0", nsmap={None: OPF, "dc": DC})
    _, manifest, spine = (add(root, name, "\n") for name in ("metadata", "manifest", "spine"))
    chapters = [each for each in _chapters(pieces, metadata.opening_title, language) if each.paragraphs]
    add(root[0], f"{{{DC}}}title", chapters[0].title if chapters and chapters[0].headings else "Untitled")
    entries = []
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        for chapter in chapters:
            name = f"chapter-{chapter.number:03}"
            add(manifest, "item", id=name, href=f"{name}.xhtml", media_type=PAGE)
            add(spine, "itemref", idref=name)
            entries.append(Entry(chapter.title, f"{FOLDER}/{name}.xhtml"))
            book.writestr(entries[-1].path, _page(chapter, language))
        add(manifest, "item", id="contents", href="contents.xhtml", media_type=PAGE, properties="nav")
        book.writestr(f"{FOLDER}/contents.xhtml", navigation(f"{FOLDER}/contents.xhtml", entries))
        book.writestr(f"{FOLDER}/package.opf", serialised(root))
        book.writestr(CONTAINER, POINTER)
    return zipfile.ZipFile(file)


def _chapters(pieces: Iterable[Piece], opening: str, language: str) -> Iterator[_Chapter]:
    chapter = _Chapter(1, opening)
    paragraph = _Paragraph()
    for piece in sentences(pieces, languages.family(language)):
        if isinstance(piece, str):
            if not chapter.paragraphs or chapter.paragraphs[-1] is not paragraph:
                chapter.paragraphs.append(paragraph)
            paragraph.lines[-1].append(without_hints(legal(TERMINAL_CODES.sub("", piece))))
        elif piece is Break.LINE:
            paragraph.lines.append([])
        elif piece is Break.SCENE:
            chapter.scenes.add(len(chapter.paragraphs))
        elif isinstance(piece, VoiceChange) and piece.label and piece.is_play:
            paragraph = _Paragraph(piece.label)
        elif isinstance(piece, Chapter):
            if piece.number != chapter.number:
                yield chapter
                chapter = _Chapter(piece.number, opening)
            chapter.title = legal(piece.title).strip() or opening
            chapter.headings[len(chapter.paragraphs)] = piece.title
            paragraph = _Paragraph(None if any(paragraph.lines) else paragraph.label)
        elif (piece is Break.PARAGRAPH or isinstance(piece, Cue)) and any(paragraph.lines):
            paragraph = _Paragraph()
    yield chapter


def _page(chapter: _Chapter, language: str) -> bytes:
    root, body = new_page(chapter.title, language)
    for number, paragraph in enumerate(chapter.paragraphs):
        lines = [_joined(line) for line in paragraph.lines if line]
        is_heading = _is_title(" ".join(lines), chapter.headings.get(number, ""))
        if number in chapter.scenes:
            add(body, "hr")
        element = add(body, "h1" if is_heading else "p")
        if any(map(RIGHT_TO_LEFT.search, lines)):
            element.set("dir", "auto")
        _fill(element, paragraph.label, lines)
    return serialised(root)


def _joined(texts: list[str]) -> str:
    """Chinese and Japanese have no space between sentences."""
    return re.sub("(?<=[。！？」』]) ", "", " ".join(texts))


def _is_title(text: str, title: str) -> bool:
    own, wanted = keys(text), keys(title)
    return bool(wanted) and own[: len(wanted)] == wanted and len(own) <= len(wanted) + 10


def _fill(element: Element, label: str | None, lines: list[str]) -> None:
    if label:
        add(element, "b", f"{label}:").tail = f" {lines[0]}"
    else:
        element.text = lines[0]
    for line in lines[1:]:
        add(element, "br").tail = f"\n{line}"
