"""Where the text comes from: a string, a program, a file or stdin."""

import os
import re
import select
import stat
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BufferedReader
from itertools import chain
from typing import Any

from engines.errors import NoWordsError, RequestError
from tts_cli.text import readers
from tts_cli.text.marks import LanguageChange, Metadata, Piece, VoiceChange
from tts_cli.text.passes.chapters import selected
from tts_cli.text.passes.labels import Dialogue
from tts_cli.text.passes.omissions import Omissions, has_words
from tts_cli.text.selection import Selection
from tts_cli.text.sequence import in_sequence

SAMPLE = 4000  # characters from which the script and the language are judged
READ_AHEAD = 4_000_000  # characters of a file that are read, and so checked, before any is spoken
BLOCK = 1 << 16  # bytes
SENTENCE_END = re.compile(r"[.!?。！？\n]")


@dataclass
class Source:
    """A text in pieces, cut anywhere."""

    head: list[Piece]  # what has been read ahead
    rest: Iterator[Piece] = field(default_factory=lambda: iter(()))
    metadata: Metadata = field(default_factory=Metadata)
    size: int | None = None  # in characters, if the head is all of it
    is_arriving: bool = False  # from a pipe or a generator, so that reading on may mean waiting

    @property
    def pieces(self) -> Iterator[Piece]:
        return chain(self.head, self.rest)

    @property
    def sample(self) -> str:
        """The start of what the request's own voice says."""
        return self.samples.get(None, "")

    @cached_property
    def samples(self) -> Mapping[str | None, str]:
        """The start of what each voice says, without the passages that are marked with a language."""
        samples = defaultdict[str | None, str](str)
        voice = None
        languages: dict[bool, str | None] = {}
        for piece in self.head:
            if isinstance(piece, VoiceChange):
                voice = piece.name
            elif isinstance(piece, LanguageChange):
                languages[piece.is_attribute] = piece.tag
            if not any(languages.values()):
                samples[voice] = _extended(samples[voice], piece)
        return dict(samples)


def _extended(sample: str, piece: Piece) -> str:
    """A sample starts at the first piece with a word."""
    text = piece if isinstance(piece, str) else "\n"
    if len(sample) == SAMPLE or not (sample or has_words(text)):
        return sample
    return (sample + text).lstrip()[:SAMPLE]


def _opened(
    pieces: Iterator[Piece],
    metadata: Metadata,
    name: str,
    live: bool,
    is_ready: Callable[[], bool] = lambda: False,
) -> Source:
    """Read far enough to refuse an empty text, and to judge its language, before anything is loaded.

    Of `live` text, only a sentence is waited for. More is taken while it `is_ready`.
    """
    head = []
    sample = ""
    size = 0
    has_sentence = False
    pieces = pieces if live else _merged(pieces)
    for piece in pieces:
        head.append(piece)
        size += len(piece) if isinstance(piece, str) else 1
        sample = _extended(sample, piece)
        has_sentence = has_sentence or bool(SENTENCE_END.search(sample))
        is_enough = live and (len(sample) == SAMPLE or (has_sentence and not is_ready()))
        if is_enough or size > READ_AHEAD:
            break
    if not sample:
        raise NoWordsError(f"{name} has no words to speak. Give some as TEXT, with -f FILE, or on stdin.")
    is_whole = not live and size <= READ_AHEAD
    return Source(head, pieces, metadata, size if is_whole else None, is_arriving=live)


