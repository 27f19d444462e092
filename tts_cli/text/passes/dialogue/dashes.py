"""Dialogue that a dash opens, and the narrator's remarks that stand within speech with no marks around them."""

import re
from itertools import pairwise

from tts_cli.text.passes.dialogue.prose import LINE, LINE_ENDS, Prose
from tts_cli.text.passes.dialogue.quotations import (
    DASHES,
    LONGEST,
    PUNCTUATION,
    STOPS,
    Quotation,
    ends_paragraph,
    opening_after,
)
from tts_cli.text.passes.dialogue.verbs import FRENCH, VERBS

LANGUAGES = frozenset("be bg ca da el es fi fr gl hu is it lt lv nb no pl pt ro ru sv tr uk vi".split())
LINE_END = re.compile(f"[{LINE_ENDS}]")
DASH = re.compile(r"[—―–][.,;:]?|(?<=\s)-(?=\s)")
WORD_AFTER = re.compile(r"\s*(\w*)")
# As in: Bonjour, dit Marie, comment vas-tu ?
INCISE = re.compile(
    rf"(?<=[,!?…])\s+(?:(?:lui|leur|se|me)\s+)?(?:{'|'.join(FRENCH.split())})\b(?!-(?:moi|nous|tu|le|lui|donc))"
    r"(?:M\.|[^,.;:!?»])*+[,.;:]?".replace("'", "['’]")
)


def turn(text: Prose, start: int, language: str | None) -> list[Quotation]:
    """What is said after a dash at the start of a line. If the language is not known, only a long dash counts."""
    if language not in LANGUAGES and (language or text.at(start) not in "—―"):
        return []
    first = text.between(start + 1, start + 4).lstrip()[:1]
    if not (first.isupper() or first in ("¿", "¡", "…", ".")):
        return []
    said = text.between(start, end_of_turn(text, start))
    switches = [0]
    for dash in DASH.finditer(said, 2):
        if _switches(said, dash.start(), in_speech=len(switches) % 2 == 1):
            is_closer = len(switches) % 2 == 0 and not said[dash.start() - 1].isspace()
            switches.append(dash.end() if is_closer else dash.start())
    spans = list(pairwise([*switches, len(said)]))[::2]
    return [Quotation(start + first, start + last) for first, last in spans]


def end_of_turn(text: Prose, start: int) -> int:
    for place in text.places(LINE_END, start + 1, start + LONGEST):
        if text.at(place) == LINE or ends_paragraph(text, place):
            return place
        if text.at(place - 1) in STOPS and opening_after(text, place) in DASHES:
            word = text.between(place, place + 6).lstrip(f"\n \xa0{DASHES}")
            if not word[:1].islower():
                return place
    return min(text.end, start + LONGEST)


def _switches(said: str, place: int, *, in_speech: bool) -> bool:
    """Russian also has a dash for "is", but no punctuation before that one."""
    before = said[max(0, place - 3) : place]
    if before.rstrip()[-1:] in PUNCTUATION:
        return True
    following = WORD_AFTER.match(said, place + 1)
    assert following
    if not in_speech:
        return not before[-1].isspace() or not following[1].islower()
    is_attached = before[-1].isspace() and following.start(1) == place + 1
    return is_attached or following[1] in VERBS


def without_incises(text: Prose, quotation: Quotation) -> list[Quotation]:
    """French does not close a quotation for "dit-il"."""
    parts = []
    start = quotation.start
    for incise in INCISE.finditer(text.between(quotation.start, quotation.end)):
        parts.append(Quotation(start, quotation.start + incise.start()))
        start = quotation.start + incise.end()
    return [*parts, Quotation(start, quotation.end, quotation.runs_on)]
