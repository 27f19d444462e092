"""Give a segment the same margins of quiet as every other, so that gaps are even and joins do not click."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from engines.contract import Samples

AUDIBLE = 0.004  # -48 dBFS: above this it is sound, whatever the voice
SOFTEST = 0.01  # of the peak so far: in a quiet voice, what is below AUDIBLE but above this is sound too
JUDGED = 0.06  # seconds after the first audible sample that give that peak
REACH = 0.5  # seconds before it in which the sound may have started
LEAD, TAIL, FADE = 0.04, 0.08, 0.005  # seconds; the margins hold the soft ends of words


def _threshold(peak: Samples) -> Samples:
    return np.minimum(AUDIBLE, SOFTEST * peak)


def onset(samples: Samples, rate: int) -> int:
    """Where the sound starts."""
    levels = np.abs(samples)
    audible = int((levels > AUDIBLE).argmax())
    earliest = max(0, audible - round(REACH * rate))
    opening = levels[earliest : audible + round(JUDGED * rate)]
    return earliest + int((opening > _threshold(opening.max())).argmax())


def _opening(chunks: Iterator[Samples], rate: int) -> Samples | None:
    """Enough to find the onset in, or None if there is no sound."""
    held = np.zeros(0, np.float32)
    audible = np.zeros(0, np.intp)
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        audible = np.flatnonzero(np.abs(held) > AUDIBLE)
        if not len(audible):
            held = held[-round((REACH + LEAD) * rate) - 1 :]
        elif len(held) - audible[0] >= round(JUDGED * rate):
            break
    return held if len(audible) else None


def trim(chunks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    """The result is the same however the input is cut."""
    chunks = iter(chunks)
    opening = _opening(chunks, rate)
    if opening is None:
        return
    lead = round(LEAD * rate)
    fade = np.linspace(0, 1, round(FADE * rate), dtype=np.float32)
    start = onset(opening, rate)
    opening = opening[max(0, start - lead) :]
    opening[: len(fade)] *= fade[: len(opening)]
    held = np.zeros(0, np.float32)
    peak = np.float32(0)
    end = 0  # of the sound in what is held
    for chunk in chain([np.pad(opening, (max(0, lead - start), 0))], chunks):
        levels = np.abs(chunk)
        peaks = np.maximum(peak, np.maximum.accumulate(levels))
        peak = peaks.max(initial=peak)
        loud = np.flatnonzero(levels > _threshold(peaks))
        end = len(held) + loud[-1] + 1 if len(loud) else end
        held = np.concatenate([held, chunk])
        if end > len(fade):
            yield held[: end - len(fade)]
            held = held[end - len(fade) :]
            end = len(fade)
    end += round(TAIL * rate)
    held = held[:end]
    held[-len(fade) :] *= fade[::-1]
    yield np.pad(held, (0, end - len(held)))
