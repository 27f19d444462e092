"""A paragraph's or a run's properties, which are its own or come from its style."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

MOST_BASES = 20  # a damaged style may be based on itself
BODY = 10  # the level of what is no heading
OFF = ("0", "false", "off")


def value(element: Element | None, *path: str) -> str | None:
    """The `val` of a descendant: "" if that has none, and None if there is no such descendant."""
    for tag in path:
        element = None if element is None else element.find(tag)
    return None if element is None else element.get("val", "")


def number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,9}", text) else default


class Styles:
    def __init__(self, part: Element) -> None:
        self._by_id = {style.get("styleId"): style for style in part.findall("style")}

    def _chain(self, key: str | None) -> Iterator[Element]:
        for _ in range(MOST_BASES):
            if key is None or key not in self._by_id:
                return
            yield self._by_id[key]
            key = value(self._by_id[key], "basedOn")

    def _inherited(self, element: Element, key: str | None, *path: str) -> str | None:
        values = (value(each, *path) for each in (element, *self._chain(key)))
        return next((each for each in values if each is not None), None)

    def of_paragraph(self, paragraph: Element, *path: str) -> str | None:
        return self._inherited(paragraph, value(paragraph, "pPr", "pStyle"), "pPr", *path)

    def of_run(self, run: Element, tag: str) -> str | None:
        return self._inherited(run, value(run, "rPr", "rStyle"), "rPr", tag)

    def name(self, paragraph: Element) -> str:
        """Built-in styles have English names in every language's Word, though their ids differ."""
        key = value(paragraph, "pPr", "pStyle")
        return (value(self._by_id.get(key), "name") or key or "").lower()

    def level(self, paragraph: Element) -> int:
        """That of a heading, from 1, or else `BODY`."""
        named = re.fullmatch(r"heading ?([1-9])", self.name(paragraph))
        return int(named[1]) if named else number(self.of_paragraph(paragraph, "outlineLvl"), BODY - 1) + 1

    def is_chapter(self, paragraph: Element) -> bool:
        return self.level(paragraph) <= 2

    def is_hidden(self, run: Element, paragraph_style: str | None) -> bool:
        vanish = self.of_run(run, "vanish")
        if vanish is None:
            vanish = self._inherited(run, paragraph_style, "rPr", "vanish")
        return vanish is not None and vanish not in OFF
