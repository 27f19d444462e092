"""HiFT: a mel spectrogram to 24 kHz samples. A pitch drives a harmonic source, which a HiFi-GAN then shapes.

CosyVoice 3's is causal: only its first layers look ahead.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from engines.contract import Samples
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.layers.conv import Before, Conv, History, Snake, pointwise
from engines.nn.layers.one_sided import causal, leading, repeating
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


def _conv(weights: Weights, is_causal: bool, before: Before, dilation: int = 1) -> Conv:
    return (causal if is_causal else centred)(weights, dilation=dilation, before=before)


def _first(weights: Weights, is_causal: bool) -> Callable[[Array, History], Array]:
    return partial(leading(weights), is_last=True) if is_causal else centred(weights)


def _gliding(pitch: Samples, random: np.random.Generator) -> Iterator[tuple[Samples, Samples]]:
    """Each harmonic's wave, and its hiss."""
    phases = random.uniform(-np.pi, np.pi, HARMONICS).astype(np.float32)
    phases[0] = 0
    for multiple, phase in enumerate(phases, 1):
        cycles = (pitch * multiple / RATE).repeat(FRAME).cumsum(dtype=np.float64).astype(np.float32)
        wave = np.sin(math.tau * (cycles - np.floor(cycles)) + phase)
        yield wave, random.standard_normal(len(wave), np.float32)


def _stepped(pitch: Samples, random: np.random.Generator) -> Iterator[tuple[Samples, Samples]]:
    """The same, as the causal one was trained: a wave keeps one value for a frame, and the hiss is uniform."""
    for multiple in range(1, HARMONICS + 1):
        cycles = (pitch * multiple / RATE % 1).cumsum(dtype=np.float64).astype(np.float32)
        wave = np.sin(cycles * math.tau * FRAME).repeat(FRAME)
        yield wave, random.random(len(wave), np.float32)


class HarmonicSource:
    def __init__(self, weights: Weights, is_causal: bool) -> None:
        at = weights / "f0_predictor"
        self.xp = weights.backend
        self.layers = [
            _first(at / "condnet.0", is_causal),
            *(_conv(at / "condnet" / i, is_causal, "elu") for i in range(2, 10, 2)),
            pointwise(at / "classifier", at.shape("classifier.weight")[1], 1, before="elu"),
        ]
        self.harmonics = _stepped if is_causal else _gliding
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
        total = self.offset
        for share, (wave, noise) in zip(self.mix, self.harmonics(pitch, random), strict=True):
            total = total + share * (tone * wave + hiss * noise)
        return np.tanh(total)


class Residual:
    def __init__(self, weights: Weights, dim: int, is_causal: bool) -> None:
        self.xp = weights.backend
        self.pairs = [
            (
                _conv(weights / "convs1" / i, is_causal, Snake(weights / "activations1" / i, dim), dilation),
                _conv(weights / "convs2" / i, is_causal, Snake(weights / "activations2" / i, dim)),
            )
            for i, dilation in enumerate(DILATIONS)
        ]

    def __call__(self, x: Array) -> Array:
        x = self.xp.copy(x)
        for wide, narrow in self.pairs:
            x = narrow(wide(x, {}), {}, residual=x)
        return x


class Stage:
    def __init__(self, weights: Weights, number: int, is_causal: bool) -> None:
        coarseness = math.prod(STRIDES[number + 1 :])  # of its rate against the source's spectra
        padding = coarseness - 1 if is_causal else coarseness // 2
        self.xp = weights.backend
        self.is_last = coarseness == 1
        self.upsample = (repeating if is_causal else upsampling)(
            weights / "ups" / number, STRIDES[number], 0.1
        )
        self.downsample = Downsampling(weights / "source_downs" / number, coarseness, padding)
        dim = self.upsample.outputs
        self.shape_source = Residual(weights / "source_resblocks" / number, dim, is_causal)
        self.blocks = [Residual(weights / "resblocks" / (3 * number + i), dim, is_causal) for i in range(3)]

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
    def __init__(self, weights: Weights, *, is_causal: bool = False) -> None:
        self.xp = weights.backend
        self.source = HarmonicSource(weights, is_causal)
        self.first = _first(weights / "conv_pre", is_causal)
        self.stages = [Stage(weights, number, is_causal) for number in range(len(STRIDES))]
        self.last = _conv(weights / "conv_post", is_causal, 0.01)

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
