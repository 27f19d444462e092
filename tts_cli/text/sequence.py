"""Several documents as one text. Each starts a chapter, and their chapters are numbered on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePath
from typing import TypeAlias

from engines.errors import NoWordsError, RequestError
from tts_cli.text.marks import Break, Chapter, Cue, LanguageChange, Metadata, Piece, Prosody, VoiceChange
from tts_cli.text.passes.omissions import has_words

Read: TypeAlias = Callable[[Metadata, int], Iterator[Piece]]  # given how many chapters come before
RESETS = VoiceChange(None), LanguageChange(None), LanguageChange(None, is_attribute=True), Prosody()


def in_sequence(documents: Sequence[tuple[str, Read]], metadata: Metadata) -> Iterator[Piece]:
    """`metadata` becomes that of the first. Subtitles start where the ones before them ended."""
    chapters = 0
    seconds = 0.0
    are_timed = None
    for number, (name, read) in enumerate(documents):
        own = Metadata() if number else metadata
        pieces = read(own, chapters)
        opening = list(islice(pieces, 1))
        own.epub = None
        is_timed = any(isinstance(piece, Cue) for piece in opening)
        if opening and are_timed not in (None, is_timed):
            raise RequestError(
                f"Of {documents[0][0]} and {name}, only one is timed, as subtitles. Speak them in two runs."
            )
        are_timed = is_timed
        if not is_timed:
            opening.insert(0, Chapter(own.opening_title if own.title else PurePath(name).stem))
        before, start = chapters, seconds
        for piece in _contained(chain(opening, pieces), name, own, metadata):
            if isinstance(piece, Chapter):
                piece = replace(piece, number=before + piece.number)
                chapters = piece.number
            elif isinstance(piece, Cue):
                piece = Cue(start + piece.start, start + piece.end)
                seconds = max(seconds, piece.end)
            yield piece


def _contained(pieces: Iterator[Piece], name: str, own: Metadata, whole: Metadata) -> Iterator[Piece]:
    """In its own language, and with no change of voice that outlasts it."""
    language = None
    is_empty = True
    has_changed = False
    for piece in pieces:
        if is_empty and isinstance(piece, str) and has_words(piece):
            is_empty = False
            if own.language and own.language != whole.language:
                has_changed = True
                yield LanguageChange(language or own.language, is_attribute=True)
        if isinstance(piece, LanguageChange) and piece.is_attribute:
            language = piece.tag
            if not language and own.language != whole.language:
                piece = replace(piece, tag=own.language)
        has_changed = has_changed or isinstance(piece, VoiceChange | LanguageChange | Prosody)
        yield piece
    if is_empty:
        raise NoWordsError(f"{name} has no words to speak. Leave it out.")
    yield Break.PARAGRAPH
    if has_changed:
        yield from RESETS
