"""Causal ConvNeXt blocks, with which Qwen3's and Audio8's codecs change the rate of their latents."""

from collections.abc import Callable, Sequence

from engines.nn.backends.arrays import Array
from engines.nn.layers.conv import Conv, History, conv
from engines.nn.layers.linear import linear
from engines.nn.layers.norms import Norm
from engines.nn.weights.checkpoint import Weights


class ConvNext:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.mix = conv(weights / "dwconv.conv", dim, dim, 7, depthwise=True)
        self.norm = Norm(weights / "norm", dim, 1e-6)
        self.widen = linear(weights / "pwconv1", dim, 4 * dim)
        self.narrow = linear(weights / "pwconv2", 4 * dim, dim)
        self.gain = weights.take("gamma", dim)

    def __call__(self, x: Array, history: History) -> Array:
        y = self.norm(self.mix(x, history))
        y = self.narrow(self.xp.gelu(self.widen(y)))
        return self.xp.addcmul(x, y, self.gain)


def resampler(
    weights: Weights, dim: int, ratios: Sequence[int], layer: Callable[..., Conv]
) -> list[Conv | ConvNext]:
    """`layer` is `conv` to lower the rate, or `transposed` to raise it."""
    stages: list[Conv | ConvNext] = []
    for i, ratio in enumerate(ratios):
        stages.append(layer(weights / i / "0.conv", dim, dim, ratio, stride=ratio))
        stages.append(ConvNext(weights / i / 1, dim))
    return stages
