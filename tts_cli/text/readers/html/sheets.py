"""Which elements a book's style sheets hide. Where that depends on the device, they are taken to be shown."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Document, Element

from engines import notices

MOST_RULES = 2000  # that show or hide, for one page
MOST_SHEETS = 100  # for one page, with those that they import
HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"'()\s;]++)["']?\s*+\)?([^;{}@]*+);""", re.I)
MEDIA = re.compile(r"@media\b([^{};@]*+)\{((?:[^{}@]|\{[^{}]*+\})*+)\}", re.I)
EVERY_SCREEN = re.compile(r"(?:^|,)\s*+(?:only\s++)?(?:all|screen)\s*+(?:,|$)|^\s*+$", re.I)
NO_SCREEN = re.compile(r"\s*+(?:only\s++)?(?:print|amzn-mobi)\b[^,]*+", re.I)
SELECTOR = re.compile(r"(?:[^,()\[\]]|\([^()]*+\)|\[[^\[\]]*+\])++")
NAMESPACED = re.compile(r"(?<=\w)\|(?=\w)")  # as in [epub|type], which HTML's parser names epub:type


class StyleRule(NamedTuple):
    selector: str
    property: str
    hides: bool
    is_important: bool


class Sheet(NamedTuple):
    imports: list[tuple[str, str]]  # each link, with its media
    rules: list[StyleRule]


class Sheets:
    """Those of one book. `load` gives the text of one of its files, and none for any other path."""

    def __init__(self, load: Callable[[str], str]) -> None:
        self._load = load
        self._parsed: dict[str, Sheet] = {}

    def hidden(self, page: Document, path: str) -> set[Element]:
        rules = []
        seen: set[str] = set()
        for element in page.select("style, link[rel][href]"):
            media = element.attr("media") or ""
            if element.tag == "style":
                rules += _for_media(self._rules(_parse(element.text), path, seen), media)
            elif (element.attr("rel") or "").lower().split() == ["stylesheet"]:
                rules += self._rules(Sheet([(element.attr("href") or "", media)], []), path, seen)
            if len(rules) > MOST_RULES:
                message = (
                    f"A style sheet with over {MOST_RULES:,} rules was not applied, so hidden text is spoken."
                )
                notices.inform("input", message)
                return set()
        return _hidden(page, rules)

    def _rules(self, sheet: Sheet, path: str, seen: set[str]) -> list[StyleRule]:
        rules = []
        for link, media in sheet.imports:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link)))
            if target in seen or len(seen) >= MOST_SHEETS:
                continue
            seen.add(target)
            if target not in self._parsed:
                self._parsed[target] = _parse(self._load(target))
            rules += _for_media(self._rules(self._parsed[target], target, seen), media)
        return rules + sheet.rules


def _for_media(rules: list[StyleRule], media: str) -> list[StyleRule]:
    if EVERY_SCREEN.search(media):
        return rules
    return [] if NO_SCREEN.fullmatch(media) else [rule for rule in rules if not rule.hides]


def _parse(css: str) -> Sheet:
    css = COMMENT.sub("", css)
    rules: list[StyleRule] = []
    start = 0
    for block in MEDIA.finditer(css):
        rules += _block(css[start : block.start()])
        rules += _for_media(list(_block(block[2])), block[1])
        start = block.end()
    rules += _block(css[start:])
    return Sheet(IMPORT.findall(css), rules)


def _block(css: str) -> Iterator[StyleRule]:
    if not re.search("display|visibility", css, re.I):
        return
    from turbohtml.cssom import StyleSheet

    for rule in StyleSheet(css).rules:
        for name, hiding in HIDING.items():
            value = rule.style.get(name)
            for selector in SELECTOR.findall(rule.selector_text) if value else ():
                hides = str(value).lower() in hiding
                yield StyleRule(
                    NAMESPACED.sub(r"\\:", selector.strip()), name, hides, rule.style.important(name)
                )


def _hidden(page: Document, rules: list[StyleRule]) -> set[Element]:
    """Of the rules for one element and property, the most important, then specific, then late one holds."""
    if not any(rule.hides and _select(page, rule.selector) for rule in rules):
        return set()
    hides: dict[tuple[Element, str], bool] = {}
    for rule in sorted(rules, key=_weight):
        for element in _select(page, rule.selector):
            is_overruled = not rule.is_important and rule.property in (element.attr("style") or "").lower()
            hides[element, rule.property] = rule.hides and not is_overruled
    for element in _holding_visible(hides):
        hides.pop((element, "visibility"), None)
    return {
        element
        for (element, _), is_hidden in hides.items()
        if is_hidden and element.tag not in ("html", "body")
    }


def _holding_visible(hides: dict[tuple[Element, str], bool]) -> set[Element]:
    """Unlike `display`, `visibility` can be undone further in."""
    holders: set[Element] = set()
    for (element, name), is_hidden in hides.items():
        parent = element.parent if name == "visibility" and not is_hidden else None
        while isinstance(parent, Element) and parent not in holders:
            holders.add(parent)
            parent = parent.parent
    return holders


def _select(page: Document, selector: str) -> list[Element]:
    """Nothing for a selector that names no element, such as p::before."""
    with suppress(ValueError):
        return page.select(selector)
    return []


def _weight(rule: StyleRule) -> tuple[bool, tuple[int, ...]]:
    from turbohtml.convert import css_specificity

    with suppress(ValueError):
        return rule.is_important, css_specificity(rule.selector)[0]
    return rule.is_important, ()
