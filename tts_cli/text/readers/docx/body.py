"""A DOCX's paragraphs and tables, as Word shows them with all changes accepted.

An element that is not named here is looked into, so that no wrapper can hide its words.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from xml.etree.ElementTree import Element

from tts_cli.text.marks import Break, Chapter
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words
from tts_cli.text.readers import equations, ruby
from tts_cli.text.readers.docx import formulas
from tts_cli.text.readers.docx.numbering import Numbering
from tts_cli.text.readers.docx.styles import BODY, Styles, value
from tts_cli.text.readers.headings import is_numbered
from tts_cli.text.readers.headings.numbers import with_plain_number
from tts_cli.text.readers.html.inline import Cell, Inline, Raised, joined
from tts_cli.text.readers.plain import INVISIBLE

LONGEST_TITLE = 200  # characters
UNSEEN = frozenset("del moveFrom pPr rPr sdtPr tblPr trPr tcPr sectPr".split())
CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
SYMBOL_FONT = dict(zip("abgdezhqiklmnxprstufcywDSW±°³£´", "αβγδεζηθικλμνξπρστυφχψωΔΣΩ±°≥≤×", strict=True))


@dataclass(frozen=True)
class Sources:
    styles: Styles
    numbering: Numbering
    notes: dict[tuple[str, str | None], Element]  # by the tag and id that refer to one; each is taken once
    diagram: Callable[[str], Element]  # by the id of its relationship


@dataclass
class _Field:
    """Such as a table of contents or a citation: a code, and then the result that is shown."""

    code: str = ""
    is_in_code: bool = True


@dataclass
class Story:
    """One flow of text: the body, a note, a header or a text box."""

    sources: Sources
    is_body: bool = False
    has_headings: bool = True  # if not, a paragraph such as "Chapter 4" starts a chapter
    _fields: list[_Field] = field(default_factory=list)  # those that are open, outermost first
    _style: str | None = None  # the paragraph's
    _boxes: list[Element] = field(default_factory=list)  # anchored in the paragraph, and read after it
    _is_contents: bool = False  # whether the paragraph's text is in a table of contents
    _held: list[Inline] = field(default_factory=list)  # of a paragraph that runs on into the next

    def read(self, parent: Iterable[Element]) -> Iterator[Found]:
        for is_contents, group in groupby(self._blocks(parent), _is_contents):
            if is_contents:
                yield Aside(Kind.CONTENTS, list(group))
            else:
                yield from group
        yield from self._rest()

    def _rest(self) -> Iterator[Found]:
        """What waits for a next paragraph, where there is none."""
        if self._held or self._boxes:
            yield from self._read_paragraph(Element("p"))

    def _blocks(self, parent: Iterable[Element]) -> Iterator[Found]:
        for element in parent:
            if element.tag == "p":
                yield from self._read_paragraph(element)
            elif element.tag == "tr":
                yield from self._row(element)
            elif value(element, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents":
                yield from self._gallery(element)
            elif element.tag in ("r", "m:oMathPara", "m:oMath"):
                yield from self._read_paragraph(_wrapped(element))
            elif element.tag not in UNSEEN:
                yield from self._blocks(_children(element))

    def _gallery(self, element: Element) -> Iterator[Found]:
        """The box around a table of contents holds its heading, and at times text typed after its end."""
        yield from self._rest()
        found = [*self._blocks(element), *self._rest()]
        end = max((at + 1 for at, each in enumerate(found) if _is_contents(each)), default=len(found))
        yield Aside(Kind.CONTENTS, [each for each in found[:end] if not isinstance(each, Chapter)])
        yield from found[end:]

    def _row(self, row: Element) -> Iterator[Found]:
        yield from self._rest()
        if value(row, "trPr", "del") is not None:
            return
        parts: list[Inline] = []
        for cell in _cells(row):
            found = [*self._blocks(cell), *self._rest()]
            while found and found[-1] in ("", Break.PARAGRAPH, Break.LINE):
                found.pop()
            if not _is_blank(found):
                parts += [Cell(), *found]
        yield from joined(parts)
        yield Break.LINE

    def _read_paragraph(self, paragraph: Element) -> Iterator[Found]:
        styles = self.sources.styles
        self._style = value(paragraph, "pPr", "pStyle")
        self._is_contents = styles.name(paragraph) == "toc heading"
        self._held += self._inline(paragraph)
        while self._fields and self._fields[-1].is_in_code:  # one left open would hide the rest
            self._fields.pop()
        if _runs_on(paragraph):
            return
        label = self.sources.numbering.next_label(paragraph)
        found = list(joined([f"{label} " if label else "", *_merged(self._held)]))
        self._held = []
        if self._is_contents:
            yield Aside(Kind.CONTENTS, [*found, Break.PARAGRAPH])
        elif not _is_blank(found):
            title = " ".join("".join(each for each in found if isinstance(each, str)).split())
            is_heading = styles.is_chapter(paragraph) if self.has_headings else is_numbered(title)
            if self.is_body and is_heading and has_words(title):
                yield Chapter(title[:LONGEST_TITLE])
            if is_heading or label or styles.level(paragraph) < BODY:
                found = with_plain_number(found)
            yield from (*found, Break.PARAGRAPH)
        elif self.is_body and _is_rule(paragraph):
            yield Break.SCENE
        yield from self._read_boxes()

    def _read_boxes(self) -> Iterator[Found]:
        boxes = self._boxes
        self._boxes = []
        for box in boxes:
            yield from Story(self.sources).read(box)

    def _inline(self, parent: Element) -> Iterator[Inline]:
        for element in _children(parent):
            if element.tag in ("fldChar", "instrText"):
                self._follow_field(element)
            elif element.tag == "r":
                yield from self._run(element)
            elif element.tag not in UNSEEN:
                is_code = element.tag == "t" and self._fields and self._fields[-1].is_in_code
                if not is_code:
                    yield from self._shown(element)

    def _follow_field(self, element: Element) -> None:
        step = element.get("fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif not self._fields:
            return
        elif step == "end":
            self._fields.pop()
        elif step == "separate":  # a field within a code only gives it a value
            self._fields[-1].is_in_code = len(self._fields) > 1 and self._fields[-2].is_in_code
        else:
            self._fields[-1].code = (self._fields[-1].code + (element.text or "")).lstrip()[:20]

    def _run(self, run: Element) -> Iterator[Inline]:
        styles = self.sources.styles
        parts = list(self._inline(run))
        if not parts or styles.is_hidden(run, self._style):
            return
        if self._fields and self._fields[0].code.upper().split()[:1] == ["TOC"]:
            self._is_contents = True
        if styles.of_run(run, "vertAlign") == "superscript":
            parts = [Raised(part) if isinstance(part, str) and part.strip() else part for part in parts]
        yield from parts

    def _shown(self, element: Element) -> Iterable[Inline]:
        match element.tag:
            case "t":
                return [INVISIBLE.sub("", element.text or "")]
            case "footnoteReference" | "endnoteReference":
                note = (
                    self.sources.notes.pop((element.tag, element.get("id")), None) if self.is_body else None
                )
                return [] if note is None else [Aside(Kind.NOTE, list(Story(self.sources).read(note)))]
            case "txbxContent":
                self._boxes.append(element)
                return []
            case "docPr":
                return _picture(element.get("descr", ""))
            case "relIds":  # SmartArt
                points = self.sources.diagram(element.get("dm", "")).iter("p")
                return _picture(" ".join("".join(point.itertext()) for point in points))
            case "textpath":  # WordArt
                return [f" {element.get('string', '')} "]
            case "p":  # in a drawing
                return [" ", *self._inline(element), " "]
            case "sym":
                return [_symbol(element)]
            case "ruby":
                return _ruby(element)
            case "m:oMath":
                return [f" {equations.delimited(formulas.latex(element))} "]
        return [CHARACTERS[element.tag]] if element.tag in CHARACTERS else self._inline(element)


def _ruby(element: Element) -> list[Found]:
    base = "".join(text.text or "" for text in element.iterfind("rubyBase//t"))
    annotation = "".join(text.text or "" for text in element.iterfind("rt//t"))
    return ruby.read(base, annotation)


def _children(element: Element) -> Iterable[Element]:
    """A text box is stored twice, for newer and for older programs."""
    if element.tag != "AlternateContent":
        return element
    with_text = (each for each in element if any(text.text for text in each.iter("t")))
    return next(with_text, element[0] if len(element) else element)


def _cells(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag == "tc" and value(element, "tcPr", "cellDel") is None:
            yield element
        elif element.tag != "tc":
            yield from _cells(element)


def _wrapped(element: Element) -> Element:
    paragraph = Element("p")
    paragraph.append(element)
    return paragraph


def _runs_on(paragraph: Element) -> bool:
    """Whether its end was deleted, or it is a drop cap."""
    frame = paragraph.find("pPr/framePr")
    if frame is not None and frame.get("dropCap") in ("drop", "margin"):
        return True
    return any(value(paragraph, "pPr", "rPr", change) is not None for change in ("del", "moveFrom"))


def _is_rule(paragraph: Element) -> bool:
    """Of one with no text: it has a border above or below, or holds a horizontal line."""
    borders = (value(paragraph, "pPr", "pBdr", side) for side in ("top", "bottom"))
    has_line = any(shape.get("hr") == "t" for shape in paragraph.iter("rect"))
    return has_line or any(border not in (None, "nil", "none") for border in borders)


def _is_blank(found: list[Found]) -> bool:
    return all(isinstance(each, str) and not each.strip() for each in found)


def _is_contents(found: Found) -> bool:
    return isinstance(found, Aside) and found.kind is Kind.CONTENTS


def _merged(parts: list[Inline]) -> Iterator[Inline]:
    """Word cuts runs anywhere, even in a raised "12"."""
    for is_raised, group in groupby(parts, lambda part: isinstance(part, Raised)):
        if is_raised:
            yield Raised("".join(part.text for part in group if isinstance(part, Raised)))
        else:
            yield from group


def _picture(description: str) -> list[Inline]:
    return [Aside(Kind.PICTURE, [f" {description} "])] if has_words(description) else []


def _symbol(element: Element) -> str:
    """The Symbol font has Greek in place of Latin. Other such fonts hold only ornaments."""
    code = element.get("char", "")[-2:]
    if element.get("font") != "Symbol" or not re.fullmatch("[0-9a-fA-F]{2}", code):
        return " "
    return SYMBOL_FONT.get(chr(int(code, 16)), " ")
