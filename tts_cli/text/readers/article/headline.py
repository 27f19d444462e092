"""The element that shows an article's title."""

import re
from collections.abc import Mapping, Sequence

from turbohtml import Element, Node, Text

from tts_cli.text.readers.article import furniture as furniture
from tts_cli.text.readers.article.metadata import LONGEST
from tts_cli.text.readers.article.sizes import BLOCKS, Size
from tts_cli.text.readers.html import roles

MOST_CANDIDATES = 200
LEAST_SHARE = 0.4  # of a stated title that a headline makes up. The rest is the site's name


def find_headline(container: Element, sizes: Mapping[Element, Size], titles: Sequence[str]) -> Element | None:
    """One that repeats a stated title, or else the last h1 before the article's middle."""
    candidates = [each for each in _before_middle(container, sizes) if _may_be_title(each, sizes[each])]
    candidates.reverse()
    candidates.sort(key=lambda each: each.tag if each.tag in furniture.HEADINGS else "other")
    del candidates[MOST_CANDIDATES:]
    for stated in titles:
        for candidate in candidates:
            if _is_repeated(_text_of(candidate), stated):
                return candidate
    return next((each for each in candidates if each.tag == "h1"), None)


def title_of(headline: Element, titles: Sequence[str]) -> str:
    """A headline that repeats no stated title may be only the first chapter's."""
    text = _text_of(headline)
    if titles and not any(_is_repeated(text, stated) for stated in titles):
        return titles[0]
    return text


def _before_middle(container: Element, sizes: Mapping[Element, Size]) -> list[Element]:
    """A summary may stand above the headline, so the start of the prose would be too early."""
    inside = set(container.iter_elements())
    before = []
    prose = 0
    for element, size in sizes.items():
        if element.tag == "p" and element in inside:
            prose += size.prose
        if prose > sizes[container].prose / 2:
            break
        before.append(element)
    return before


def _may_be_title(element: Element, size: Size) -> bool:
    if not 0 < size.text <= LONGEST or element.tag not in BLOCKS:
        return False
    return element.tag in furniture.HEADINGS or bool(furniture.class_words(element) & {"title", "headline"})


def _is_repeated(headline: str, title: str) -> bool:
    letters = _letters(headline)
    stated = _letters(title)
    return letters in stated and len(letters) > LEAST_SHARE * len(stated)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _text_of(headline: Element) -> str:
    text = ""
    stack: list[Node] = [headline]
    while stack:
        node = stack.pop()
        if isinstance(node, Text):
            text += node.text
        elif isinstance(node, Element) and node.tag == "br":
            text += " "
        elif isinstance(node, Element) and not (furniture.is_edit_link(node) or roles.is_hidden(node)):
            stack += reversed(node.children)
    return " ".join(text.split())
