"""The units in which a narration is matched with a book's pages."""

import re
from functools import lru_cache

from tts_cli.text.words import UNSPACED, plain_words

RAISED = "⁰¹²³⁴-⁹"
UNSEEN = "\u0300-\u036f\xad\u200b\u2060"  # accents, soft hyphens and the like, within a word
# Digits stand apart, as a note's mark may touch its word.
WORD = re.compile(rf"\d+|[{RAISED}]+|[{UNSPACED}]|(?:[^\W\d_{RAISED}{UNSPACED}][{UNSEEN}]*)+")


@lru_cache(1 << 16)
def key(word: str) -> str:
    """The same for every way to write it."""
    return "".join(plain_words(word)).casefold().lstrip("0")


def keys(text: str) -> list[str]:
    return [key(word) for word in WORD.findall(text)]
