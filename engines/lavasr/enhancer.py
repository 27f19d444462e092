"""LavaSR behind the enhancer contract: the true signal's band, and above it the network's.

The makers cross over by one FFT of the whole signal, and take the low band from their 16 kHz copy. Ours is a filter of
fixed width, so that it streams, and keeps all that the true signal has.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soxr

from engines.contract import Samples
from engines.enhancement import Enhancer, SignalFilter
from engines.lavasr.extender import Extender, Extending
from engines.nn.backends.arrays import split
from engines.nn.compute import Compute, inference
from engines.nn.signal.resample import SincResampler

RATE = 48_000
HEARD_RATE = 16_000  # all that the networks take in
KEPT = 0.9  # of the true signal's band, above which resampling has thinned it
TAPS = 321  # of the crossover, which is then 800 Hz wide
BLOCK = 24_000  # samples at a time, to bound memory


def _highpass(cutoff: float) -> Samples:
    """It delays every frequency by half its length."""
    times = np.arange(TAPS) - TAPS // 2
    lowpass = np.sinc(2 * cutoff / RATE * times) * np.blackman(TAPS)
    return ((times == 0) - lowpass / lowpass.sum()).astype(np.float32)


class Crossover:
    def __init__(self, cutoff: float) -> None:
        self.highpass = _highpass(cutoff)
        self.true = self.made = np.zeros(TAPS // 2, np.float32)  # what is not yet used of each, after silence

    def __call__(self, true: Samples, made: Samples, *, is_last: bool) -> Samples:
        self.true = np.concatenate([self.true, true])
        self.made = np.concatenate([self.made, made])
        if is_last:
            self.true = np.pad(self.true, (0, TAPS // 2))
            self.made = np.pad(self.made, (0, max(0, len(self.true) - len(self.made))))
        both = min(len(self.true), len(self.made))
        count = both - TAPS + 1
        if count <= 0:
            return true[:0]
        added = np.convolve(self.made[:both] - self.true[:both], self.highpass, "valid")
        result = self.true[TAPS // 2 :][:count] + added
        self.true = self.true[count:]
        self.made = self.made[count:]
        return result


class Enhancing:
    def __init__(self, compute: Compute, extender: Extender, rate: int) -> None:
        self.compute = compute
        self.lift = soxr.ResampleStream(rate, RATE, 1, "float32")
        self.narrow = soxr.ResampleStream(rate, HEARD_RATE, 1, "float32")
        self.widen = SincResampler(HEARD_RATE, RATE)
        self.network = Extending(extender)
        self.crossover = Crossover(KEPT * rate / 2)

    @inference
    def __call__(self, samples: Samples) -> Samples:
        blocks = split(np.ascontiguousarray(samples, np.float32), BLOCK)
        return np.concatenate([np.zeros(0, np.float32), *(self._pass(block, False) for block in blocks)])

    @inference
    def flush(self) -> Samples:
        return self._pass(np.zeros(0, np.float32), True)

    def _pass(self, samples: Samples, is_last: bool) -> Samples:
        heard = self.widen(self.narrow.resample_chunk(samples, is_last))
        if is_last:
            heard = np.concatenate([heard, self.widen.flush()])
        made = self.network(heard, is_last=is_last)
        return self.crossover(self.lift.resample_chunk(samples, is_last), made, is_last=is_last)


class LavaEnhancer(Enhancer):
    sample_rate = RATE

    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        self.compute = compute
        self.denoiser_path = files["denoiser"]
        self.extender = compute.load_codec(files["extender"], Extender)

    def extend(self, rate: int) -> SignalFilter:
        return Enhancing(self.compute, self.extender, rate)

    def denoise(self, clip: Samples, rate: int) -> Samples:
        """The denoiser loses all above 8 kHz, which the other network then puts back."""
        from engines.lavasr.denoiser import Denoiser

        weights = self.compute.open_encoder(self.denoiser_path)
        xp = weights.backend
        clean = xp.inference(Denoiser(weights))(xp.array(soxr.resample(clip, rate, HEARD_RATE)))
        extend = self.extend(HEARD_RATE)
        return np.concatenate([extend(xp.numpy(clean)), extend.flush()])
