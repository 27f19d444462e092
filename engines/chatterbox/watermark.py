"""Perth, the mark that Chatterbox's makers put on all its speech: a small change to the spectrum below 2 kHz."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soxr

from engines.contract import Samples
from engines.errors import TtsError
from engines.nn.layers.padded import centred
from engines.nn.signal.spectra import centred_inverse, centred_stft, hann
from engines.nn.weights.checkpoint import Weights

RATE = 32_000
WINDOW = hann(2048)
HOP = 320
BINS = 128
FLOOR, RANGE = -180, 195  # dB, which the network sees as 0 and as 1 more
QUIET = 0.05  # of the loudest frame's summed levels, below which a frame is left alone


def weights_path() -> Path:
    """They come in the makers' package, which is not imported."""
    package = find_spec("perth")
    if not package or not package.origin:
        raise TtsError("Chatterbox's watermark is missing. Run `pip install resemble-perth==1.0.1`.")
    return Path(package.origin).parent / "perth_net/pretrained/implicit/perth_net_250000.pth.tar"


class Watermark:
    def __init__(self, weights: Weights) -> None:
        at = weights / "model.encoder.layers"
        self.xp = weights.backend
        self.layers = [centred(at / i / "conv", before=0.01 if i else None) for i in range(at.count())]
        weights.skip("")  # the rest is the detector

    def __call__(self, samples: Samples, rate: int) -> Samples:
        spectrum = centred_stft(soxr.resample(samples, rate, RATE), WINDOW, HOP)
        levels = (20 * np.log10(np.maximum(np.abs(spectrum), 10 ** (FLOOR / 20))) - FLOOR) / RANGE
        change = self.xp.array(levels[:, :BINS].copy())
        for layer in self.layers:
            change = layer(change, {})
        sums = levels.sum(1, keepdims=True)
        spectrum[:, :BINS] *= 10 ** (self.xp.numpy(change) * (sums > QUIET * sums.max()) * (RANGE / 20))
        return soxr.resample(centred_inverse(spectrum, WINDOW, HOP), RATE, rate)
