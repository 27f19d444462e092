"""Give each sentence of a page an element with an id, and change nothing that is shown."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, pairwise
from typing import NamedTuple

from tts_cli.output.readalong.markup import XHTML, Element, name_of
from tts_cli.output.readalong.page import Node, Page

SENTENCE = "tts-sentence"  # the class of the spans that are added
DIVISIBLE = frozenset("i b em strong u s small cite".split())  # two in a row look like one
PLAIN_ID = re.compile(r"[\w.:-]+")


class Target(NamedTuple):
    start: int  # in the page's text
    id: str


class Marker:
    """A sentence gets several elements where one cannot hold it, as when it runs out of a link or a cell."""

    def __init__(self, page: Page, sentences: Sequence[range], spoken: Sequence[int]) -> None:
        """Both are in the order of the page's text. `spoken` has the start of each word that was said."""
        self.text = page.text
        self.body = page.body
        self.sentences = sentences
        self.edges = [edge for sentence in sentences for edge in (sentence.start, sentence.stop)]
        self.spoken = spoken
        taken = {element.get("id") for element in page.root.iter("{*}*")}
        self.ids = (name for number in count(1) if (name := f"tts-{number}") not in taken)

    def mark(self) -> list[Target]:
        return list(self._within(self.body))

    def _within(self, node: Node) -> Iterator[Target]:
        if not node.children or not self._is_spoken(node.start, node.end):
            return
        content: list[str | Element] = []
        parts = [part for child in node.children for part in self._divided(child)]
        for sentence, group in groupby(parts, self._owner):
            run = list(group)
            if sentence is not None and self._is_spoken(run[0].start, run[-1].end):
                yield from self._whole(run, node.element, content)
            else:
                for part in run:
                    yield from self._within(part)
                content += map(self._content, run)
        _fill(node.element, content)

    def _whole(self, run: list[Node], parent: Element, content: list[str | Element]) -> Iterator[Target]:
        """Neighbours that belong to one sentence."""
        shown = [part for part in run if self.text[part.start : part.end].strip()]
        are_elements = all(part.element is not None and _has_plain_id(part.element) for part in shown)
        if are_elements and (len(shown) == 1 or _are_lines(shown, run)):
            for part in shown:
                if self._is_spoken(part.start, part.end):
                    yield Target(part.start, self._id(part.element))
            content += map(self._content, run)
            return
        span = parent.makeelement(f"{{{XHTML}}}span", {"class": SENTENCE})
        _fill(span, [self._content(part) for part in run])
        content.append(span)
        yield Target(run[0].start, self._id(span))

    def _id(self, element: Element) -> str:
        if element.get("id") is None:
            element.set("id", next(self.ids))
        return element.get("id")

    def _content(self, node: Node) -> str | Element:
        return self.text[node.start : node.end] if node.element is None else node.element

    def _is_spoken(self, start: int, end: int) -> bool:
        return bisect_left(self.spoken, start) < bisect_left(self.spoken, end)

    def _shown(self, node: Node) -> tuple[int, int]:
        """An element's stretch, without the spaces at its ends."""
        text = self.text[node.start : node.end]
        if node.element is None or not text.strip():
            return node.start, node.end
        return node.end - len(text.lstrip()), node.start + len(text.rstrip())

    def _owner(self, node: Node) -> int | None:
        """The sentence that holds all of it, if it can be lit along with its neighbours."""
        is_row = (
            name_of(node.element) == "tr" and _has_plain_id(node.element) if not node.is_inline else False
        )
        start, end = self._shown(node)
        index, is_inside = divmod(bisect_right(self.edges, start), 2)
        return (
            index if is_inside and end <= self.sentences[index].stop and (node.is_inline or is_row) else None
        )

    def _divided(self, node: Node) -> Iterator[Node]:
        """Text is cut at each sentence's edges. So is a bare <i> or the like that a sentence runs out of."""
        start, end = self._shown(node)
        first, last = bisect_right(self.edges, start), bisect_left(self.edges, end)
        cuts = sorted(set(self.edges[first:last]))
        if node.element is None:
            yield from (Node(*part) for part in pairwise([node.start, *cuts, node.end]))
            return
        element = node.element
        is_bare = name_of(element) in DIVISIBLE and not element.attrib and not len(element) and node.children
        if not cuts or not is_bare:
            yield node
            return
        runs_in = first % 2 and self._is_spoken(self.edges[first - 1], start)
        runs_out = last % 2 and self._is_spoken(end, self.edges[last])
        cuts = sorted({*cuts[: bool(runs_in)], *cuts[len(cuts) - bool(runs_out) :]})
        for start, end in pairwise([node.start, *cuts, node.end]):
            part = element.makeelement(element.tag)
            part.text = self.text[start:end]
            yield replace(node, start=start, end=end, element=part, children=[Node(start, end)])


def _are_lines(shown: list[Node], run: list[Node]) -> bool:
    """Rows, or spans that a sheet may set as lines of verse only while they are their parent's children."""
    names = {name_of(part.element) for part in shown}
    has_break = any(name_of(part.element) == "br" for part in run if part.element is not None)
    have_classes = all(part.element is not None and part.element.get("class") for part in shown)
    return "tr" in names or (names == {"span"} and (has_break or have_classes))


def _has_plain_id(element: Element) -> bool:
    """Or none yet."""
    return bool(PLAIN_ID.fullmatch(element.get("id", "none")))


def _fill(element: Element, content: list[str | Element]) -> None:
    """What stays in `element` is not taken out first, which would make lxml declare its namespaces anew."""
    kept = {item for item in content if not isinstance(item, str)}
    for child in [child for child in element if child not in kept]:
        element.remove(child)
    element.text = None
    last: Element = None
    for is_text, run in groupby(content, lambda item: isinstance(item, str)):
        if not is_text:
            for last in run:
                last.tail = None
                element.append(last)
        elif last is None:
            element.text = "".join(run)
        else:
            last.tail = "".join(run)
