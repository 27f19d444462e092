"""HTML: what a browser shows as the page's text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeAlias

import turbohtml
from turbohtml import Element, Node, Text

from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Break, Chapter, LanguageChange, Metadata
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.directives import pause_of
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words
from tts_cli.text.readers import headings, ruby, tags
from tts_cli.text.readers.article import finder
from tts_cli.text.readers.headings.numbers import with_plain_number
from tts_cli.text.readers.html import languages, mathml, streamed, tree
from tts_cli.text.readers.html.inline import Cell, Initial, Inline, Raised, joined, with_phonemes
from tts_cli.text.readers.html.languages import LanguageSpan
from tts_cli.text.readers.html.roles import (
    BOOK_KINDS,
    is_aside,
    is_hidden,
    is_note_mark,
    is_page_number,
    kind_of,
    roles_of,
    short_text,
)
from tts_cli.text.readers.plain import INVISIBLE

Part: TypeAlias = Node | Inline
LONGEST_TITLE = 200  # characters
PAGE_NUMBER = re.compile(
    r"\s*[\[{(]?\s*(?:(?i:page|pg|p|seite|s)\.?\s*)?(?:\d{1,5}|[ivxlc]{1,8}|[IVXLC]{2,8})\b\s?[\]})]?"
)
INITIAL = re.compile(r"(?i:(?:\w+ )?(?:drop.?cap|initial|capital|letter)\W+)?(?P<letter>[\"'“‘«]?[^\W\d_])")
SWITCH_CASES = ("http://www.w3.org/1998/Math/MathML", "http://www.w3.org/1999/xhtml")  # that can be read
SPACES = re.compile(r"[^\S ]\s*| \s+")  # all but a single plain one


@dataclass(frozen=True)
class _Reader:
    chapters: Mapping[str, str] | None
    passages: Mapping[Element, LanguageSpan]
    left_out: Mapping[Node, Kind] = field(default_factory=dict)  # what is not the page's article
    hidden: Set[Element] = frozenset()  # by a style sheet
    in_pre: bool = False
    in_heading: bool = False
    in_aside: bool = False

    def read(self, parts: Sequence[Part]) -> Iterator[Found]:
        return joined(self._walk(parts))

    def _walk(self, parts: Sequence[Part]) -> Iterator[Inline]:
        """With a stack of its own, so that depth costs nothing."""
        stack = list(reversed(parts))
        while stack:
            part = stack.pop()
            if isinstance(part, Text):
                text = INVISIBLE.sub("", part.text)
                yield text if self.in_pre else SPACES.sub(" ", text)
            elif isinstance(part, Element):
                if is_hidden(part) or (self.hidden and part in self.hidden and not is_aside(part)):
                    yield from self._chapters_within(part)
                else:
                    stack += reversed(self._parts(part))
            elif not isinstance(part, Node):
                yield part

    def _chapter(self, element: Element) -> list[Chapter]:
        if not self.chapters:
            return []
        title = self.chapters.get(element.attr("id") or element.attr("name") or "")
        return [Chapter(title)] if title else []

    def _chapters_within(self, element: Element) -> list[Chapter]:
        inside = element.select("[id], [name]") if self.chapters else []
        return [chapter for each in (element, *inside) for chapter in self._chapter(each)]

    def _parts(self, element: Element) -> list[Part]:
        """What stands for an element: its children, and what it adds around them."""
        tag = element.tag
        roles = roles_of(element)
        chapter = self._chapter(element)
        if is_note_mark(element, roles):
            return [*chapter, superscripts.note_mark(element.text)]
        inside = self._after_page_number(element) if is_page_number(element, roles) else None
        if inside is None:
            inside = self._inside(element)
        if element.attr("ssml:ph"):
            inside = with_phonemes(element, inside)
        if self.passages and element in self.passages:
            inside = _in_language(inside, self.passages[element])
        kind = None if self.in_aside else kind_of(element, roles)
        if kind in BOOK_KINDS:  # the chapter that it starts is left out with it
            inside = [*chapter, *inside]
            chapter = []
        if kind:
            aside = Aside(kind, [" ", *replace(self, in_aside=True).read(inside), " "])
            if kind is Kind.NOTE:  # it must not cut the sentence that it stands in
                return [*chapter, aside, " "] if tag in tags.PARAGRAPHS else [*chapter, aside]
            inside = [" ", aside]
        return [*chapter, *_with_breaks(element, inside)]

    def _inside(self, element: Element) -> list[Part]:
        if mathml.is_formula(element):
            return (
                [mathml.read(element)]
                if element.attr("display") != "block"
                else [f" {mathml.read(element)} "]
            )
        children = self._children(element)
        match element.tag:
            case "br":
                return [" " if self.in_heading else "\n"]
            case "q":  # a browser draws its marks
                return ["“", *children, "”"]
            case "hr":
                return [Break.SCENE]
            case "td" | "th":
                return [Cell(), *children]
            case "h1" | "h2" | "h3" if not self.in_heading:
                return self._heading(children, needs_number=element.tag == "h3")
            case "h4" | "h5" | "h6" if children and isinstance(children[0], Text):
                return [*with_plain_number(list(self.read(children[:1]))), *children[1:]]
            case "pre" if not self.in_pre:
                return list(replace(self, in_pre=True).read(children))
            case "break":
                attributes = " ".join(f"{name}={value}" for name, value in element.attrs.items())
                return [pause_of(attributes), *children]
            case "img":
                return _picture(element)
            case "sup":
                return _superscript(element)
            case "ruby":
                return _ruby(element)
            case "rt" | "text":
                return [" ", *children, " "]
            case "epub:switch":
                return _switch(element)
        return children

    def _children(self, element: Element) -> list[Part]:
        if not self.left_out:
            return list(element.children)
        parts: list[Part] = []
        for kind, run in groupby(element.children, self.left_out.get):
            nodes = list(run)
            parts += self._set_aside(nodes, kind) if kind else nodes
        return parts

    def _set_aside(self, run: list[Node], kind: Kind) -> list[Part]:
        """A heading here starts no chapter, or the article's text would go on under it."""
        found = list(replace(self, chapters={}, left_out={}).read(run))
        if not any(isinstance(each, str) and has_words(each) for each in found):
            return [each for each in found if not isinstance(each, str)]  # a menu, say, is counted as that
        aside = Aside(kind, [" ", *found, " "])
        is_block = any(isinstance(each, Break) for each in found)
        return [aside, Break.PARAGRAPH] if is_block else [aside]

    def _heading(self, children: list[Part], *, needs_number: bool) -> list[Part]:
        found = list(replace(self, in_heading=True).read(children))
        title = ""
        for each in found:
            if isinstance(each, Break) and title.strip():
                break
            if isinstance(each, str):
                title += each
        title = " ".join(title.split())[:LONGEST_TITLE]
        is_title = headings.is_numbered(title) if needs_number else bool(title)
        chapter = [Chapter(title)] if is_title and self.chapters is None else []
        return [*chapter, *with_plain_number(found)]

    def _after_page_number(self, element: Element) -> list[Part] | None:
        """Only the number is set aside: such an element may hold text too, or lack its end tag."""
        text = short_text(element, 20)
        if text is not None and PAGE_NUMBER.fullmatch(text.rstrip(". \n")):
            chapters = [chapter for each in element.find_all("a") for chapter in self._chapter(each)]
            return [*chapters, Aside(Kind.PAGE_NUMBER, [f" {text} "])]
        first = element.children[0] if element.tag in ("span", "a") and element.children else None
        if isinstance(first, Element) and first.tag == "a" and element.tag == "span":
            number_alone = self._after_page_number(first)
            if not number_alone:
                return None
            return [*self._chapter(first), *number_alone, *element.children[1:]]
        number = PAGE_NUMBER.match(first.text) if isinstance(first, Text) else None
        if not number:
            return None
        rest = Text(number.string[number.end() :])
        return [Aside(Kind.PAGE_NUMBER, [f" {number[0]} "]), " ", rest, *element.children[1:]]


