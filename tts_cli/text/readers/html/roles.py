"""What an element is for, by its name and attributes: hidden, a note, a page number, code or a menu."""

import re

from turbohtml import Element

from tts_cli.text.passes.omissions import Kind

UNSEEN = frozenset(
    "script style title template noscript noembed noframes datalist rp iframe canvas audio video "
    "desc metadata annotation annotation-xml".split()
)
HIDING_STYLE = re.compile(r"(?:^|;)\s*+(?:display\s*:\s*none|visibility\s*:\s*hidden)\b", re.I)
FORMULA_PICTURE = re.compile("katex-html|mwe-math-fallback")  # drawn beside the same formula's MathML
PAGE_BREAKS = frozenset(("pagebreak", "page-break"))
PAGE_NUMBERS = frozenset("pagenum pageno page-number pagenumber".split())
NOTE_MARKS = frozenset("noteref backlink fnanchor footnote-ref footnote-reference footnoteref".split())
NOTES = frozenset(
    "footnote footnotes endnote endnotes rearnote rearnotes sidenote marginnote footnote-definition".split()
)
BOOK_PARTS = {  # by EPUB type, or ARIA role without its doc-
    **dict.fromkeys(("toc", "landmarks", "loi", "lot"), Kind.CONTENTS),
    **dict.fromkeys(("imprint", "copyright-page", "colophon"), Kind.IMPRINT),
    "index": Kind.INDEX,
    **dict.fromkeys(("endnotes", "footnotes", "rearnotes"), Kind.NOTES),
}
BOOK_KINDS = frozenset((*BOOK_PARTS.values(), Kind.GUTENBERG))
CODE = re.compile(r"code|highlight|programlisting|prettyprint|\blang(uage)?-|\bbrush\b", re.I)


def roles_of(element: Element) -> set[str]:
    """The whole words of its class, ARIA role and EPUB type."""
    given = f"{element.attr('class') or ''} {element.attr('role') or ''} {element.attr('epub:type') or ''}"
    return {word.removeprefix("doc-") for word in given.lower().split()}


def is_hidden(element: Element) -> bool:
    """By its own name and attributes."""
    if element.tag in UNSEEN or (element.tag == "dialog" and element.attr("open") is None):
        return True
    if element.tag in ("html", "body"):  # hidden only until a script has run
        return False
    classes = element.attr("class") or ""
    if classes and FORMULA_PICTURE.search(classes):
        return True
    if "mwe-math-mathml" in classes:  # Wikipedia hides the MathML only from the eye
        return False
    if element.attr("hidden") not in (None, "until-found"):
        return True
    return bool(HIDING_STYLE.search(element.attr("style") or ""))


def is_aside(element: Element) -> bool:
    """A book hides its notes and page numbers until they are asked for, so they are counted and not dropped."""
    roles = roles_of(element)
    return kind_of(element, roles) is not None or is_page_number(element, roles)


def short_text(element: Element, limit: int) -> str | None:
    """Its text, unless that is longer than `limit`, as it is when its end tag was forgotten."""
    text = ""
    for string in element.strings:
        text += string
        if len(text) > 10 * limit:
            return None
    return text if len(" ".join(text.split())) <= limit else None


def kind_of(element: Element, its_roles: set[str]) -> Kind | None:
    """For an element that is an aside as a whole."""
    tag = element.tag
    book_part = _book_part(element, its_roles)
    if book_part:
        return book_part
    if tag in ("nav", "select") or "navigation" in its_roles:
        return Kind.MENU
    if tag == "svg":
        return Kind.PICTURE
    if tag in ("think", "thinking"):
        return Kind.REASONING
    if tag == "pre" and _is_code(element):
        return Kind.CODE
    if its_roles & NOTES or (tag == "aside" and element.attr("epub:type") == "note"):
        return Kind.NOTE
    return None


def _book_part(element: Element, its_roles: set[str]) -> Kind | None:
    """A class such as "index" may mean anything, so only a type or a role is believed."""
    if "pg-boilerplate" in its_roles or element.attr("id") in ("pg-header", "pg-footer"):
        return Kind.GUTENBERG
    if element.tag == "a" or its_roles.isdisjoint(BOOK_PARTS):  # a link's type is that of its target
        return None
    declared = f"{element.attr('epub:type') or ''} {element.attr('role') or ''}"
    names = [word.removeprefix("doc-") for word in declared.lower().split()]
    return next((BOOK_PARTS[name] for name in names if name in BOOK_PARTS), None)


def _is_code(pre: Element) -> bool:
    """Verse and whole old books are set in <pre> too."""
    if any(isinstance(child, Element) and child.tag == "code" for child in pre.children):
        return True
    around = pre.parent.attr("class") if isinstance(pre.parent, Element) else None
    return bool(CODE.search(f"{pre.attr('class') or ''} {around or ''}"))


def is_page_number(element: Element, its_roles: set[str]) -> bool:
    """On a heading or a paragraph, the class pagebreak only starts a new page."""
    if its_roles & PAGE_NUMBERS:
        return True
    if not its_roles & PAGE_BREAKS:
        return False
    return element.tag in ("span", "a") or bool(element.attr("epub:type") or element.attr("role"))


def is_note_mark(element: Element, its_roles: set[str]) -> bool:
    is_inline = element.tag in ("a", "sup")
    is_named = its_roles & NOTE_MARKS or (is_inline and its_roles & NOTES)
    if not is_named and not is_inline:
        return False
    text = short_text(element, 12)
    if text is None or is_named:
        return text is not None
    if not re.fullmatch(r"\s*[\[(]?(\d{1,4}|[a-z]|[ivx]+|[*†‡§¶]+|[⁰¹²³⁴-⁹]+)[\])]?\s*", text):
        return False
    if element.tag == "sup":
        return element.find("a") is not None
    if "#" not in (element.attr("href") or ""):
        return False
    return not text.strip().isalnum() or element.find("sup") is not None or _touches_text(element)


def _touches_text(element: Element) -> bool:
    previous = element.previous_sibling
    while isinstance(previous, Element) and previous.tag == "a" and not previous.children:  # an anchor
        previous = previous.previous_sibling
    return previous is not None and bool(re.match(r"[\w.,;:!?”\"’)]", previous.text[-1:]))
