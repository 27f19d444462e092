"""HTML and XHTML to the tree that a browser builds from them, within limits."""

import re
from collections.abc import Iterable
from html import escape

import turbohtml

from engines import notices
from engines.errors import RequestError
from tts_cli.text.formats import FORMATS
from tts_cli.text.readers import tags

MOST_TAGS = 100_000  # opened in a row, with no text among them
MOST_UNCLOSED = 2000  # of <, after the last >
XML_FORMS = re.compile(
    r"<(?:(?P<empty>[a-z][\w:-]*+)(?P<attributes>[^<>]*+)(?<=/)>"
    r"|(?:script|style)\b.*?(?:</(?:script|style)|\Z)"
    r"|!--.*?(?:-->|\Z)"
    r"|!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z))",
    re.I | re.S,
)


def parse(pieces: Iterable[str], name: str) -> turbohtml.Document:
    text = FORMATS["html"].whole(pieces, name)
    _check_tags(text, name)
    has_phonemes = "ssml:ph" in text  # whose lines a message may need
    document = turbohtml.parse(XML_FORMS.sub(_as_html, text), positions=has_phonemes, scripting=True)
    if any(error.code in ("eof-in-tag", "eof-in-comment") for error in document.errors[-1:]):
        notices.warn(
            "unspoken", f"{name} has a tag or comment that is never closed, which hides the rest. Close it."
        )
    return document


def _check_tags(text: str, name: str) -> None:
    unclosed = text[text.rfind(">") + 1 :]
    if unclosed.count("<") > MOST_UNCLOSED:
        raise RequestError(
            f"{name} has a tag or comment that is never closed, at {unclosed[:40]!r}. Close it."
        )
    if text.count("<") <= MOST_TAGS:
        return
    for run in re.finditer(r"(?:<[^<>]*+>\s*+)++", text):
        if run[0].count("<") - run[0].count("</") - run[0].count("/>") > MOST_TAGS:
            raise RequestError(f"{name} has over {MOST_TAGS:,} tags in a row with no text, the limit.")


def _as_html(match: re.Match[str]) -> str:
    """To HTML's parser, XHTML's <title/> or <span hidden=""/> would open an element that holds the rest."""
    if match["data"] is not None:
        return escape(match["data"])
    tag = match["empty"]
    if tag and tag.lower() not in tags.VOID:
        return f"<{tag}{match['attributes'][:-1]}></{tag}>"
    return match[0]
