"""Join the passages that a document marks with one language, since each change ends a sentence."""

from collections.abc import Iterable, Iterator

from tts_cli.text.marks import LanguageChange, Piece
from tts_cli.text.passes.omissions import has_words


def joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Of the attributes between two words, only the last counts, and only if it changes anything."""
    in_force = LanguageChange(None, is_attribute=True)
    latest = in_force
    held: list[Piece] = []  # from a change up to the next word
    for piece in pieces:
        if isinstance(piece, LanguageChange) and piece.is_attribute:
            yield from held
            held = []
            latest = piece
        elif latest is in_force:
            yield piece
        elif isinstance(piece, str) and has_words(piece):
            yield from _change(in_force, latest)
            yield from held
            yield piece
            held = []
            in_force = latest
        else:
            held.append(piece)
    yield from _change(in_force, latest)
    yield from held


def _change(old: LanguageChange, new: LanguageChange) -> list[LanguageChange]:
    return [] if (old.tag or "").lower() == (new.tag or "").lower() else [new]
