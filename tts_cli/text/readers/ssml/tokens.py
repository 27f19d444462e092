"""SSML as people write it, to tags and text. HTML's tokenizer forgives much, and expands no declared entity."""

import re
from collections.abc import Iterator
from html import escape

import turbohtml

from engines import notices
from engines.errors import RequestError
from tts_cli.text.document import Document

NAME = r"[A-Za-z][\w:.-]*+"
VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++)"""
MARKUP = re.compile(
    rf"(?P<tag></?(?P<name>{NAME})(?:\s*+{NAME}\s*+=\s*+{VALUE})*+\s*+/?\s*+>)"
    r"|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)"
    r"|(?P<comment><!--.*?(?:(?P<closed>-->)|\Z))"
    r"|(?P<declaration><\?[^<>]*+>|<!(?i:doctype)[^<>\[]*+>)"
    r"|<|&(?!#?\w{1,30};)",
    re.S,
)
BROKEN = re.compile(
    rf"</?(?:speak|voice|lang|prosody|break|say-as|sub|audio)\b|<{NAME}\s+{NAME}\s*=|<!\w", re.I
)
# After these, HTML's tokenizer would take markup for text.
RAW_TEXT = frozenset("script style title textarea xmp iframe noembed noframes noscript plaintext".split())


def tokens(text: str, document: Document) -> Iterator[turbohtml.Token]:
    return turbohtml.tokenize("".join(_mended(text, document)))


def complain(document: Document, line: int, fault: str) -> None:
    """Text that only looks like SSML is still spoken."""
    message = f"{document.name}, line {line}: {fault}"
    if not document.is_guessed:
        raise RequestError(message)
    notices.warn("input", f"{message} It is spoken as written.")


def _mended(text: str, document: Document) -> Iterator[str]:
    """A < or & that starts no markup is text. The lines stay where they are."""
    start = 0
    has_complained = False
    for match in MARKUP.finditer(text):
        yield text[start : match.start()]
        start = match.end()
        if match["tag"]:
            yield "" if match["name"].lower() in RAW_TEXT else re.sub(r"/\s*>$", " />", match[0])
        elif match["data"] is not None:
            yield escape(match["data"])
        elif match["closed"] or match["declaration"]:
            yield "<!--" + "\n" * match[0].count("\n") + "-->"
        else:
            if not has_complained and (match["comment"] or BROKEN.match(text, match.start())):
                has_complained = True
                complain(document, text.count("\n", 0, match.start()) + 1, _fault(text, match.start()))
            yield escape(match[0])
    yield text[start:]


def _fault(text: str, start: int) -> str:
    shown = text[start : start + 40].partition("\n")[0]
    if shown.startswith("<!--"):
        return "a comment is never closed. End it with -->."
    if shown.startswith("<!"):
        return f"{shown!r} declares entities, which are not read. Write their text out."
    return f"{shown!r} is not a whole tag. Check its quotes and its >."
