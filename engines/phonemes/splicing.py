"""A sentence's phonemes, with those that were given in the place of their words."""

import re
from collections.abc import Callable

from engines.contract import Segment
from engines.phonemes import english
from engines.phonemes.symbols import VOWEL

# A word's sound depends on its neighbours ("the", a French liaison), so the text on each side of a given word is
# read with one of these in its place.
CONSONANT_FIRST, VOWEL_FIRST = "Tal", "Atal"
ENDING = re.compile(rf"(?:['’]|(?=s))(s|{'|'.join(english.ENDINGS)})\b", re.I)
SOUND = r"""[^\s.,;:!?¡¿—…"“”()]"""


def spliced(
    segment: Segment, read: Callable[[str], str], convert: Callable[[str], str], *, is_english: bool
) -> str:
    """`read` gives a voice's symbols for text, and `convert` for IPA."""
    symbols = ""
    done = 0
    for given in segment.phonemes:
        ending = ENDING.match(segment.spoken, given.end) if is_english else None
        own = convert(english.with_ending(given.ipa, ending[1].lower()) if ending else given.ipa)
        following = VOWEL_FIRST if re.match(f"[ˈˌ]?(?:{VOWEL}|Q)", own) else CONSONANT_FIRST
        symbols += _between(segment.spoken[done : given.start], read, bool(done), following) + own
        done = ending.end() if ending else given.end
    return symbols + _between(segment.spoken[done:], read, bool(done), "")


def _between(text: str, read: Callable[[str], str], follows_one: bool, following: str) -> str:
    if follows_one:
        text = CONSONANT_FIRST + re.sub(r"^(?:['’-]|(?=\w))", " ", text)
    if following:
        text = re.sub(r"(?<=\w)-?$", " ", text) + following
    symbols = read(text)
    if follows_one:
        symbols = _without_first(symbols, read(CONSONANT_FIRST))
    if following:
        symbols = _without_first(symbols[::-1], read(following)[::-1])[::-1]
    return symbols


def _without_first(symbols: str, word: str) -> str:
    """Its stress may differ in a sentence. If its sounds do too, it ends at a space or a stop."""
    sounds = re.sub("[ˈˌ]", "", word.strip())
    exact = "[ˈˌ]?".join(["", *map(re.escape, sounds)])
    return re.sub(f"^(?:{exact}[ˈˌ]?|{SOUND}*)", "", symbols, count=1)