def _in_language(inside: list[Part], passage: LanguageSpan) -> list[Part]:
    outer = passage.outer.spoken_in if passage.outer else None
    if passage.spoken_in == outer:
        return inside
    return [
        LanguageChange(passage.spoken_in, is_attribute=True),
        *inside,
        LanguageChange(outer, is_attribute=True),
    ]


def _with_breaks(element: Element, inside: list[Part]) -> list[Part]:
    if element.tag in tags.PARAGRAPHS:
        return [Break.PARAGRAPH, *inside] + ([] if _is_cut_by_note(element) else [Break.PARAGRAPH])
    if element.tag in tags.LINES:
        return [Break.LINE, *inside, Break.LINE]
    return inside


def _is_cut_by_note(element: Element) -> bool:
    """The parser ends a <p> at an <aside>, and the rest of the sentence follows that."""
    note = element.next_sibling if element.tag == "p" else None
    if not isinstance(note, Element) or kind_of(note, roles_of(note)) is not Kind.NOTE:
        return False
    return isinstance(note.next_sibling, Text) and bool(note.next_sibling.text.strip())


def _picture(element: Element) -> list[Part]:
    description = " ".join((element.attr("alt") or "").split())
    initial = INITIAL.fullmatch(description)
    if initial:
        return [Initial(initial["letter"])]
    return [" ", Aside(Kind.PICTURE, [f"{description} "])] if description else []


