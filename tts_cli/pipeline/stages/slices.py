"""A segment that is made in slices, and when its first may be heard so that no gap follows."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engines.contract import Samples, Segment
from tts_cli.audio.trim import AUDIBLE
from tts_cli.pipeline.stages.guards import Fault

BREATH = 0.3  # seconds that a clause may be late, as a reader might be


@dataclass(frozen=True)
class Slice:
    """Its times are estimates, from the text and the engine's description."""

    seconds: float  # that it lasts for the listener
    work: float  # seconds, on two cores
    speed: float = 1.0  # by which its audio is still to be stretched
    clause: Segment | None = None  # if the text was cut


def head_start(slices: Sequence[Slice], slowness: float = 1.0) -> float:
    """The seconds that must pass between starting the work and playing, for each slice to come in time."""
    made = played = needed = 0.0
    for each in slices:
        made += each.work * slowness
        needed = max(needed, made - played)
        played += each.seconds
    return needed


def with_head_start(
    audio: Iterator[Samples], slices: Sequence[Slice], rate: int, clock: Callable[[], float] = time.monotonic
) -> Iterator[Samples]:
    """`audio` has a chunk for each slice. They are held until they would last while the rest is made.

    So a slow or busy machine starts later, and its audio is the same.
    """
    started = clock()
    held = np.zeros(0, np.float32)
    grace = BREATH if slices[0].clause else 0.0
    try:
        for count, samples in enumerate(audio, 1):
            held = np.concatenate([held, samples])
            slowness = (clock() - started) / sum(each.work for each in slices[:count])
            sound = np.flatnonzero(np.abs(held) > AUDIBLE)  # the quiet around it is trimmed, or kept back
            in_hand = (sound[-1] - sound[0]) / rate / slices[0].speed if len(sound) else 0.0
            if head_start(slices[count:], slowness) <= in_hand + grace:
                break
    except Fault:
        yield held
        raise
    yield held
    yield from audio
