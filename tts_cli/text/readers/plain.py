"""Plain text, and the checks that every format shares. None depends on how the text is cut."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from engines.errors import RequestError
from tts_cli.text.buffer import TextBuffer
from tts_cli.text.document import Document
from tts_cli.text.marks import Break, Chapter, Piece
from tts_cli.text.passes.omissions import Found
from tts_cli.text.readers import reasoning
from tts_cli.text.readers.headings import Headings

LONGEST_WORD = 5000  # characters; anything longer is data
BLOCK = 1 << 16
SPACING = r"[\s\u0e00-\u0eff\u2e80-\uffef]"  # Thai and CJK need no spaces. Slow to compile
RETURN = re.compile("\r\n?")
LINE_SEPARATOR = re.compile("[\v\x85\u2028]")
PAGE_SEPARATOR = re.compile("[\f\u2029]")
INVISIBLE = re.compile("[\0-\x08\x0e-\x1a\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")


def unix_lines(pieces: Iterable[str], watch: Callable[[str], None]) -> Iterator[str]:
    """Also drops invisible characters, and cuts long pieces. `watch` sees the lines as an editor counts them."""
    after_return = False
    for whole in pieces:
        for at in range(0, len(whole), BLOCK):
            piece = whole[at : at + BLOCK]
            text = piece.removeprefix("\n") if after_return else piece
            after_return = piece.endswith("\r")
            text = RETURN.sub("\n", INVISIBLE.sub("", text))
            watch(text)
            yield LINE_SEPARATOR.sub("\n", PAGE_SEPARATOR.sub("\n\n", text))


def read(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    return reasoning.split(pieces, _with_chapters)


def read_lines(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    return reasoning.split(pieces, _lines)


def _lines(pieces: Iterable[str]) -> Iterator[Piece]:
    for piece in pieces:
        for part in re.split("(\n)", piece):
            yield part
            if part == "\n":
                yield Break.LINE


def _with_chapters(pieces: Iterable[str]) -> Iterator[Piece]:
    """Mark a line such as "Chapter 4: The Storm" or "XIV" that opens a paragraph."""
    text = TextBuffer(chain(pieces, ["\n"]))
    headings = Headings(text)
    while text.peek():
        line = headings.line()
        if line:
            yield from (Chapter(" ".join(line.split())), text.take(len(line)), Break.LINE)
        yield from _paragraph(text, headings)


def _paragraph(text: TextBuffer, headings: Headings) -> Iterator[str]:
    """The text up to the end of the next blank line, or to a heading, as it comes."""
    is_blank = True  # the line so far
    while text.peek():
        end = text.text.find("\n", text.at) + 1 or len(text.text)
        part = text.take(end - text.at)
        yield part
        is_blank = is_blank and part.isspace()
        if part.endswith("\n"):
            if is_blank or headings.is_within_paragraph():
                return
            is_blank = True


def checked(pieces: Iterable[Piece], name: str) -> Iterator[Piece]:
    unchecked = ""
    for piece in pieces:
        unchecked = unchecked + piece if isinstance(piece, str) else ""
        if len(unchecked) > LONGEST_WORD:
            words = re.split(SPACING, unchecked)
            if max(map(len, words)) > LONGEST_WORD:
                raise RequestError(
                    f"{name} has more than {LONGEST_WORD} characters without a space, which is the limit. "
                    "That looks like data; take it out."
                )
            unchecked = words[-1]
        yield piece
