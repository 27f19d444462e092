"""Short-time Fourier transforms and mel filters, in numpy whatever the back end."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples

# Slaney's mel scale is linear up to a knee, and logarithmic above it.
KNEE_HERTZ = 1000
KNEE_MELS = 15
LOG_STEP = np.log(6.4) / 27


def hann(size: int) -> Samples:
    """The periodic one."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


@cache
def mel_filters(rate: int, size: int, bands: int, highest: float) -> Samples:
    """[bands, bins]: Slaney's triangles of equal area, from 0 to `highest` hertz, for frames of `size`."""
    scale = np.linspace(0, KNEE_MELS + np.log(highest / KNEE_HERTZ) / LOG_STEP, bands + 2)
    corners = KNEE_HERTZ * np.where(
        scale < KNEE_MELS, scale / KNEE_MELS, np.exp((scale - KNEE_MELS) * LOG_STEP)
    )
    bins = np.fft.rfftfreq(size, 1 / rate)
    triangles = np.array([np.interp(bins, corners[i : i + 3], (0, 1, 0)) for i in range(bands)])
    return (triangles * 2 / (corners[2:] - corners[:-2])[:, None]).astype(np.float32)


def centred_stft(samples: Samples, window: Samples, hop: int) -> np.ndarray:
    return stft(np.pad(samples, len(window) // 2, "reflect"), window, hop)


def centred_inverse(spectrum: np.ndarray, window: Samples, hop: int) -> Samples:
    return InverseStft(window, hop, len(window) // 2)(spectrum, is_last=True)


def vocoder_mel(samples: Samples, filters: Samples, hop: int) -> Samples:
    """[samples // hop, bands]: the log-mel of HiFi-GAN and its heirs."""
    size = 2 * (filters.shape[1] - 1)
    spectrum = stft(np.pad(samples, (size - hop) // 2, "reflect"), hann(size), hop)
    return np.log(np.maximum(np.sqrt(np.abs(spectrum) ** 2 + 1e-9) @ filters.T, 1e-5))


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
        if trim > len(window) - hop:
            raise ValueError(f"frames of {len(window)} samples cannot be joined at a hop of {hop}")
        self.window = window
        self.hop = hop
        self.spare = -len(window) % hop  # a frame is padded to whole hops
        self.squares = np.pad(np.square(window), (0, self.spare)).reshape(-1, hop)
        self.trim = trim
        self.unwanted = trim  # that are still to come at the start
        self.open = np.zeros((2, len(self.squares) - 1, hop), np.float32)  # sums that later frames add to

    def __call__(self, spectrum: np.ndarray, *, is_last: bool) -> Samples:
        count = len(spectrum)
        frames = np.fft.irfft(spectrum, len(self.window)) * self.window
        frames = np.pad(frames, ((0, 0), (0, self.spare))).reshape(count, *self.squares.shape)
        sums = np.pad(self.open, ((0, 0), (0, count), (0, 0)))  # of the frames, and of the squared windows
        for part in reversed(range(len(self.squares))):  # the oldest frame first, so that chunks round alike
            sums[0, part : part + count] += frames[:, part]
            sums[1, part : part + count] += self.squares[part]
        self.open = sums[:, count:]
        end = sums[0].size - self.spare - self.trim if is_last else count * self.hop
        signal, envelope = sums.reshape(2, -1)[:, self.unwanted : end]
        self.unwanted = max(0, self.unwanted - end)
        return signal / np.maximum(envelope, 1e-11)
