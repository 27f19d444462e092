"""Checks on a segment's audio as it is made. Each passes the stream on, and raises Fault as soon as one shows."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from engines.contract import Samples, Sampling, Segment, Stream
from tts_cli.audio.trim import AUDIBLE, SOFTEST
from tts_cli.text.clauses import weight

SPARE_SECONDS = 4
SLOWEST, FASTEST = 0.35, 0.02  # seconds a letter; ordinary speech takes about 0.07
WHOLE = 0.05  # seconds a letter, at least, in speech that is taken to be all of its text
QUIET, STALLED = 2.0, 4.0  # seconds of quiet that end a take: if it is whole, and if it is not
LETTERS_A_DIGIT = 5
Check: TypeAlias = Callable[[Stream], Stream]


class Fault(Exception):
    """What the engine did, to follow its name in a message."""


class Misspoken(Fault):
    """The audio is speech, but not all and only the text's. `size` is how many letters are wrong."""

    def __init__(self, complaint: str, heard: str, samples: Samples, size: int) -> None:
        super().__init__(complaint)
        self.heard = heard
        self.samples = samples
        self.size = size


def is_guarded(sampling: Sampling) -> bool:
    return not (sampling.verbatim or sampling.settings.get("frames"))


def checks_for(segment: Segment, rate: int, sampling: Sampling) -> list[Check]:
    if not is_guarded(sampling):
        return [finite]
    return [finite, partial(until_quiet, segment, rate), partial(plausible, segment.spoken, rate)]


def _letters(text: str) -> int:
    return weight("".join(filter(str.isalnum, text)))


def finite(stream: Stream) -> Stream:
    while True:
        try:
            samples = next(stream)
        except StopIteration as stop:
            return stop.value
        if not np.isfinite(samples).all():
            raise Fault("made NaN")
        yield samples


def until_quiet(segment: Segment, rate: int, stream: Stream) -> Stream:
    """Some models say their text rightly, and then go on in silence. It ends at the same sample however it is cut."""
    whole = WHOLE * rate * _letters(segment.spoken) / segment.speed
    made = 0
    peak = np.float32(0)
    first = last = None  # the positions of the first and the latest sound
    while True:
        try:
            samples = next(stream)
        except StopIteration as stop:
            return stop.value
        levels = np.abs(samples)
        peaks = np.maximum(peak, np.maximum.accumulate(levels))
        peak = peaks.max(initial=peak)
        sounds = made + np.flatnonzero((levels > SOFTEST * peaks) & (peaks > AUDIBLE))
        sounds = sounds if last is None else np.append(last, sounds)
        if len(sounds):
            first = sounds[0] if first is None else first
            last = sounds[-1]
            is_whole = sounds - first >= whole
            ends = sounds + np.where(is_whole, round(QUIET * rate), round(STALLED * rate))
            for at in np.flatnonzero(ends < np.append(sounds[1:], made + len(samples))):
                if not is_whole[at]:
                    raise Fault("fell silent too soon")
                yield samples[: max(0, ends[at] - made)]
                return True
        made += len(samples)
        yield samples


def plausible(text: str, rate: int, stream: Stream) -> Stream:
    """There is sound, and about as much as the text needs. Nothing is yielded before the first."""
    letters = weight(text) + LETTERS_A_DIGIT * sum(map(str.isdigit, text))
    longest = (SPARE_SECONDS + SLOWEST * letters) * rate
    shortest = FASTEST * rate * _letters(text)
    held = []
    made = 0
    first = last = -1  # the positions of the first and the last sound
    has_ended = False
    while made <= longest:
        try:
            samples = next(stream)
        except StopIteration as stop:
            has_ended = stop.value is not False
            break
        loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
        if len(loud):
            first = made + loud[0] if first < 0 else first
            last = made + loud[-1]
        made += len(samples)
        held.append(samples)
        if first >= 0 and made <= longest:
            yield from held
            held = []
    if first < 0:
        raise Fault("made only silence")
    if not has_ended:
        raise Fault("did not stop")
    if last - first < shortest:
        raise Fault("stopped too soon")
    return True
