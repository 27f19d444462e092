"""HiFT: a mel spectrogram to 24 kHz samples. A pitch drives a harmonic source, which a HiFi-GAN then shapes."""

import math

import numpy as np

from engines.contract import Samples
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.layers.conv import Snake, pointwise
from engines.nn.layers.padded import Downsampling, centred, upsampling
from engines.nn.signal.spectra import centred_inverse, centred_stft, hann, polar
from engines.nn.weights.checkpoint import Weights

RATE = 24_000
STRIDES = (8, 5, 3)
DILATIONS = (1, 3, 5)
WINDOW = hann(16)
HOP = 4
FRAME = math.prod(STRIDES) * HOP  # samples
HARMONICS = 9
VOICED = 10  # hertz, above which a frame has a pitch
TONE, VOICED_HISS, UNVOICED_HISS = 0.1, 0.003, 0.1 / 3  # amplitudes
LOUDEST = 100  # magnitude of a bin
PEAK = 0.99


class HarmonicSource:
    def __init__(self, weights: Weights) -> None:
        at = weights / "f0_predictor"
        places = range(0, 10, 2)
        self.xp = weights.backend
        self.layers = [centred(at / "condnet" / i, before="elu" if i else None) for i in places]
        self.layers.append(pointwise(at / "classifier", at.shape("classifier.weight")[1], 1, before="elu"))
        self.mix = widen(weights.mapped("m_source.l_linear.weight", 1, HARMONICS))[0]
        self.offset = widen(weights.mapped("m_source.l_linear.bias", 1))

    def pitch(self, mel: Array) -> Samples:
        """In hertz, for each frame."""
        for layer in self.layers:
            mel = layer(mel, {})
        return np.abs(self.xp.numpy(mel)[:, 0])

    def __call__(self, mel: Array, random: np.random.Generator) -> Samples:
        pitch = self.pitch(mel)
        is_voiced = (pitch > VOICED).repeat(FRAME)
        tone = np.where(is_voiced, TONE, 0).astype(np.float32)
        hiss = np.where(is_voiced, VOICED_HISS, UNVOICED_HISS).astype(np.float32)
        phases = random.uniform(-np.pi, np.pi, HARMONICS).astype(np.float32)
        phases[0] = 0
        total = self.offset
        for multiple, (phase, share) in enumerate(zip(phases, self.mix, strict=True), 1):
            cycles = (pitch * multiple / RATE).repeat(FRAME).cumsum(dtype=np.float64).astype(np.float32)
            wave = np.sin(math.tau * (cycles - np.floor(cycles)) + phase)
            total = total + share * (tone * wave + hiss * random.standard_normal(len(wave), np.float32))
        return np.tanh(total)


class Residual:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.pairs = [
            (
                centred(
                    weights / "convs1" / i, dilation=dilation, before=Snake(weights / "activations1" / i, dim)
                ),
                centred(weights / "convs2" / i, before=Snake(weights / "activations2" / i, dim)),
            )
            for i, dilation in enumerate(DILATIONS)
        ]

    def __call__(self, x: Array) -> Array:
        x = self.xp.copy(x)
        for wide, narrow in self.pairs:
            x = narrow(wide(x, {}), {}, residual=x)
        return x


class Stage:
    def __init__(self, weights: Weights, number: int) -> None:
        dim = (weights / "ups" / number).kernel_shape()[1]
        coarseness = math.prod(STRIDES[number + 1 :])  # of its rate against the source's spectra
        self.xp = weights.backend
        self.is_last = coarseness == 1
        self.upsample = upsampling(weights / "ups" / number, STRIDES[number], before=0.1)
        self.downsample = Downsampling(weights / "source_downs" / number, coarseness, coarseness // 2)
        self.shape_source = Residual(weights / "source_resblocks" / number, dim)
        self.blocks = [Residual(weights / "resblocks" / (3 * number + i), dim) for i in range(3)]

    def __call__(self, x: Array, source: Array) -> Array:
        x = self.upsample(x, {}, is_last=True)
        if self.is_last:  # a centred STFT has one frame more
            x = self.xp.concat([x[1:2], x])
        x += self.shape_source(self.downsample(source))
        total = self.blocks[0](x)
        for block in self.blocks[1:]:
            total += block(x)
        total /= len(self.blocks)
        return total


class Hift:
    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        self.source = HarmonicSource(weights)
        self.first = centred(weights / "conv_pre")
        self.stages = [Stage(weights, number) for number in range(len(STRIDES))]
        self.last = centred(weights / "conv_post", before=0.01)

    def __call__(self, mel: Array, random: np.random.Generator) -> Samples:
        """[frames, 80] to [frames * 480]."""
        spectrum = centred_stft(self.source(mel, random), WINDOW, HOP)
        source = self.xp.array(np.concatenate([spectrum.real, spectrum.imag], 1))
        x = self.first(mel, {})
        for stage in self.stages:
            x = stage(x, source)
        logarithm, phase = np.split(self.xp.numpy(self.last(x, {})), 2, axis=1)
        magnitude = np.exp(np.minimum(logarithm, np.float32(math.log(LOUDEST))))
        return centred_inverse(polar(magnitude, np.sin(phase)), WINDOW, HOP).clip(-PEAK, PEAK)
