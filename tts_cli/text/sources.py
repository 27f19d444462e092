"""Where the text comes from: arguments, a file, stdin or a program."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

from engines.errors import RequestError
from tts_cli.text.decode import decode

SAMPLE = 4000  # characters from which the script is judged
DOCUMENTS = {".txt", ".md", ".markdown", ".html", ".htm", ".epub", ".srt", ".vtt", ".pdf", ".docx", ".rst"}


@dataclass
class Source:
    pieces: Iterator[str]  # cut anywhere, and read only once
    sample: str
    size: int | None = None  # roughly, in characters


def from_pieces(pieces: Iterable[str], size: int | None = None, name: str = "The text") -> Source:
    """Read up to the first word, so that an empty text is refused before anything is loaded."""
    pieces, head = iter(pieces), []
    for piece in pieces:
        head.append(piece)
        if any(map(str.isalnum, piece)):
            return Source(chain(head, pieces), "".join(head).lstrip()[:SAMPLE], size)
    raise RequestError(f"{name} has no words to speak. Give some as TEXT, with -f FILE, or on stdin.")


def from_command_line(words: Sequence[str], file: str | None, encoding: str | None) -> Source:
    if words and file:
        raise RequestError("Give the text either as TEXT or with -f, not both.")
    if words:
        if len(words) == 1 and Path(words[0]).suffix.lower() in DOCUMENTS and os.path.isfile(words[0]):
            raise RequestError(f"{words[0]} is a file. To speak what it holds, use -f {words[0]}.")
        text = " ".join(words)
        if any("\udc80" <= char <= "\udcff" for char in text):  # bytes that the locale could not decode
            text = "".join(decode([os.fsencode(text)], "TEXT", encoding))
        return from_pieces([text], len(text))
    if file and file != "-":
        return from_pieces(decode(_file_blocks(file), file, encoding), _size(file), file)
    if sys.stdin is None or (not file and sys.stdin.isatty()):
        raise RequestError('There is nothing to say. Give TEXT, -f FILE, or pipe text in: tts speak "Hello."')
    return from_pieces(
        decode(_blocks(cast(BufferedReader, sys.stdin.buffer)), "stdin", encoding), name="stdin"
    )


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None


def _blocks(stream: BufferedReader) -> Iterator[bytes]:
    while block := stream.read1(1 << 16):
        yield block


def _file_blocks(path: str) -> Iterator[bytes]:
    try:
        with open(path, "rb") as stream:
            yield from _blocks(stream)
    except OSError as error:
        raise RequestError(f"Cannot read -f {path}: {error.strerror}.") from error
