"""UL-UNAS: a small U-Net that masks a 16 kHz spectrum. Its activations are [channels, time, bands]."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engines.nn.layers.modules import filled
from engines.nn.weights.checkpoint import Weights

Step: TypeAlias = Callable[[Tensor], Tensor]
SIZE = 512  # of a frame, at a hop of half that
PLAIN_BINS = 65  # the others are folded into bands
BANDS = 64
GROUP = 4  # bands that the gate over frequency reads at a time


class Level(NamedTuple):
    kind: Literal["plain", "separable", "bottleneck"]
    channels: int
    width: int  # in bands
    kernel: tuple[int, int] = (1, 1)
    stride: int = 1
    groups: int = 2


LEVELS = (  # the first is the spectrum itself
    Level("plain", 1, PLAIN_BINS + BANDS),
    Level("plain", 12, 65, (3, 3), stride=2, groups=1),
    Level("bottleneck", 24, 33, (2, 3), stride=2),
    Level("separable", 24, 33, (2, 3)),
    Level("bottleneck", 32, 33, (1, 5)),
    Level("separable", 16, 33, (1, 5)),
)


def _shuffled(x: Tensor) -> Tensor:
    """The two halves of the channels, interleaved."""
    return x.unflatten(0, (2, -1)).transpose(0, 1).flatten(0, 1)


def _recurrent(weights: Weights, inputs: int, hidden: int, *, both_ways: bool = False) -> Step:
    gru = filled(weights, nn.GRU(inputs, hidden, batch_first=True, bidirectional=both_ways))
    return lambda x: gru(x)[0]


def _normed(weights: Weights, place: int, convolution: nn.Module, outputs: int) -> Step:
    """A convolution, padded on the past side, and the batch norm that follows it."""
    convolution = filled(weights / place, convolution)
    norm = filled(weights / (place + 1), nn.BatchNorm2d(outputs))
    past = weights.shape(f"{place}.weight")[2] - 1
    return lambda x: norm(convolution(F.pad(x, (0, 0, past, 0))[None]))[0]


def _activation(weights: Weights, channels: int, width: int) -> Step:
    gain = weights.take("affine_weight", channels, width)[:, None]
    shift = weights.take("affine_bias", channels, width)[:, None]
    slope = weights.take("slope_weight", channels)
    return lambda x: x * gain + shift + F.prelu(x[None], slope)[0]


class Gates:
    """One for each channel and time, and one for each time and band, both from the energy."""

    def __init__(self, weights: Weights, channels: int) -> None:
        self.over_time = _recurrent(weights / "ta_gru", channels, 2 * channels)
        self.time_out = filled(weights / "ta_fc", nn.Linear(2 * channels, channels))
        self.over_bands = _recurrent(weights / "fa.gru", GROUP, GROUP, both_ways=True)
        self.bands_out = filled(weights / "fa.fc", nn.Linear(2 * GROUP, GROUP))

    def __call__(self, x: Tensor) -> Tensor:
        energy = x.square()
        width = x.shape[2]
        by_channel = self.time_out(self.over_time(energy.mean(2).T)).T
        groups = F.pad(energy.mean(0), (0, -width % GROUP)).unflatten(1, (-1, GROUP))
        by_band = self.bands_out(self.over_bands(groups)).flatten(1)[:, :width]
        return x * by_channel.sigmoid()[..., None] * by_band.sigmoid()


class Block:
    def __init__(self, weights: Weights, source: Level, target: Level, *, rises: bool) -> None:
        """Its kind is that of the deeper level."""
        level = source if rises else target
        outputs = target.channels
        kind = nn.ConvTranspose2d if rises else nn.Conv2d
        padding = level.kernel[0] - 1 if rises else 0, level.kernel[1] // 2
        wide = partial(kind, kernel_size=level.kernel, stride=(1, level.stride), padding=padding)
        self.is_residual = level.kind == "bottleneck"
        self.steps: list[Step] = []
        if level.kind == "plain":
            at = weights / "ops"
            self.steps.append(_normed(at, 1, wide(source.channels, outputs), outputs))
        else:
            at = weights / ("pconv1" if self.is_residual else "pconv")
            self.steps.append(
                _normed(at, 0, nn.Conv2d(source.channels, outputs, 1, groups=level.groups), outputs)
            )
            self.steps += _activation(at / 2, outputs, source.width), _shuffled
            at = weights / "dconv"
            self.steps.append(_normed(at, 1, wide(outputs, outputs, groups=outputs), outputs))
        if target is not LEVELS[0]:
            self.steps.append(_activation(at / 3, outputs, target.width))
        if self.is_residual:
            at = weights / "pconv2"
            self.steps.append(_normed(at, 0, nn.Conv2d(outputs, outputs, 1, groups=level.groups), outputs))
        self.steps.append(Gates(at / (2 if self.is_residual else 4), outputs))

    def __call__(self, x: Tensor) -> Tensor:
        y = x
        for step in self.steps:
            y = step(y)
        if not self.is_residual:
            return y
        return _shuffled(x + y if x.shape == y.shape else y)


class DualPathHalf:
    """Two GRUs, each over half the channels, along the bands or along time."""

    def __init__(self, weights: Weights, name: str) -> None:
        _, channels, width, *_ = LEVELS[-1]
        self.is_over_time = name == "inter"
        hidden = channels // 2 if self.is_over_time else channels // 4
        self.halves = [
            _recurrent(weights / f"{name}_rnn.rnn{i}", channels // 2, hidden, both_ways=not self.is_over_time)
            for i in (1, 2)
        ]
        self.out = filled(weights / f"{name}_fc", nn.Linear(channels, channels))
        self.norm = filled(weights / f"{name}_ln", nn.LayerNorm([width, channels], 1e-8))

    def __call__(self, x: Tensor) -> Tensor:
        """[time, bands, channels]"""
        rows = x.transpose(0, 1) if self.is_over_time else x
        y = self.out(
            torch.cat([gru(half) for gru, half in zip(self.halves, rows.chunk(2, 2), strict=True)], 2)
        )
        return x + self.norm(y.transpose(0, 1) if self.is_over_time else y)


class Denoiser:
    def __init__(self, weights: Weights) -> None:
        folded = SIZE // 2 + 1 - PLAIN_BINS
        pairs = list(pairwise(LEVELS))
        self.fold = weights.take("erb.erb_fc.weight", BANDS, folded)
        self.unfold = weights.take("erb.ierb_fc.weight", folded, BANDS)
        self.down = [
            Block(weights / "encoder.en_convs" / i, *pair, rises=False) for i, pair in enumerate(pairs)
        ]
        self.paths = [
            DualPathHalf(weights / "dpgrnn" / i, name) for i in range(2) for name in ("intra", "inter")
        ]
        self.up = [
            Block(weights / "decoder.de_convs" / i, deep, shallow, rises=True)
            for i, (shallow, deep) in enumerate(reversed(pairs))
        ]
        weights.check_all_used()

    def __call__(self, samples: Tensor) -> Tensor:
        window = torch.hann_window(SIZE, device=samples.device)
        spectrum = torch.stft(samples, SIZE, SIZE // 2, window=window, return_complex=True)
        x = _rebinned(spectrum.abs().T.clamp(min=1e-12).log10(), self.fold)[None]
        skips = []
        for block in self.down:
            x = block(x)
            skips.append(x)
        x = x.permute(1, 2, 0)
        for path in self.paths:
            x = path(x)
        x = x.permute(2, 0, 1)
        for block in self.up:
            x = block(x + skips.pop())
        mask = _rebinned(x[0].sigmoid(), self.unfold).T
        clean = torch.istft(spectrum * mask, SIZE, SIZE // 2, window=window)
        return F.pad(clean, (0, len(samples) - len(clean)))


def _rebinned(x: Tensor, matrix: Tensor) -> Tensor:
    return torch.cat([x[:, :PLAIN_BINS], F.linear(x[:, PLAIN_BINS:], matrix)], 1)
