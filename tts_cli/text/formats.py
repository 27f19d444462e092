"""The one table of input formats. It is read for every --help, so it imports no reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from engines.errors import RequestError

if TYPE_CHECKING:
    from tts_cli.text.document import Document
    from tts_cli.text.passes.omissions import Found

VERBATIM = "verbatim"  # not a format that users name: the text as it stands
XML_PROLOG = r"(?>\s+|<\?[^<>]*>|<!--.*?-->|<!doctype speak(?:[^\[>]|\[[^\]]*\])*+>)*+"


@dataclass(frozen=True)
class InputFormat:
    name: str
    title: str  # for messages
    reader: str  # module:function, under tts_cli.text.readers
    extensions: tuple[str, ...] = ()
    opening: str | None = None  # a pattern for the start of a file whose name does not tell
    limit: int | None = None  # characters, or bytes if it is binary; None if it is read as it arrives
    is_binary: bool = False
    yields_to_ssml: bool = False  # whether its text is SSML after all, if the root element is <speak>

    def load_reader(self) -> Callable[[Iterable[Any], "Document"], Iterator["Found"]]:
        """It takes blocks of bytes if the format is binary, and otherwise pieces of text."""
        return resolve_name(f"tts_cli.text.readers.{self.reader}")

    def opens(self, start: str) -> bool:
        if self.opening is None:
            return False
        return bool(re.match(self.opening, start.lstrip("\ufeff"), re.I | re.S))

    def whole(self, pieces: Iterable[str], name: str) -> str:
        """All of a text that cannot be read as it arrives."""
        held = []
        size = 0
        for piece in pieces:
            held.append(piece)
            size += len(piece)
            if self.limit and size > self.limit:
                raise RequestError(
                    f"{name} has over {self.limit:,} characters, the limit for {self.title}. Split it."
                )
        return "".join(held)


_ROWS = (
    InputFormat("text", "text", "plain:read", (".txt",), yields_to_ssml=True),
    InputFormat("lines", "text", "plain:read_lines"),
    InputFormat(
        "markdown", "Markdown", "markdown.reader:read", (".md", ".markdown", ".mdown"), yields_to_ssml=True
    ),
    InputFormat(
        "html",
        "HTML",
        "html.reader:read_page",
        (".html", ".htm", ".xhtml"),
        opening=r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b",
        limit=100_000_000,
    ),
    InputFormat(
        "epub",
        "EPUB",
        "epub:read",
        (".epub",),
        opening=r"PK.{0,78}application/epub\+zip",
        limit=1_000_000_000,
        is_binary=True,
    ),
    InputFormat(
        "pdf", "PDF", "pdf:read", (".pdf",), opening=r"\s*%PDF-\d", limit=1_000_000_000, is_binary=True
    ),
    InputFormat(
        "docx",
        "DOCX",
        "docx:read",
        (".docx", ".docm"),
        opening=r"(?=PK).*PK\x03\x04.{26}word/",  # a member's name follows 26 bytes of its header
        limit=1_000_000_000,
        is_binary=True,
    ),
    InputFormat(
        "mobi",
        "a Kindle book",
        "calibre:read_mobi",
        (".mobi", ".azw", ".azw3"),
        opening=r".{60}(?-i:BOOKMOBI)[^\n]{0,9}\0",
        limit=200_000_000,
        is_binary=True,
    ),
    InputFormat(
        "fb2",
        "an FB2 book",
        "calibre:read_fb2",
        (".fb2",),
        opening=rf"(?:\xef\xbb\xbf)?{XML_PROLOG}<FictionBook[\s>]",
        limit=200_000_000,
        is_binary=True,
    ),
    InputFormat(
        "srt",
        "subtitles",
        "subtitles.reader:read",
        (".srt", ".vtt"),
        opening=r"\s*(WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)",
        limit=20_000_000,
    ),
    InputFormat(
        "ass",
        "subtitles",
        "subtitles.substation:read",
        (".ass", ".ssa"),
        opening=r"\s*\[Script Info\]",
        limit=20_000_000,
    ),
    InputFormat(
        "ssml", "SSML", "ssml.reader:read", (".ssml",), opening=rf"{XML_PROLOG}<speak[\s>/]", limit=20_000_000
    ),
)
FORMATS = {row.name: row for row in _ROWS}


def named_by(path: str) -> str | None:
    """The format that a file's extension names."""
    suffix = PurePath(path).suffix.lower()
    return next((row.name for row in _ROWS if suffix in row.extensions), None)


def opened_by(start: str | bytes) -> str | None:
    """The format that opens so: a binary one for bytes, and otherwise one of text."""
    is_binary = isinstance(start, bytes)
    text = start.decode("latin-1") if isinstance(start, bytes) else start
    return next((row.name for row in _ROWS if row.is_binary == is_binary and row.opens(text)), None)
