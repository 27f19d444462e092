"""Each reader turns one format into pieces of plain text, with marks among them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engines.errors import RequestError
from tts_cli.text.decode import decode
from tts_cli.text.marks import Metadata, Piece
from tts_cli.text.readers import plain

EXTENSIONS = {
    **dict.fromkeys((".md", ".markdown", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".srt", ".vtt"), "srt"),
    ".epub": "epub",
    ".txt": "text",
}
OPENINGS = {  # for a file whose name does not tell
    "html": r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b",
    "srt": r"\s*(WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)",
}
VERBATIM = "verbatim"  # not a format that users name: the text as it stands


def read(
    blocks: Iterator[bytes], format: str | None, encoding: str | None, name: str, metadata: Metadata
) -> Iterator[Piece]:
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if format == "epub" or (
        not format and first.startswith(b"PK") and b"application/epub+zip" in first[:100]
    ):
        from tts_cli.text.readers import epub

        return plain.checked(plain.with_pauses(epub.read(blocks, name, metadata)), name)
    pieces = decode(blocks, name, encoding)
    start = next(pieces, "")
    guesses = (kind for kind, opening in OPENINGS.items() if re.match(opening, start.lstrip("\ufeff"), re.I))
    return read_text(chain([start], pieces), format or next(guesses, "text"), name, metadata)


def read_text(pieces: Iterable[str], format: str, name: str, metadata: Metadata) -> Iterator[Piece]:
    if format == VERBATIM:
        return iter(pieces)
    text = plain.unix_lines(pieces)
    found: Iterator[Piece] = text
    if format == "lines":
        found = plain.lines(text)
    elif format == "markdown":
        from tts_cli.text.readers import markdown

        found = markdown.read(text, metadata)
    elif format == "html":
        from tts_cli.text.readers import html

        found = html.read(text, name, metadata)
    elif format == "srt":
        from tts_cli.text.readers import subtitles

        found = subtitles.read(text, name)
    elif format == "epub":
        raise RequestError("An EPUB is a file, not text. Give it with -f.")
    else:
        found = plain.with_chapters(text)
    return plain.checked(plain.with_pauses(found), name)
