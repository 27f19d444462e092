"""A recording's levels and margins, in one pass and flat memory."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engines.contract import Samples
from tts_cli.audio.blocks import with_context
from tts_cli.audio.limiter import true_levels

FLOOR = -120.0  # dB, which stands for digital silence
QUIET = 10 ** (-60 / 20)  # a margin has no sample above this
NOISE_WINDOW = 0.4  # seconds


@dataclass(frozen=True)
class Levels:
    seconds: float
    rms_db: float  # of all of it, with its pauses and margins
    true_peak_db: float
    noise_db: float  # the RMS of its quietest stretch
    head_seconds: float  # of quiet
    tail_seconds: float


def _decibels(power: float) -> float:
    return 10 * math.log10(max(power, 10 ** (FLOOR / 10)))


def rms(chunks: Iterable[Samples]) -> float:
    """In dB below a full-scale square wave."""
    energy = 0.0
    count = 0
    for chunk in chunks:
        energy += float(np.square(chunk).sum())
        count += len(chunk)
    return _decibels(energy / max(count, 1))


def levels_of(chunks: Iterable[Samples], rate: int) -> Levels:
    window = round(NOISE_WINDOW * rate)
    count = 0
    energy = peak = 0.0
    noise = math.inf
    first = None  # sample that is not quiet
    end = 0  # of the last one
    for block in with_context(chunks, 10 * window, window):
        samples = block[window:-window]
        peak = max(peak, float(true_levels(block)[window:-window].max()))
        sums = np.cumsum(np.square(block[:-window], dtype=np.float64))
        energy += sums[-1] - sums[window - 1]
        stretches = (sums[window:] - sums[:-window])[0 if count else window - 1 :]
        noise = min(noise, stretches.min(initial=math.inf) / window)
        loud = np.flatnonzero(np.abs(samples) > QUIET)
        if len(loud):
            first = count + int(loud[0]) if first is None else first
            end = count + int(loud[-1]) + 1
        count += len(samples)
    power = energy / max(count, 1)
    return Levels(
        seconds=count / rate,
        rms_db=_decibels(power),
        true_peak_db=_decibels(peak**2),
        noise_db=_decibels(min(noise, power)),
        head_seconds=(count if first is None else first) / rate,
        tail_seconds=(count - end) / rate,
    )
