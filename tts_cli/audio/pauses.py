"""Where a recording has speech, and where it can be cut."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples

FRAME = 0.02  # seconds
QUIETEST = -90.0  # dBFS
REACH = 100  # frames on each side in which speech is sure to dip
STRETCH = 9  # frames over which a place to cut is judged, the middle ones most
ABOVE_NOISE, BELOW_PEAK = 8.0, 35.0  # dB


def levels(samples: Samples, rate: int) -> Samples:
    """Each frame's, in dBFS."""
    size = round(FRAME * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return 10 * np.log10(frames.var(1) + np.float32(10 ** (QUIETEST / 10)))


def _on_both_sides(frames: Samples) -> tuple[Samples, Samples]:
    """For each frame, those before it and those after it."""
    windows = sliding_window_view(np.pad(frames, REACH, "reflect"), REACH + 1)
    return windows[:-REACH], windows[REACH:]


def noise_floor(frames: Samples) -> Samples:
    """The higher of the two sides' least levels, so that a steady noise is floor up to its edges."""
    before, after = _on_both_sides(frames)
    return np.maximum(before.min(1), after.min(1))


def is_speech(frames: Samples) -> np.ndarray:
    before, after = _on_both_sides(frames)
    peak = np.maximum(before.max(1), after.max(1))
    return frames > np.maximum(noise_floor(frames) + ABOVE_NOISE, peak - BELOW_PEAK)


def quietest(samples: Samples, rate: int) -> int:
    """The middle of the quietest stretch, or of the whole if that is too short to tell."""
    frames = levels(samples, rate)
    if len(frames) < STRETCH:
        return len(samples) // 2
    smooth = np.convolve(frames, np.hanning(STRETCH + 2)[1:-1], "valid")
    return (int(smooth.argmin()) + STRETCH // 2) * round(FRAME * rate)


def pieces(samples: Samples, rate: int, longest: float) -> list[range]:
    """Cut it at its quietest moments, into pieces of at most `longest` seconds."""
    size = int(longest * rate)
    found = []
    start = 0
    while len(samples) - start > size:
        earliest = start + size // 2
        latest = min(start + size, len(samples) - size // 10)
        cut = earliest + quietest(samples[earliest:latest], rate)
        found.append(range(start, cut))
        start = cut
    return [*found, range(start, len(samples))]
