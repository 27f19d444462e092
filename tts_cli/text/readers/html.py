"""HTML: what a browser shows as the page's text. It keeps no tree, so depth costs nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html.parser import HTMLParser

from engines.errors import RequestError
from tts_cli.text.marks import Break, Chapter, Metadata, Piece
from tts_cli.text.readers.plain import INVISIBLE, pause_of

LONGEST_TAG = 8_000_000  # characters, which allows for pictures and scripts held in the page
MOST_TAGS = 100_000  # in a row, with no text among them
UNSEEN = frozenset(
    "script style title template noscript svg nav rt rp select iframe canvas audio video".split()
)
MAY_BE_HIDDEN = frozenset(
    "a span div section aside sup ul ol table form button".split()
)  # these must be closed
PARAGRAPHS = frozenset(
    "p div h1 h2 h3 h4 h5 h6 blockquote pre hr ul ol dl table section article aside header footer main "
    "figure address details form body center".split()
)
LINES = frozenset("li dt dd tr caption figcaption summary button option legend".split())


class _Parser(HTMLParser):
    def __init__(self, metadata: Metadata, chapters: Mapping[str, str] | None) -> None:
        super().__init__()
        self.metadata, self.chapters = metadata, chapters
        self.found: list[Piece] = []
        self.unseen, self.depth = "", 0  # the element being skipped, and how many of its kind are open
        self.heading: list[str] | None = None
        self.in_pre = self.in_row = False
        self.idle = 0  # tags since the last text

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self.idle += not self.depth
        if (
            self.chapters
            and not self.depth
            and (title := self.chapters.get(given.get("id") or given.get("name", "#")))
        ):
            self.found.append(Chapter(title))
        if self.depth:
            self.depth += tag == self.unseen
        elif tag in UNSEEN or (tag in MAY_BE_HIDDEN and given and _is_hidden(given)):
            self.unseen, self.depth = tag, 1
        elif tag == "html":
            self.metadata.language = self.metadata.language or given.get("lang") or given.get("xml:lang")
        elif tag == "break":
            self.found.append(pause_of(self.get_starttag_text() or ""))
        elif tag == "br":
            self._text("\n")
        elif tag in ("td", "th"):
            self._text(", " if self.in_row else "")
            self.in_row = False
        else:
            self._edge(tag)
            self.in_pre = self.in_pre or tag == "pre"
            if tag in ("h1", "h2") and self.chapters is None:
                self.heading = []

    def handle_endtag(self, tag: str) -> None:
        if self.depth:
            self.depth -= tag == self.unseen
        else:
            self._edge(tag)
            self.in_pre = self.in_pre and tag != "pre"

    def handle_data(self, data: str) -> None:
        data = INVISIBLE.sub("", data)
        if not self.depth:
            self._text(data if self.in_pre else re.sub(r"\s+", " ", data))
            if data.strip():
                self.in_row, self.idle = True, 0
        elif self.unseen == "title" and not self.metadata.title:
            self.metadata.title = " ".join(data.split())

    def _text(self, text: str) -> None:
        (self.found if self.heading is None else self.heading).append(text)

    def _edge(self, tag: str) -> None:
        if tag in PARAGRAPHS or tag in LINES:
            if title := " ".join("".join(self.heading or ()).split()):
                self.found += Chapter(title[:200]), title
            self.heading, self.in_row = None, False
            self.found.append(Break.PARAGRAPH if tag in PARAGRAPHS else Break.LINE)


def _is_hidden(given: Mapping[str, str]) -> bool:
    """Page numbers and footnote markers count too."""
    kind = " ".join(given.get(name, "") for name in ("epub:type", "role", "class"))
    invisible = "hidden" in given or re.search(r"display:\s*none", given.get("style", ""))
    return bool(invisible or re.search(r"\b(pagebreak|noteref|pagenum)\b", kind))


def _check_closed(unread: str, name: str) -> None:
    """The parser would try again from each <, which takes quadratic time."""
    if unread.count("<") > 2000:
        raise RequestError(f"{name} has a tag or comment that is never closed, at {unread[:40]!r}. Close it.")


def read(
    pieces: Iterable[str], name: str, metadata: Metadata, chapters: Mapping[str, str] | None = None
) -> Iterator[Piece]:
    """`chapters` gives titles by element id. Without it, h1 and h2 start chapters."""
    parser = _Parser(metadata, chapters)
    try:
        for piece in pieces:
            parser.feed(piece)
            if len(parser.rawdata) > LONGEST_TAG:
                raise RequestError(
                    f"{name} has a tag or script of over {LONGEST_TAG:,} characters, the limit."
                )
            if parser.idle > MOST_TAGS:
                raise RequestError(f"{name} has over {MOST_TAGS:,} tags in a row with no text, the limit.")
            if not parser.cdata_elem and not parser.rawdata.startswith("<!--"):
                _check_closed(parser.rawdata, name)
            yield from parser.found
            parser.found.clear()
        _check_closed("" if parser.cdata_elem else parser.rawdata, name)
        parser.close()
    except AssertionError as error:  # how the parser refuses a declaration
        raise RequestError(f"{name} is not HTML that can be read ({error}). Save it again.") from error
    parser.depth = 0
    parser.handle_endtag("body")
    yield from parser.found
