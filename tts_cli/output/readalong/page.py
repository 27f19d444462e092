"""A page's text as one string, with the stretch of it that each element holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from tts_cli.output.readalong.markup import EPUB, XHTML, Element, name_of
from tts_cli.output.readalong.words import WORD, key, keys
from tts_cli.text.marks import Metadata
from tts_cli.text.passes.omissions import Omissions, text_of
from tts_cli.text.readers import tags
from tts_cli.text.readers.html.reader import read_html
from tts_cli.text.readers.html.roles import HIDING_STYLE, NOTE_MARKS, NOTES, PAGE_BREAKS, PAGE_NUMBERS, UNSEEN

BREAK = "\u2029"  # at the edge of a block, or of a line
OBJECT = "\ufffc"  # stands for an element that is lit whole or not at all
WHOLE = frozenset("ruby img select textarea".split())  # as is whatever is not XHTML, such as MathML
BLOCKS = tags.PARAGRAPHS | tags.LINES | tags.CELLS | {"tbody", "thead", "tfoot", "colgroup"}
APART = NOTES | NOTE_MARKS | PAGE_BREAKS | PAGE_NUMBERS
DEEPEST = 100  # elements


@dataclass
class Node:
    """An element, or with none, a run of text."""

    start: int
    end: int
    element: Element | None = None
    children: list["Node"] = field(default_factory=list)
    is_inline: bool = True  # with all that it holds


class Printed(NamedTuple):
    key: str
    start: int
    end: int


class Page:
    def __init__(self, path: str, root: Element, *, everything: bool) -> None:
        """`everything` is as the text was read."""
        self.path = path
        self.root = root
        self._everything = everything
        self._pieces: list[str] = []
        self._length = 0
        self._objects: list[Printed] = []
        body = root.find(f"{{{XHTML}}}body")
        self.body = Node(0, 0) if body is None else self._node(body, 0)
        self.text = "".join(self._pieces)
        self._pieces.clear()

    def words(self) -> list[Printed]:
        found = [Printed(key(word[0]), *word.span()) for word in WORD.finditer(self.text)]
        return sorted(found + self._objects, key=lambda word: word.start)

    def _append(self, text: str) -> Node:
        self._pieces.append(text)
        self._length += len(text)
        return Node(self._length - len(text), self._length)

    def _node(self, element: Element, depth: int) -> Node:
        name = name_of(element)
        is_html = bool(name) and element.tag.startswith(f"{{{XHTML}}}")
        is_block = is_html and name in BLOCKS
        edge = BREAK if is_block or name == "br" else " " if is_html and _stands_apart(element) else ""
        node = Node(self._append(edge).end, 0, element)
        if not name or (depth and _is_hidden(element)):
            pass
        elif name in WHOLE or not is_html or depth == DEEPEST:
            self._object(element)
        else:
            node.children = list(self._children(element, depth))
        node.end = self._append(edge).start
        node.is_inline = not is_block and all(child.is_inline for child in node.children)
        return node

    def _children(self, element: Element, depth: int) -> Iterator[Node]:
        if element.text:
            yield self._append(element.text)
        for child in element:
            yield self._node(child, depth + 1)
            if child.tail:
                yield self._append(child.tail)

    def _object(self, element: Element) -> None:
        """Its words are those that the reader gives it: a formula's, a ruby's reading, a drop cap's letter."""
        markup = etree.tostring(element, encoding="unicode", with_tail=False)
        found = read_html([markup], self.path, Metadata())
        words = keys(text_of(Omissions(everything=self._everything).apply(found)))
        place = self._append(OBJECT)
        self._objects += [Printed(word, place.start, place.end) for word in words]


def _stands_apart(element: Element) -> bool:
    """As a note or its mark does, from the word that it touches."""
    roles = " ".join(element.get(name, "") for name in ("class", "role", f"{{{EPUB}}}type")).lower()
    is_named = not APART.isdisjoint(roles.replace("doc-", "").split())
    return (is_named or name_of(element) == "sup") and bool(element.text or len(element))


def _is_hidden(element: Element) -> bool:
    is_styled_away = bool(HIDING_STYLE.search(element.get("style", "")))
    return name_of(element) in UNSEEN or element.get("hidden") not in (None, "until-found") or is_styled_away
