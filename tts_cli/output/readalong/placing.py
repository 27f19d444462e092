"""Which element of which page is lit, for each stretch of the narration."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tts_cli.output.readalong import matching
from tts_cli.output.readalong.marking import Marker, Target
from tts_cli.output.readalong.narration import Sentence
from tts_cli.output.readalong.page import BREAK, Page, Printed
from tts_cli.output.readalong.words import WORD, keys


class Spot(NamedTuple):
    """Where a word that was said is printed."""

    offset: int  # in its sentence
    end: int
    place: int  # among the book's words
    page: Page
    word: Printed


class Turn(NamedTuple):
    """From here on, this element is lit."""

    file: int
    seconds: float
    page: Page
    id: str


@dataclass
class _Stretch:
    """Of one page, which one sentence covers."""

    first: Spot
    last: Spot
    start: int
    end: int


def locate(
    sentences: Sequence[Sentence], pages: Sequence[Page], unspoken: Mapping[int, list[str]]
) -> list[list[Spot]]:
    """For each sentence, the words that were found.

    `unspoken` has the keys of each chapter that has no audio. They take their own places, so that none is mistaken
    for a chapter that has the same words.
    """
    printed = [(page, word) for page in pages for word in page.words()]
    waiting = sorted(unspoken, reverse=True)
    said: list[str] = []
    spans = []
    for sentence in sentences:
        while waiting and waiting[-1] < sentence.segment.placed.caption.chapter:
            said += unspoken[waiting.pop()]
        start = len(said)
        said += keys(sentence.text)
        spans.append(range(start, len(said)))
    said += [word for number in reversed(waiting) for word in unspoken[number]]
    places = matching.places(said, [word.key for _, word in printed], spans)
    return [
        [
            Spot(*word.span(), place, *printed[place])
            for word, place in zip(WORD.finditer(sentence.text), places[span.start : span.stop], strict=True)
            if place is not None
        ]
        for sentence, span in zip(sentences, spans, strict=True)
    ]


def turns(sentences: Sequence[Sentence], found: Sequence[list[Spot]]) -> Iterator[Turn]:
    """This marks the pages."""
    targets = _marked(sentences, found)
    lit = None
    for sentence, spots in zip(sentences, found, strict=True):
        segment = sentence.segment
        for spot in spots:
            own = targets[spot.page]
            at = bisect_right(own, spot.word.start, key=lambda target: target.start)
            if at and lit != (segment.file, spot.page, own[at - 1].id):
                lit = segment.file, spot.page, own[at - 1].id
                seconds = segment.time_at(sentence.offset + (0 if spot is spots[0] else spot.offset))
                yield Turn(segment.file, seconds, spot.page, own[at - 1].id)


def _marked(sentences: Sequence[Sentence], found: Sequence[list[Spot]]) -> dict[Page, list[Target]]:
    stretches = defaultdict[Page, list[_Stretch]](list)
    for stretch in _stretches(sentences, found):
        stretches[stretch.first.page].append(stretch)
    spoken = defaultdict[Page, list[int]](list)
    for spots in found:
        for spot in spots:
            spoken[spot.page].append(spot.word.start)
    targets = {}
    for page, own in stretches.items():
        ranges = [range(0)]
        for stretch in sorted(own, key=lambda stretch: stretch.start):
            if stretch.end > ranges[-1].stop:  # two sentences may share a picture or a formula
                ranges.append(range(max(stretch.start, ranges[-1].stop), stretch.end))
        targets[page] = Marker(page, ranges[1:], sorted(spoken[page])).mark()
    return targets


def _stretches(sentences: Sequence[Sentence], found: Sequence[list[Spot]]) -> list[_Stretch]:
    """The parts of a sentence that was spoken in several segments are joined again."""
    taken = {spot.place for spots in found for spot in spots}

    def follows(before: Spot, spot: Spot) -> bool:
        is_near = before.page is spot.page and 0 < spot.place - before.place <= matching.NEAR
        return is_near and taken.isdisjoint(range(before.place + 1, spot.place))

    stretches: list[_Stretch] = []
    for number, (sentence, spots) in enumerate(zip(sentences, found, strict=True)):
        for spot in spots:
            last = stretches[-1] if stretches and follows(stretches[-1].last, spot) else None
            if last and spot is spots[0]:
                is_on_line = BREAK not in spot.page.text[last.last.word.end : spot.word.start]
                last = last if is_on_line and sentence.goes_on_from(sentences[number - 1]) else None
            if last:
                last.last = spot
            else:
                stretches.append(_Stretch(spot, spot, _opening(sentence, spot), 0))
            stretches[-1].end = _closing(sentence, spot)
    return stretches


def _opening(sentence: Sentence, spot: Spot) -> int:
    """Where a word starts on its page, with the punctuation that the sentence has before it."""
    marks = _marks(sentence.text[max(0, spot.offset - 20) : spot.offset][::-1])
    start = spot.word.start
    return start - _covered(spot.page.text[max(0, start - 80) : start][::-1], marks)


def _closing(sentence: Sentence, spot: Spot) -> int:
    marks = _marks(sentence.text[spot.end : spot.end + 20])
    end = spot.word.end
    return end + (_covered(spot.page.text[end : end + 80], marks) if marks else 0)


def _marks(text: str) -> str:
    """Up to its first word, without spaces."""
    is_word, run = next(groupby(text, str.isalnum), (True, iter("")))
    return "" if is_word else "".join("".join(run).split())


def _covered(text: str, marks: str) -> int:
    """How much of the start of `text` is those marks, as a page may print them: among spaces, or in other forms."""
    covered = 0
    left = len(marks)
    for at, char in enumerate(text, 1):
        if not left or char.isalnum() or char == BREAK:
            break
        if not char.isspace() and unicodedata.category(char) != "Cf":
            covered = at
            left -= 1
    return covered
