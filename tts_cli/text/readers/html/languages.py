"""The elements of a page whose lang attribute changes the language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from turbohtml import Document, Element, Node, Text

from engines import languages
from tts_cli.text.detection import detect
from tts_cli.text.passes.omissions import has_words
from tts_cli.text.readers import tags
from tts_cli.text.readers.html import roles

FEW_WORDS = 2  # a passage of no more is a borrowing, which the voice around it reads
ENOUGH = 200  # characters by which a passage's length is judged
SAMPLE = 4000  # characters by which a chapter's language is judged
NO_LANGUAGE = frozenset("und zxx mul mis".split())
UNSPACED = {  # scripts without spaces, and the characters in a usual word
    re.compile("[\u3400-\u9fff]"): 2,
    re.compile("[\u3040-\u30ff]"): 4,
    re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"): 5,
}


@dataclass(eq=False)
class LanguageSpan:
    """An element whose language differs from that of the passage around it."""

    tag: str | None
    outer: "LanguageSpan | None" = None
    text: str = ""  # the start of its own, without that of inner passages
    is_in_long_run: bool = False
    spoken_in: str | None = None  # None is the document's language


def family_of(tag: str | None) -> str | None:
    """None for a tag that names no language."""
    code = languages.code_of(re.split("[-_]", (tag or "").strip())[0])
    return code if re.fullmatch("[a-z]{2,3}", code) and code not in NO_LANGUAGE else None


def tag_of(element: Element | None) -> str | None:
    if element is None:
        return None
    given = (element.attr("lang"), element.attr("xml:lang"))
    return next((tag.strip() for tag in given if tag and family_of(tag)), None)


def declared(page: Document) -> str | None:
    return tag_of(page.select_one("html")) or tag_of(page.select_one("body"))


def passages(page: Document, own: str | None) -> dict[Element, LanguageSpan]:
    """`own` is the language of the whole document, of which the page may be a chapter."""
    root = page.select_one("html")
    whole = LanguageSpan(declared(page) or own)
    marked = page.select(r"[lang], [xml\:lang]")
    families = {family_of(whole.tag), *(family_of(tag_of(element)) for element in marked)}
    if root is None or families <= {family_of(own), None}:
        return {}
    if whole.tag and family_of(whole.tag) != family_of(own) and _is_written_in(root, whole.tag, own):
        whole.spoken_in = whole.tag
    found: dict[Element, LanguageSpan] = {}
    _measure(_texts(root, whole, found))
    for element, passage in found.items():  # outer ones first
        assert passage.outer
        is_short = not passage.is_in_long_run and _is_short(passage.text)
        is_stamp = element.tag == "body" and own and detect(passage.text) == family_of(own)
        if is_short or is_stamp:
            passage.spoken_in = passage.outer.spoken_in
        elif family_of(passage.tag) != family_of(own):
            passage.spoken_in = passage.tag
    return {root: whole, **found}


def _is_written_in(root: Element, tag: str, own: str | None) -> bool:
    """Converters stamp one language on every chapter, so a chapter's words must bear its attribute out."""
    whole = LanguageSpan(tag)
    sample = ""
    for passage, text in _texts(root, whole, {}):
        if passage is whole:
            sample += text
        if len(sample) > SAMPLE:
            break
    family = family_of(tag) or ""
    script = languages.script_of(sample)
    if not languages.written_in(family_of(own) or "", script):
        return languages.written_in(family, script)
    return detect(sample[:SAMPLE]) == family


def _texts(
    root: Element, whole: LanguageSpan, found: dict[Element, LanguageSpan]
) -> Iterator[tuple[LanguageSpan, str]]:
    """Each text that is shown, with the passage that it is in. It adds those to `found`."""
    stack: list[tuple[Node, LanguageSpan]] = [(root, whole)]
    while stack:
        node, passage = stack.pop()
        if isinstance(node, Text):
            yield passage, node.text
        elif isinstance(node, Element) and not roles.is_hidden(node):
            tag = tag_of(node)
            if tag and family_of(tag) != family_of(passage.tag):
                passage = LanguageSpan(tag, passage)
                found[node] = passage
            if node.tag == "br" or node.tag not in tags.INLINE:
                yield passage, " "
            stack += [(child, passage) for child in reversed(node.children)]


def _measure(texts: Iterator[tuple[LanguageSpan, str]]) -> None:
    """Word processors cut a sentence into many spans, so a run of one language is also measured as one."""
    run: list[LanguageSpan] = []  # those that are not yet known to be in a long one
    run_text = ""
    family = None
    is_long = False
    for passage, text in texts:
        passage.text = _extended(passage.text, text)
        if has_words(text):
            if family_of(passage.tag) != family:
                family = family_of(passage.tag)
                run = []
                run_text = ""
                is_long = False
            run.append(passage)
        if not is_long:
            run_text = _extended(run_text, text)
            is_long = not _is_short(run_text)
        while is_long and run:
            run.pop().is_in_long_run = True
        if passage.outer:
            passage.outer.text = _extended(passage.outer.text, " ")


def _extended(start: str, text: str) -> str:
    if len(start) >= ENOUGH:
        return start
    return re.sub(r"\s+", " ", start + text)[:ENOUGH]


def _is_short(text: str) -> bool:
    words = 0.0
    for letters, per_word in UNSPACED.items():
        text, count = letters.subn(" ", text)
        words += count / per_word
    return words + sum(map(has_words, text.split())) <= FEW_WORDS
