"""The names of HTML's elements, by how they lay out their text, and what only looks like a tag."""

import re

PARAGRAPHS = frozenset(
    "p div h1 h2 h3 h4 h5 h6 blockquote pre hr ul ol dl table section article aside header footer main nav "
    "figure address details form fieldset hgroup menu dialog search body center xmp listing".split()
)
LINES = frozenset("li dt dd tr caption figcaption summary button option legend textarea".split())
CELLS = frozenset(("td", "th"))
INLINE = frozenset(
    "a b i u s q em strong span code kbd samp tt cite dfn sub sup small big mark del ins strike font abbr "
    "img br wbr tbody thead tfoot col colgroup picture source video audio iframe ruby rb rt rp".split()
)
KNOWN = PARAGRAPHS | LINES | CELLS | INLINE
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
FLAGS = frozenset(  # the attributes that need no value
    "allowfullscreen async autofocus autoplay checked contenteditable controls default defer disabled download "
    "hidden inert ismap itemscope loop markdown multiple muted noshade novalidate nowrap open playsinline "
    "readonly required reversed selected".split()
)
ATTRIBUTE = re.compile(r"""([^\s=/<>"']++)(\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?""")


def is_prose(tag: str) -> bool:
    """As in "if a<b and c>d", whose middle a browser takes for a tag. Its words are no attributes."""
    if tag.startswith(("<!", "<?")):
        return False
    attributes = ATTRIBUTE.findall(tag)[1:]
    has_quotes = any(value.endswith(("'", '"')) for _, value in attributes)
    return not has_quotes and any(not value and name.lower() not in FLAGS for name, value in attributes)
