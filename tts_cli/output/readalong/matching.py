"""Find the words that were said among those that are printed, in time that grows as the two lists do.

Much that is printed is not said, and a little that is said is not printed, or is printed in another place.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]  # the index of a word that was said, and of one that is printed
Places: TypeAlias = list[int | None]  # for each word that was said
ANCHOR = 4  # words in a row that pin the two lists together, if they occur once in each
SURE = 8  # words in a row that are no coincidence
SAID_WINDOW, PRINTED_WINDOW = 100, 1000  # words that are compared with each other at once
NEAR = 8  # words; a sentence may pass over this many
FEW = 3  # words, which may match by chance


def places(said: Sequence[str], printed: Sequence[str], sentences: Sequence[range]) -> Places:
    """`sentences` are stretches of `said`. No two words get one place."""
    found: Places = [None] * len(said)
    for at, place in _in_order(said, printed):
        found[at] = place
    _drop_chance_matches(found, sentences)
    _add_moved(found, said, printed, sentences)
    _drop_chance_matches(found, sentences)
    _add_respelt(found, len(printed))
    return found


def _in_order(said: Sequence[str], printed: Sequence[str]) -> Iterator[Pair]:
    at = place = 0
    for anchor in _rising(_anchors(said, printed)):
        yield from _between(said, printed, range(at, anchor[0]), range(place, anchor[1]))
        yield anchor
        at, place = anchor[0] + 1, anchor[1] + 1
    yield from _between(said, printed, range(at, len(said)), range(place, len(printed)))


def _unique(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    first: dict[tuple[str, ...], int] = {}
    for at, run in enumerate(zip(*(words[skip:] for skip in range(ANCHOR)), strict=False)):
        first[run] = -1 if run in first else at
    return {run: at for run, at in first.items() if at >= 0}


def _anchors(said: Sequence[str], printed: Sequence[str]) -> list[Pair]:
    in_print = _unique(printed)
    starts = [(at, in_print[run]) for run, at in _unique(said).items() if run in in_print]
    return sorted({at + step: place + step for at, place in starts for step in range(ANCHOR)}.items())


def _rising(pairs: list[Pair]) -> list[Pair]:
    """The most of them whose places rise too, by patience sorting."""
    lowest: list[int] = []  # the place on which a chain of each length can end
    lengths = []
    for _, place in pairs:
        length = bisect_left(lowest, place)
        lowest[length : length + 1] = [place]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _between(said: Sequence[str], printed: Sequence[str], ats: range, span: range) -> Iterator[Pair]:
    """Where there is no anchor, the longest runs come first, a window at a time."""
    at, end, place, limit = ats.start, ats.stop, span.start, span.stop
    while limit - place > PRINTED_WINDOW and at < end and said[end - 1] == printed[limit - 1]:
        end, limit = end - 1, limit - 1
        yield end, limit
    while at < end and place < limit:
        ours = said[at : min(at + SURE, end)]
        if len(ours) == SURE and ours == printed[place : min(place + SURE, limit)]:
            yield at, place
            at, place = at + 1, place + 1
            continue
        ours = said[at : min(at + SAID_WINDOW, end)]
        theirs = printed[place : min(place + PRINTED_WINDOW, limit)]
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()[:-1]
        is_all = at + len(ours) == end and place + len(theirs) == limit
        while blocks and not is_all and blocks[-1].size < min(FEW, len(ours)):
            blocks.pop()  # what it stands for may lie beyond the window
        for block in blocks:
            yield from ((at + block.a + step, place + block.b + step) for step in range(block.size))
        if is_all:
            return
        if blocks:
            at, place = at + blocks[-1].a + blocks[-1].size, place + blocks[-1].b + blocks[-1].size
        elif limit - place > end - at:
            place += len(theirs)
        else:
            at += len(ours)


def _drop_chance_matches(found: Places, sentences: Sequence[range]) -> None:
    """A word or two, far from the rest of their sentence and not next to the sentences around it."""

    def leads_on(at: int) -> bool:
        before = found[at] if at >= 0 else -1
        return before is not None and found[at + 1 : at + 2] == [before + 1]

    for sentence in sentences:
        matched = [(at, place) for at in sentence if (place := found[at]) is not None]
        cuts = [n for n, (a, b) in enumerate(pairwise(matched), 1) if not 0 < b[1] - a[1] <= NEAR]
        for start, end in pairwise([0, *cuts, len(matched)]):
            run = [at for at, _ in matched[start:end]]
            if 0 < len(run) < min(FEW, len(sentence) / 2) and not (leads_on(run[0] - 1) or leads_on(run[-1])):
                for at in run:
                    found[at] = None


def _holes(found: Places) -> Iterator[range]:
    for is_hole, run in groupby(range(len(found)), lambda at: found[at] is None):
        ats = list(run)
        if is_hole:
            yield range(ats[0], ats[-1] + 1)


def _add_moved(
    found: Places, said: Sequence[str], printed: Sequence[str], sentences: Sequence[range]
) -> None:
    """As a note is, which is said after its paragraph. It is looked for near its neighbours."""
    taken = set(found)
    starts = {sentence.start for sentence in sentences} | {len(said)}
    for hole in list(_holes(found)):
        if len(hole) < FEW and not (hole.start in starts or hole.stop in starts):
            continue
        beside = [found[at] or 0 for at in (hole.start - 1, hole.stop) if 0 <= at < len(found)]
        reach = PRINTED_WINDOW // 2 + len(hole)
        near = {place for each in beside for place in range(max(0, each - reach), each + reach)}
        free = sorted(place for place in near - taken if place < len(printed))
        for at, index in _in_order(said[hole.start : hole.stop], [printed[place] for place in free]):
            found[hole.start + at] = free[index]
            taken.add(free[index])


def _add_respelt(found: Places, count: int) -> None:
    """A few words that stand where a few others are printed are a reading of those."""
    taken = set(found)
    for hole in list(_holes(found)):
        before = found[hole.start - 1] if hole.start else -1
        after = found[hole.stop] if hole.stop < len(found) else count
        assert before is not None and after is not None
        free = range(before + 1, after)
        if 0 < len(free) <= NEAR and len(hole) <= len(free) + FEW and taken.isdisjoint(free):
            for step in range(min(len(hole), len(free))):
                found[hole[step]] = free[step]
            found[hole[-1]] = free[-1] if len(free) > len(hole) > 1 else found[hole[-1]]
            taken.update(free)
