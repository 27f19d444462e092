"""Whether text that is still arriving has <speak> as its root element."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tts_cli.text.formats import FORMATS, XML_PROLOG

LONGEST_PROLOG = 4000  # characters
UNDECIDED = re.compile(
    rf"{XML_PROLOG}(?:<|<s|<sp|<spe|<spea|<speak|<\?[^<>]*|<!-?|<!--.*|<!d[^\[>]*(?:\[[^\]]*\]?\s*)?)?",
    re.I | re.S,
)


def peek(pieces: Iterable[str]) -> tuple[bool, Iterator[str]]:
    """The answer, and all of the pieces. It waits for no more text than it must."""
    rest = iter(pieces)
    start = ""
    for piece in rest:
        start += piece
        if len(start) >= LONGEST_PROLOG or not UNDECIDED.fullmatch(start):
            break
    return FORMATS["ssml"].opens(start[:LONGEST_PROLOG]), chain([start], rest)
