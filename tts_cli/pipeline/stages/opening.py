"""Open live speech sooner with a model that makes a segment whole: choose which lines to slice, and where.

The choice rests on the text and the engine's description alone, so the audio does not depend on timing.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from engines.contract import Segment, Slicing
from tts_cli.pipeline.stages.cast import Cast
from tts_cli.pipeline.stages.guards import is_guarded
from tts_cli.pipeline.stages.levels import voice_of
from tts_cli.pipeline.stages.script import Item, Line
from tts_cli.pipeline.stages.slices import Slice, head_start
from tts_cli.text.breaths import Boundary, breaths
from tts_cli.text.clauses import weight
from tts_cli.text.length import SECONDS_A_CHARACTER
from tts_cli.text.marks import Cue

OPENING = 8.0  # seconds of speech, after which every line is whole
WORTHWHILE = 0.3  # seconds of waiting that slices must save
PENALTIES = {Boundary.SENTENCE: 0.0, Boundary.PUNCTUATION: 0.3, Boundary.CONJUNCTION: 0.8}  # and these too
SHORTEST, LONGEST = 0.7, 4.0  # seconds of a slice. What a pipe holds must last while the longest is made
FIRST_SHARE = 0.085  # of the segment, at least, in its first slice
HEADROOM = 2.5  # how much slower than described a machine may be, and still play a first slice at once
CLAUSE_HEADROOM = 1.1  # the same for a first clause, which is dearer to lengthen


def with_quick_opening(items: Iterable[Item], cast: Cast) -> Iterator[Item]:
    """The lines that the listener would wait for are given slices."""
    items = iter(items)
    spoken = in_hand = 0.0  # seconds
    for item in items:
        if not isinstance(item, Line | Cue):
            yield item
            continue
        if isinstance(item, Cue) or spoken > OPENING or not (slicing := _slicing(item, cast)):
            yield item
            break
        speed = cast.main.request.speed * item.part.prosody.rate
        line, slices = _Slicer(item, slicing, speed).best(in_hand)
        yield line
        seconds = sum(each.seconds for each in slices) + item.segment.pause
        in_hand = max(in_hand, head_start(slices)) + seconds - sum(each.work for each in slices)
        spoken += seconds
    yield from items


def _slicing(line: Line, cast: Cast) -> Slicing | None:
    """None too where a later stage waits for the whole take, or it must sound as it will in a file."""
    role = line.part.role
    is_levelled = len(set(map(voice_of, cast.roles))) > 1
    if cast.recognizer or is_levelled or cast.main.request.preview or not is_guarded(role.sampling):
        return None
    return role.plan.choice.engine.slicing(role.plan.choice.model)


class _Slicer:
    def __init__(self, line: Line, slicing: Slicing, speed: float) -> None:
        self.line = line
        self.slicing = slicing
        self.speed = speed / line.segment.speed  # what the model does not do itself
        self.seconds = _seconds(line.segment)

    def best(self, in_hand: float) -> tuple[Line, list[Slice]]:
        """The line as it is to be made, and its slices; if it stays whole, that is the one slice."""
        whole = [self._slice(self.seconds, is_first=True)]
        if self.slicing.rtf * self.speed * CLAUSE_HEADROOM >= 1:  # it would never get ahead
            return self.line, whole
        ways = [self._by_time()] if self.slicing.takes_cuts else self._by_clause()
        wait, line = min(ways, key=lambda way: way[0], default=(math.inf, self.line))
        if max(wait, in_hand) + WORTHWHILE > head_start(whole):
            return self.line, whole
        return line, list(line.slices)

    def _slice(self, seconds: float, *, is_first: bool, clause: Segment | None = None) -> Slice:
        slicing = self.slicing
        work = slicing.overhead + slicing.rtf * seconds + is_first * slicing.prosody_rtf * self.seconds
        return Slice(seconds / self.speed, work, self.speed, clause)

    def _by_time(self) -> tuple[float, Line]:
        """Each slice is as long as can be made while those before it play."""
        sizes = [min(self.seconds, max(SHORTEST, FIRST_SHARE * self.seconds))]
        in_hand = sizes[0] / self.speed
        while (left := self.seconds - sum(sizes)) > 0.01:
            affordable = (in_hand / HEADROOM - self.slicing.overhead) / self.slicing.rtf
            longest = min(max(affordable, sizes[0]), LONGEST)
            sizes.append(left / math.ceil(left / longest))  # so that the last is no stub
            in_hand += sizes[-1] / self.speed - HEADROOM * self._slice(sizes[-1], is_first=False).work
        cuts = tuple(end / self.seconds for end in accumulate(sizes[:-1]))
        slices = tuple(self._slice(size, is_first=at == 0) for at, size in enumerate(sizes))
        segment = replace(self.line.segment, cuts=cuts)
        return head_start(slices), replace(self.line, segment=segment, slices=slices)

    def _by_clause(self) -> Iterator[tuple[float, Line]]:
        """Each way to cut it in two whose first part lasts while the second is made, with its wait and penalty."""
        role = self.line.part.role
        shortest = max(role.plan.choice.engine.min_chars, SHORTEST / SECONDS_A_CHARACTER)
        for before, after, boundary in breaths(self.line.segment, role.language):
            first = self._slice(_seconds(before), is_first=True, clause=before)
            second = self._slice(_seconds(after), is_first=False, clause=after)
            is_long_enough = min(weight(before.spoken), weight(after.spoken)) >= shortest
            if is_long_enough and second.work * CLAUSE_HEADROOM <= first.seconds:
                yield first.work + PENALTIES[boundary], replace(self.line, slices=(first, second))


def _seconds(segment: Segment) -> float:
    """As the model makes it."""
    return weight(segment.spoken) * SECONDS_A_CHARACTER / segment.speed
