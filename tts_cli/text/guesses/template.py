"""A lexicon to fill in. Each word's line is a comment, so it changes nothing until its # is taken away."""

import re
from collections.abc import Iterable

from tts_cli.text.guesses import Guess

HEADING = """\
# Each word is followed by what the voice would say. To correct one, take away the # before it,
# and write a respelling, IPA between slashes, or both. Lines that start with # change nothing.
"""
OFFERED = re.compile(r"^\s*#\s*(\S+) =", re.M)


def extended(text: str, found: Iterable[Guess]) -> tuple[str, int]:
    """The lexicon with the words that it does not offer yet after all that it has, and how many those are."""
    offered = {word.lower() for word in OFFERED.findall(text)}
    new = [_lines(guess) for guess in found if guess.word.lower() not in offered]
    added = ("" if text.strip() else HEADING) + "".join(new)
    if new and text and not text.endswith("\n"):
        added = f"\n{added}"
    return text + (added.replace("\n", "\r\n") if "\r\n" in text else added), len(new)


def _lines(guess: Guess) -> str:
    reading = f"/{guess.phonemes}/" if guess.phonemes else guess.word
    times = "once" if guess.count == 1 else f"{guess.count:,} times"
    return f"\n# {times}: {guess.context}\n# {guess.word} = {reading}\n"
