"""Hold a segment's first slices back until no gap would follow them."""

import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engines.contract import Samples
from tts_cli.audio.trim import AUDIBLE
from tts_cli.pipeline.stages.guards import Fault
from tts_cli.pipeline.stages.slices import BREATH, Slice, head_start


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
