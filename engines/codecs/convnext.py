"""Causal ConvNeXt blocks, with which Qwen3's and Audio8's codecs change the rate of their latents."""

from collections.abc import Sequence

from engines.nn.backend import Array
from engines.nn.conv import Conv, History, conv, transposed
from engines.nn.layers import Linear, Norm
from engines.nn.weights import Weights


class ConvNext:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.mix = conv(weights / "dwconv.conv", dim, dim, 7, depthwise=True)
        self.norm = Norm(weights / "norm", dim, 1e-6)
        self.widen = Linear.load(weights / "pwconv1", dim, 4 * dim)
        self.narrow = Linear.load(weights / "pwconv2", 4 * dim, dim)
        self.gain = weights.take("gamma", dim)

    def __call__(self, x: Array, history: History) -> Array:
        y = self.norm(self.mix(x, history))
        y = self.narrow(self.xp.gelu(self.widen(y)))
        return self.xp.addcmul(x, y, self.gain)


def upsampler(weights: Weights, dim: int, ratios: Sequence[int]) -> list[Conv | ConvNext]:
    stages: list[Conv | ConvNext] = []
    for i, ratio in enumerate(ratios):
        stages.append(transposed(weights / i / "0.conv", dim, dim, ratio, stride=ratio))
        stages.append(ConvNext(weights / i / 1, dim))
    return stages


def downsampler(weights: Weights, dim: int, ratios: Sequence[int]) -> list[Conv | ConvNext]:
    stages: list[Conv | ConvNext] = []
    for i, ratio in enumerate(ratios):
        stages.append(conv(weights / i / "0.conv", dim, dim, ratio, stride=ratio))
        stages.append(ConvNext(weights / i / 1, dim))
    return stages
