"""Report the characters that a model cannot take, so that none is dropped in silence."""

import logging
from collections.abc import Iterable

QUOTED = 60  # characters of the text
log = logging.getLogger(__name__)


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
