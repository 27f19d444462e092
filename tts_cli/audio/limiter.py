"""Amplify a stream, and turn its peaks down to a ceiling with a gain that is too smooth to be heard."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples
from tts_cli.audio.blocks import with_context

STEP = 0.002  # seconds between gains
BLOCK = 2000  # steps at a time
OVERSAMPLING = 4  # as ITU-R BS.1770 has it for true peaks


def true_levels(samples: Samples) -> Samples:
    """[samples, OVERSAMPLING]: the size of the wave at each sample, and on the way to the next."""
    import soxr

    return np.abs(soxr.resample(samples, 1, OVERSAMPLING)).reshape(-1, OVERSAMPLING)


def limited(
    chunks: Iterable[Samples],
    rate: int,
    decibels: float,
    ceiling: float,
    *,
    reach: float,
    true_peaks: bool = False,
) -> Iterator[Samples]:
    """`ceiling` is in dBFS. The gain falls for twice `reach` seconds before a peak, and rises for as long after.

    It is level between peaks that are closer than that. So where this spans a period of the voice, the waves
    keep their shape.
    """
    step = max(1, round(STEP * rate))
    side = max(1, round(reach / STEP))  # in steps
    context = (2 * side + 2) * step
    smoothing = np.hanning(2 * side + 1)
    smoothing /= smoothing.sum()
    ramp = np.arange(step, dtype=np.float32) / step
    for block in with_context(chunks, BLOCK * step, context):
        steps = np.pad(block, (0, -len(block) % step))
        peaks = (true_levels(steps) if true_peaks else np.abs(steps)).reshape(len(steps) // step, -1).max(1)
        allowed = np.minimum(10 ** (decibels / 20), 10 ** (ceiling / 20) / (peaks + 1e-9))
        held = sliding_window_view(allowed, 2 * side + 2).min(1)
        gains = np.convolve(held, smoothing, "valid").astype(np.float32)[1:]  # at each step's start
        curve = (gains[:-1, None] + np.diff(gains)[:, None] * ramp).ravel()
        samples = block[context:-context]
        yield np.asarray(samples * curve[: len(samples)], np.float32)
