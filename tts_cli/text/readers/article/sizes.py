"""How much text each element of a page shows, and how much of that trafilatura takes for the article.

trafilatura returns text, and not elements. So it is given a copy of the page in which each block carries its
number, and the numbers that come back are the article's blocks.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from turbohtml import Element, Node, Text

from tts_cli.text.passes.omissions import Kind, has_words
from tts_cli.text.readers import tags
from tts_cli.text.readers.html import roles

BLOCKS = tags.PARAGRAPHS | tags.LINES | tags.CELLS
NUMBER = re.compile(r"⟦(\d{1,9})⟧")
ATTRIBUTES = ("id", "class", "role", "itemprop", "href", "aria-hidden")  # those that trafilatura judges by
PLAIN_TAG = re.compile(r"[a-z][a-z0-9]*")
PROSE = 80  # characters outside links that make a block a paragraph of prose
MOST_ELEMENTS = 30_000
MOST_CHARACTERS = 2_000_000


class TooLargeError(Exception):
    """Its message is the limit."""


@dataclass
class Size:
    """In characters, without spaces."""

    text: int = 0
    links: int = 0
    prose: int = 0
    chosen: int = 0  # by trafilatura


@dataclass
class _Block:
    """The text between two starts or ends of block elements."""

    texts: list[tuple[Element, int, bool]] = field(default_factory=list)  # parent, length, whether in a link


@dataclass
class _Copy:
    markup: list[str] = field(default_factory=list)
    blocks: list[_Block] = field(default_factory=list)
    is_block_open: bool = False

    def add_tag(self, element: Element, *, is_end: bool) -> None:
        if element.tag in BLOCKS:
            self.is_block_open = False
        tag = element.tag if PLAIN_TAG.fullmatch(element.tag) else "div"
        if not is_end:
            given = ((name, element.attr(name)) for name in ATTRIBUTES)
            attributes = "".join(f' {name}="{escape(value)}"' for name, value in given if value)
            self.markup.append(f"<{tag}{attributes}>")
        elif tag not in tags.VOID:
            self.markup.append(f"</{tag}>")

    def add_text(self, text: str, parent: Element, *, in_link: bool) -> None:
        words = text.split()
        self.markup.append(escape(re.sub(r"\s+", " ", text).replace("⟦", "[")))
        if not has_words(text):
            return
        if not self.is_block_open:
            self.markup.append(f"⟦{len(self.blocks)}⟧")
            self.blocks.append(_Block())
            self.is_block_open = True
        self.blocks[-1].texts.append((parent, sum(map(len, words)), in_link))


def measure(body: Element) -> dict[Element, Size]:
    """For each element that is shown, in document order. Menus count for nothing."""
    sizes: dict[Element, Size] = {}
    copy = _Copy()
    open_links = 0
    characters = 0
    for node, is_end in _walk(body):
        if isinstance(node, Element):
            sizes.setdefault(node, Size())
            copy.add_tag(node, is_end=is_end)
            if node.tag == "a" and node.attr("href"):
                open_links += -1 if is_end else 1
        elif isinstance(node.parent, Element):
            copy.add_text(node.text, node.parent, in_link=open_links > 0)
            characters += len(node.text.strip())
        if len(sizes) > MOST_ELEMENTS or characters > MOST_CHARACTERS:
            raise TooLargeError(f"{MOST_ELEMENTS:,} elements and {MOST_CHARACTERS:,} characters of text")
    chosen = _chosen("".join(copy.markup))
    for number, block in enumerate(copy.blocks):
        is_prose = sum(length for _, length, in_link in block.texts if not in_link) >= PROSE
        for parent, length, in_link in block.texts:
            _add(
                sizes[parent], Size(length, length * in_link, length * is_prose, length * (number in chosen))
            )
    for element in reversed(sizes):  # inner ones first
        if isinstance(element.parent, Element) and element != body:
            _add(sizes[element.parent], sizes[element])
    return sizes


def _add(total: Size, part: Size) -> None:
    total.text += part.text
    total.links += part.links
    total.prose += part.prose
    total.chosen += part.chosen


def _walk(body: Element) -> Iterator[tuple[Element | Text, bool]]:
    """Each text, and each element at its start and at its end."""
    stack: list[tuple[Node, bool]] = [(body, False)]
    while stack:
        node, is_end = stack.pop()
        if isinstance(node, Text):
            yield node, False
        elif isinstance(node, Element) and is_end:
            yield node, True
        elif isinstance(node, Element) and (node == body or _counts(node)):
            yield node, False
            stack.append((node, True))
            stack += [(child, False) for child in reversed(node.children)]


def _counts(element: Element) -> bool:
    if roles.is_hidden(element):
        return False
    return roles.kind_of(element, roles.roles_of(element)) not in (Kind.MENU, Kind.PICTURE)


def _chosen(body: str) -> set[int]:
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for its downloads, which we do not use
    import trafilatura

    text = trafilatura.extract(f"<html>{body}</html>", fast=True, include_comments=False)
    return {int(number) for number in NUMBER.findall(text or "")}
