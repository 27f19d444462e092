"""Resampling by a short, windowed sinc, as torchaudio does it.

soxr is the better filter. This one is for a network that was trained on what this one lets through.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples

ZERO_CROSSINGS = 6  # on each side
ROLL_OFF = 0.99


class SincResampler:
    def __init__(self, source: int, target: int) -> None:
        common = math.gcd(source, target)
        self.inputs = source // common  # for each `outputs` that it makes
        self.outputs = target // common
        cutoff = ROLL_OFF * min(self.inputs, self.outputs)
        self.reach = math.ceil(ZERO_CROSSINGS * self.inputs / cutoff)
        places = np.arange(-self.reach, self.reach + self.inputs) / self.inputs
        times = ((places - np.arange(self.outputs)[:, None] / self.outputs) * cutoff).clip(
            -ZERO_CROSSINGS, ZERO_CROSSINGS
        )
        window = np.cos(np.pi * times / (2 * ZERO_CROSSINGS)) ** 2
        self.kernels = (np.sinc(times) * window * cutoff / self.inputs).astype(np.float32)
        self.held = np.zeros(self.reach, np.float32)

    def __call__(self, samples: Samples) -> Samples:
        self.held = np.concatenate([self.held, samples])
        if len(self.held) < self.kernels.shape[1]:
            return self.held[:0]
        windows = sliding_window_view(self.held, self.kernels.shape[1])[:: self.inputs]
        self.held = self.held[len(windows) * self.inputs :]
        return np.einsum("wk,pk->pw", windows, self.kernels).T.reshape(-1)

    def flush(self) -> Samples:
        left = math.ceil((len(self.held) - self.reach) * self.outputs / self.inputs)
        return self(np.zeros(self.reach + self.inputs, np.float32))[:left]


def resample(samples: Samples, source: int, target: int) -> Samples:
    if source == target:
        return samples
    resampler = SincResampler(source, target)
    return np.concatenate([resampler(samples), resampler.flush()])
