"""Short-time Fourier transforms, in numpy whatever the back end."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples


def stft(samples: Samples, window: Samples, hop: int) -> np.ndarray:
    """[frames, bins]. The caller does any padding."""
    if len(samples) < len(window):
        return np.zeros((0, len(window) // 2 + 1), np.complex64)
    return np.fft.rfft(sliding_window_view(samples, len(window))[::hop] * window)


def polar(magnitude: np.ndarray, phase: np.ndarray) -> np.ndarray:
    spectrum = np.empty(phase.shape, np.complex64)
    spectrum.real = magnitude * np.cos(phase)
    spectrum.imag = magnitude * np.sin(phase)
    return spectrum


class InverseStft:
    """One signal's frames to its samples, as they come. `trim` samples are cut from each end."""

    def __init__(self, window: Samples, hop: int, trim: int) -> None:
        if len(window) % hop or trim > len(window) - hop:
            raise ValueError(f"frames of {len(window)} samples cannot be joined at a hop of {hop}")
        self.window = window
        self.hop = hop
        self.trim = trim
        self.unwanted = trim  # that are still to come at the start
        self.open = np.zeros((2, len(window) // hop - 1, hop), np.float32)  # sums that later frames add to

    def __call__(self, spectrum: np.ndarray, *, is_last: bool) -> Samples:
        count = len(spectrum)
        overlap = len(self.window) // self.hop
        frames = (np.fft.irfft(spectrum, len(self.window)) * self.window).reshape(count, overlap, self.hop)
        squares = np.square(self.window).reshape(overlap, self.hop)
        sums = np.pad(self.open, ((0, 0), (0, count), (0, 0)))  # of the frames, and of the squared windows
        for part in reversed(
            range(overlap)
        ):  # the oldest frame first, so that chunks round as the whole does
            sums[0, part : part + count] += frames[:, part]
            sums[1, part : part + count] += squares[part]
        self.open = sums[:, count:]
        end = sums[0].size - self.trim if is_last else count * self.hop
        signal, envelope = sums.reshape(2, -1)[:, self.unwanted : end]
        self.unwanted = max(0, self.unwanted - end)
        return signal / np.maximum(envelope, 1e-11)
