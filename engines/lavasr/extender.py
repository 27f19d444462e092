"""The network that extends a band: a log-mel of 48 kHz audio, of which it reads the lowest 8.7 kHz, and a Vocos."""

import numpy as np

from engines.codecs.vocos import Head, Vocos
from engines.contract import Samples
from engines.nn.backends.dtypes import widen
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.signal.spectra import stft
from engines.nn.weights.checkpoint import Weights

HEAD = Head(hop=512, is_centred=False, loudest=1000)
FLOOR = 1e-5


class Extender:
    def __init__(self, weights: Weights) -> None:
        self.vocos = Vocos(weights, "backbone", HEAD)
        size = len(self.vocos.window)
        at = weights / "feature_extractor.mel_spec"
        self.window = widen(at.mapped("spectrogram.window", size))
        self.filters = widen(at.mapped("mel_scale.fb", size // 2 + 1, self.vocos.inputs)).T.copy()

    def mel(self, samples: Samples) -> np.ndarray:
        magnitudes = np.abs(stft(samples, self.window, HEAD.hop))
        return np.log(np.maximum(NUMPY.linear(magnitudes, self.filters, None), FLOOR))


class Extending:
    """One signal through it. The result is padded to whole frames."""

    def __init__(self, extender: Extender) -> None:
        self.extender = extender
        self.state = extender.vocos.state()
        self.margin = (len(extender.window) - HEAD.hop) // 2  # reflected at each end
        self.held = np.zeros(0, np.float32)
        self.length = 0

    def __call__(self, samples: Samples, *, is_last: bool = False) -> Samples:
        if is_last:
            frames = max(-(-(self.length + len(samples)) // HEAD.hop), self.margin // HEAD.hop + 1)
            samples = np.pad(samples, (0, frames * HEAD.hop - self.length - len(samples)))
        is_first = self.length <= self.margin
        self.length += len(samples)
        self.held = np.concatenate([self.held, samples])
        if self.length <= self.margin:
            return samples[:0]
        self.held = np.pad(
            self.held, (self.margin if is_first else 0, self.margin if is_last else 0), "reflect"
        )
        mel = self.extender.mel(self.held)
        self.held = self.held[len(mel) * HEAD.hop :]
        vocos = self.extender.vocos
        return vocos(vocos.xp.array(mel), self.state, is_last=is_last)
