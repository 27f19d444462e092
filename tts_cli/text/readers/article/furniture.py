"""The elements that a site puts around and among its articles, told by their tags and names."""

import re

from turbohtml import Element

from tts_cli.text.readers.html import roles

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
TAGS = frozenset(("footer", "form", "dialog", "search"))
ROLES = frozenset("banner contentinfo search dialog alertdialog toolbar".split())
NAMES = frozenset(
    "ad ads advert advertisement advertising sponsor sponsored promo banner cta popup modal "
    "cookie cookies consent share sharing sharedaddy shares social follow newsletter subscribe subscription "
    "signup related relatedposts recommended recommendations recirc popular trending latest teaser readmore "
    "comment comments respond disqus footer menu nav navigation navbar navheader navfooter breadcrumb "
    "breadcrumbs pagination pager toolbar tags byline bio timestamp toc noprint print feedback".split()
)
STORY_NAMES = frozenset("author meta date sidebar".split())  # in a manual, these name parts of the text
CAPTIONS = frozenset("caption credit credits gallery slideshow".split())
EDIT_LINKS = frozenset("mw-editsection editsection headerlink hash-link mw-cite-backlink".split())
REFERENCE_LISTS = frozenset("reflist refbegin mw-references-wrap".split())  # MediaWiki's
ADVERT_LABELS = frozenset(
    "advert,advertisement,sponsored links,anzeige,publicité,publicidad,publicidade,pubblicità".split(",")
)
LONGEST_LABEL = 20  # characters
# Names that do not say what the element is: a post's topics, what it holds, and Tailwind's conditions.
DESCRIPTIVE = re.compile(r"^(?:tag|category|has|with|no)-|[:\[]")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # of shareBar, share-bar and SHARE_BAR


def _words(name: str | None) -> set[str]:
    names = [each for each in (name or "").split() if not DESCRIPTIVE.search(each)]
    return {word.lower() for word in WORD.findall(" ".join(names))}


def class_words(element: Element) -> set[str]:
    return _words(element.attr("class"))


def is_furniture(element: Element, *, is_section: bool = False) -> bool:
    """The id of a section repeats its heading, which may well be "Comments" or "Cookies"."""
    if element.tag in TAGS or element.attr("role") in ROLES:
        return True
    if element.tag == "button":
        return element.attr("aria-expanded") is None  # one that unfolds a text is its heading
    names = class_words(element)
    if not is_section:
        names |= _words(element.attr("id"))
    return "embed" not in names and not names.isdisjoint(NAMES)


def is_beside_the_text(element: Element) -> bool:
    """Furniture on most pages. Within a manual's text, it is a note or a warning."""
    if element.tag == "aside" or element.attr("role") == "complementary":
        return True
    return not STORY_NAMES.isdisjoint(class_words(element)) or element.attr("id") == "sidebar"


def is_caption(element: Element) -> bool:
    return element.tag == "figcaption" or not class_words(element).isdisjoint(CAPTIONS)


def is_advert_label(element: Element) -> bool:
    """The word that stays where an advert was. As a heading, it may be the story's own."""
    if element.tag in HEADINGS or element.select_one(", ".join(HEADINGS)) is not None:
        return False
    return element.text.strip().lower() in ADVERT_LABELS


def is_edit_link(element: Element) -> bool:
    return not roles.roles_of(element).isdisjoint(EDIT_LINKS)


def is_reference_list(element: Element) -> bool:
    names = roles.roles_of(element)
    return not names.isdisjoint(REFERENCE_LISTS) or (element.tag == "ol" and "references" in names)