def _merged(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Later steps do some work for each piece, and a reader may give a word at a time."""
    held = ""
    for piece in pieces:
        if isinstance(piece, str):
            held += piece
        if held and (len(held) >= SAMPLE or not isinstance(piece, str)):
            yield held
            held = ""
        if not isinstance(piece, str):
            yield piece
    if held:
        yield held


def from_text(
    text: str | Iterable[str],
    format: str | None = None,
    name: str = "The text",
    *,
    everything: bool = False,
    chapters: str | None = None,
    cast: Mapping[str, str] | None = None,
    dialogue: Dialogue | None = None,
) -> Source:
    """Unless `everything` is kept, a notice of what was left out is given once the end is read."""
    metadata, omissions = Metadata(), Omissions(everything=everything, chapters=chapters)
    given = [text] if isinstance(text, str) else text
    pieces = readers.read_text(given, format or "text", name, metadata, omissions, cast, dialogue)
    return _opened(_with_notice(pieces, omissions, name), metadata, name, live=not isinstance(text, str))


@dataclass(frozen=True)
class Input:
    """A document that has not been read yet."""

    name: str  # for messages
    blocks: Iterator[bytes]
    format: str | None = None
    encoding: str | None = None
    is_ready: Callable[[], bool] | None = None  # of a pipe: whether its next block, or its end, needs no wait


def file_input(path: str, format: str | None = None, encoding: str | None = None) -> Input:
    """`path` may be - for stdin."""
    is_pipe = not (is_regular_file(0) if path == "-" else os.path.isfile(path))
    stream = _Stream(path)
    name = "stdin" if path == "-" else path
    return Input(name, stream.blocks(), format, encoding, stream.is_ready if is_pipe else None)


def bytes_input(data: bytes, name: str, format: str | None, encoding: str | None) -> Input:
    parts = (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
    return Input(name, parts, format, encoding)


def from_file(path: str, format: str | None = None, encoding: str | None = None, **options: Any) -> Source:
    return from_inputs([file_input(path, format, encoding)], **options)


def from_inputs(
    inputs: Sequence[Input],
    *,
    everything: bool = False,
    chapters: str | None = None,
    cast: Mapping[str, str] | None = None,
    dialogue: Dialogue | None = None,
) -> Source:
    """One after another, with the metadata of the first. The options are as for `from_text`."""

    def read(given: Input, metadata: Metadata, chapters_before: int | None = None) -> Iterator[Piece]:
        omissions = Omissions(everything=everything, chapters=chapters, chapters_before=chapters_before)
        pieces = readers.read(
            given.blocks, given.format, given.encoding, given.name, metadata, omissions, cast, dialogue
        )
        return _with_notice(pieces, omissions, given.name)

    metadata = Metadata()
    name = " with ".join(each.name for each in inputs)
    if len(inputs) == 1:
        pieces = read(inputs[0], metadata)
    else:
        pieces = in_sequence([(each.name, partial(read, each)) for each in inputs], metadata)
        if chapters is not None:
            pieces = selected(pieces, Selection.parse(chapters), name)
    pipes = [each.is_ready for each in inputs if each.is_ready]
    return _opened(pieces, metadata, name, bool(pipes), lambda: all(is_ready() for is_ready in pipes))


def _with_notice(pieces: Iterator[Piece], omissions: Omissions, name: str) -> Iterator[Piece]:
    yield from pieces
    omissions.report(name)


def is_regular_file(descriptor: int) -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(descriptor).st_mode)
    return False


def is_readable(descriptor: int, patience: float = 0.0) -> bool:
    """Whether a pipe has bytes, or has ended, within that many seconds. Raises OSError if it cannot be asked."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        deadline = time.monotonic() + patience
        with suppress(BrokenPipeError):
            while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.005)
        return True
    return bool(select.select([descriptor], [], [], patience)[0])


class _Stream:
    def __init__(self, path: str) -> None:
        self.path, self.descriptor, self.has_ended = path, -1, False

    def blocks(self) -> Iterator[bytes]:
        is_stdin = self.path == "-"
        try:
            with open(0 if is_stdin else self.path, "rb", closefd=not is_stdin) as stream:
                self.descriptor = stream.fileno()
                while block := self._read(stream):
                    yield block
        except OSError as error:
            raise RequestError(
                f"Cannot read {'stdin' if is_stdin else self.path}: {error.strerror}."
            ) from error
        self.has_ended = True

    def _read(self, stream: BufferedReader) -> bytes:
        """On Windows, a read that waits is deaf to Ctrl-C, and holds up the loading of DLLs."""
        if sys.platform == "win32":
            with suppress(OSError):
                while not is_readable(self.descriptor, 1):
                    pass
        return stream.read1(BLOCK)

    def is_ready(self) -> bool:
        with suppress(OSError, ValueError):  # it is not open yet
            return self.has_ended or is_readable(self.descriptor)
        return False


def blocks(path: str) -> Iterator[bytes]:
    """A file's bytes, or stdin's for -, as soon as they come."""
    return _Stream(path).blocks()
