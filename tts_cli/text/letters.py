"""A place in a text is the count of letters before it, as no voice, line width or punctuation changes that."""

import re
import unicodedata
from collections.abc import Iterable

from engines.errors import RequestError
from tts_cli.text.marks import Piece

NO_LETTERS = re.compile(r"[\W_]+")
ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
USUAL_SIGNS = "“”‘’—"  # without these, most English needs no pattern
GAP = re.compile(r"(?:[^\w\u0300-\u036f]|_)+")  # an accent does not part a word
SPACED = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff]"  # a letter of a script with spaces
OVERLAP = 8  # times the length of the words that are sought


def letters(text: str) -> str:
    """Its letters and digits, with no case or accents."""
    most = _folded(text).encode(errors="ignore").translate(None, ASCII_SIGNS).decode()  # first, for speed
    for sign in USUAL_SIGNS:
        most = most.replace(sign, "")
    return most if most.isascii() else NO_LETTERS.sub("", most)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold()


def find_words(words: str, pieces: Iterable[Piece]) -> int:
    """The place where these whole words first stand. It reads no further than that."""
    sought = letters(words)
    if not sought:
        raise RequestError(f"--from takes some words of the text, and {words!r} has none.")
    before = f"(?<!{SPACED})" if re.match(SPACED, sought[0]) else ""
    after = f"(?!{SPACED})" if re.match(SPACED, sought[-1]) else ""
    pattern = re.compile(before + " *".join(sought) + after)
    passed = 0  # letters before what is held
    held = ""
    for piece in pieces:
        held += _parted(piece) if isinstance(piece, str) else " "
        match = pattern.search(held, 1 if passed else 0)
        if match and match.end() < len(held):
            return passed + _count(held[: match.start()])
        cut = max(0, len(held) - OVERLAP * len(sought))
        passed += _count(held[:cut])
        held = held[cut:]
    match = pattern.search(held, 1 if passed else 0)
    if not match:
        raise RequestError(
            f"--from {words!r}: the text that would be spoken has no such words. Try fewer of them."
        )
    return passed + _count(held[: match.start()])


def _parted(text: str) -> str:
    """Its letters, with one space between words."""
    return re.sub(r"[\u0300-\u036f]", "", GAP.sub(" ", _folded(text)))


def _count(parted: str) -> int:
    return len(parted) - parted.count(" ")