def _superscript(element: Element) -> list[Part]:
    text = short_text(element, 40)
    following = element.next_sibling
    is_numerator = isinstance(following, Text) and following.text in ("/", "⁄")
    if text is None or is_numerator:
        return [" ", *element.children]
    return [Raised(text)]


def _switch(element: Element) -> list[Part]:
    """EPUB gives one thing in several forms, of which the first that can be read is shown."""
    forms = [child for child in element.children if isinstance(child, Element)]
    for form in forms:
        if form.tag == "epub:default" or form.attr("required-namespace") in SWITCH_CASES:
            return [form]
    return [*forms[:1]]


def _ruby(element: Element) -> list[Part]:
    if short_text(element, 200) is None:
        return list(element.children)
    parts: list[Part] = []
    base = ""
    for child in element.children:
        if isinstance(child, Element) and child.tag in ("rt", "rtc"):
            parts += ruby.read(SPACES.sub(" ", base), child.text)
            base = ""
        elif isinstance(child, Text) or (isinstance(child, Element) and not is_hidden(child)):
            base += child.text
    return [*parts, SPACES.sub(" ", base) if has_words(base) else base.strip()]


def read_page(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    """HTML by itself, which may be a web page with an article."""
    text = FORMATS["html"].whole(pieces, document.name)
    page = tree.parse([text], document.name)
    streamed.put_in_place(page)
    is_whole = finder.is_whole_page(text)
    left_out = finder.surroundings(page, document.name, document.metadata) if is_whole else {}
    yield from read_tree(page, document.metadata, left_out=left_out)


def read_html(pieces: Iterable[str], name: str, metadata: Metadata) -> Iterator[Found]:
    """All of a page."""
    yield from read_tree(tree.parse(pieces, name), metadata)


def read_tree(
    page: turbohtml.Document,
    metadata: Metadata,
    *,
    chapters: Mapping[str, str] | None = None,
    left_out: Mapping[Node, Kind] | None = None,
    hidden: Set[Element] = frozenset(),
) -> Iterator[Found]:
    """`chapters` gives titles by element id. Without it, headings start chapters."""
    metadata.language = metadata.language or languages.declared(page)
    title = page.select_one("head > title")
    if title is not None:
        metadata.title = metadata.title or " ".join(title.text.split()) or None
    passages = languages.passages(page, metadata.language)
    return _Reader(chapters, passages, left_out or {}, hidden).read(page.children)
