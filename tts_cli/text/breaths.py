"""Where a reader would breathe in a segment, so that what comes before can be spoken alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from engines.contract import Segment
from tts_cli.text.abbreviations import may_be_shortened
from tts_cli.text.clauses import cut_at, has_speech
from tts_cli.text.segments import CLAUSE_PAUSE, SENTENCE_PAUSE


class Boundary(Enum):
    SENTENCE = 0
    PUNCTUATION = 1
    CONJUNCTION = 2


CLOSERS = '["”’»)」』）]*'
SENTENCE_END = re.compile(rf"(\w*)[.!?।؟]{CLOSERS} |[。！？]{CLOSERS}")
PUNCTUATION = re.compile(rf"[,;:—–،]{CLOSERS} |(?<=\w)—(?=\w)|[，、；：]{CLOSERS}")
# English words that open a clause. "And" and "or" do only before a subject: not in "black and white".
CONJUNCTION = re.compile(
    r"(\w+) (?=(?:but|because|although|though|whereas|while|when|where|whether|unless|until|if|which|who"
    r"|(?:and|or|so|that|before|after|since) (?:I|you|he|she|it|we|they|there|then|the))\b)"
)
BOUND = frozenset(  # to a conjunction that follows, as in "of which" and "even if"
    "a about all and as at but by even except for from in just not of on only or so that the through to with".split()
)
PAUSES = {Boundary.SENTENCE: SENTENCE_PAUSE, Boundary.PUNCTUATION: CLAUSE_PAUSE, Boundary.CONJUNCTION: 0.0}


class Breath(NamedTuple):
    before: Segment  # with the pause, at speed 1
    after: Segment
    boundary: Boundary


def breaths(segment: Segment, language: str) -> Iterator[Breath]:
    """None is inside a name, a word with phonemes, or the reading of a number or an abbreviation."""
    text = segment.spoken
    whole = [range(each.start + 1, each.end) for each in segment.phonemes]
    for reading in filter(None, segment.readings):
        whole += (range(match.start() + 1, match.end()) for match in re.finditer(re.escape(reading), text))
    for at, boundary in _boundaries(text, language):
        if any(at in stretch for stretch in whole):
            continue
        before, after = cut_at(segment, at)
        # A model would end a bare clause as it does a sentence.
        spoken = before.spoken + "," * (boundary is Boundary.CONJUNCTION)
        if has_speech(before) and has_speech(after):
            yield Breath(
                replace(before, spoken=spoken, pause=PAUSES[boundary]), replace(after, pause=0), boundary
            )


def _boundaries(text: str, language: str) -> Iterator[tuple[int, Boundary]]:
    for match in SENTENCE_END.finditer(text):
        word = match[1]
        is_shortened = word and "." in match[0] and (len(word) == 1 or may_be_shortened(word, language))
        if not (is_shortened or text[match.end() :][:1].islower()):
            yield match.end(), Boundary.SENTENCE
    for match in PUNCTUATION.finditer(text):
        if not _is_in_name(text, match.end(), reach=1):
            yield match.end(), Boundary.PUNCTUATION
    for match in CONJUNCTION.finditer(text if language == "en" else ""):
        if match[1].lower() not in BOUND and not _is_in_name(text, match.end(), reach=3):
            yield match.end(), Boundary.CONJUNCTION


def _is_in_name(text: str, at: int, reach: int) -> bool:
    """As in "Paris, Texas", "May 5, 1990" and "Beauty and the Beast". `reach` is in words."""

    def is_marked(word: str) -> bool:
        return word != "I" and (word[0].isupper() or word[0].isdigit())

    before = re.findall(r"\w+", text[:at])[-1:]
    after = re.findall(r"\w+", text[at:])[:reach]
    return any(map(is_marked, before)) and any(map(is_marked, after))
