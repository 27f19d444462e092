"""The characters that a model cannot take: give it the nearest that it can, and drop none in silence."""

from collections.abc import Callable, Iterable
from unicodedata import category

from engines import notices

QUOTED = 60  # characters of the text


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
        notices.warn(
            "unspoken",
            f"{model} cannot take {character!r} (U+{ord(character):04X}), and leaves it out of "
            f"{text[:QUOTED]!r}. Give a reading with --lexicon.",
            topic=f"{model} lacks {character}",
        )
