"""A sentence's sound, a slice at a time. Its timing and pitch are those of the whole, so nothing falls or pauses.

The decoder's norms span all that it is given, so a slice is close to the whole's sound, but not equal to it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from engines.contract import Samples

FRAME = 600  # samples, or 25 ms
SOUNDING = 0.25  # of the range of a sentence's energy. Below it, a frame is silent
LEAD = 4  # frames of the opening silence that are decoded
SNAP = 3  # frames by which a cut may move to a quieter one
MARGIN = 2  # frames that are decoded beyond each cut
SILENT_SHARE = 0.1  # of a sentence's frames, about. The norms expect as much in a slice
FADE = np.linspace(0, 1, FRAME, dtype=np.float32)


def in_slices(
    decode: Callable[[np.ndarray], Samples], energy: Samples, cuts: Sequence[float]
) -> Iterator[Samples]:
    """`decode` gives the sound of the frames with these indices, and `energy` is that of each frame."""
    count = len(energy)
    fading = None  # the frame at the last cut, as the slice before it has it
    for start, end in pairwise(_edges(energy, cuts)):
        first = start if fading is None else start - MARGIN
        frames = np.arange(first, min(count, end + 1 + MARGIN))
        if fading is not None and end < count:  # it has neither of the sentence's silent ends
            frames = np.append(frames, np.arange(count - round(SILENT_SHARE * len(frames)), count))
        sound = decode(frames)[(start - first) * FRAME :]
        if fading is not None:
            sound[:FRAME] = fading + FADE * (sound[:FRAME] - fading)
        fading = sound[(end - start) * FRAME :][:FRAME].copy()
        yield sound[: (end - start) * FRAME]


def _edges(energy: Samples, cuts: Sequence[float]) -> list[int]:
    """Where the first slice starts, and each ends. A cut for which there is no room is left out."""
    is_sounding = energy >= energy.min() + SOUNDING * np.ptp(energy)
    onset = int(is_sounding.argmax())
    offset = len(energy) - int(is_sounding[::-1].argmax())
    ends: list[int] = []
    for share in cuts:
        low = onset + round(share * (offset - onset)) - SNAP
        high = low + 2 * SNAP + 1
        if max([onset, *ends]) + MARGIN < low and high + MARGIN < offset:
            ends.append(low + int(energy[low:high].argmin()))
    return [max(0, onset - LEAD) if ends else 0, *ends, len(energy)]
