"""The characters that a model cannot take: give it the nearest that it can, and drop none in silence."""

import logging
from collections.abc import Callable, Iterable
from unicodedata import category

QUOTED = 60  # characters of the text
log = logging.getLogger(__name__)


def folded(text: str, knows: Callable[[str], bool]) -> str:
    """With ASCII for each letter or punctuation mark that the model does not know, as in São, Łódź and “this”."""
    unknown = [
        char for char in set(text) if not char.isascii() and category(char)[0] in "LP" and not knows(char)
    ]
    if not unknown:
        return text
    from anyascii import anyascii

    nearest = {ord(char): anyascii(char) for char in unknown}
    return text.translate(
        {point: plain for point, plain in nearest.items() if plain and all(map(knows, plain))}
    )


def report_unspoken(model: str, characters: Iterable[str], text: str) -> None:
    """Each character is named once, with the text in which it first came."""
    for character in dict.fromkeys(characters):
        log.warning(
            "%s cannot take %r (U+%04X), and leaves it out of %r. Give a reading with --lexicon.",
            model,
            character,
            ord(character),
            text[:QUOTED],
            extra={"once": f"{model} lacks {character}"},
        )
