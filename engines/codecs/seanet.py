"""SEANet, the convolutional stack between samples and a codec's transformer."""

import math
from dataclasses import dataclass

from engines.nn.backends.arrays import Array
from engines.nn.layers.conv import Conv, History, conv, transposed
from engines.nn.weights.checkpoint import Weights


@dataclass(frozen=True)
class SeanetShape:
    dim: int
    filters: int
    ratios: tuple[int, ...]  # in the decoder's order
    kernel: int = 7
    last_kernel: int = 3
    residual_kernel: int = 3

    @property
    def hop(self) -> int:
        return math.prod(self.ratios)


class Residual:
    def __init__(self, weights: Weights, dim: int, kernel: int) -> None:
        self.narrow = conv(weights / "block.1.conv", dim, dim // 2, kernel, before="elu")
        self.widen = conv(weights / "block.3.conv", dim // 2, dim, 1, before="elu")

    def __call__(self, x: Array, history: History) -> Array:
        return self.widen(self.narrow(x, history), history, residual=x)


@dataclass
class Seanet:
    stages: list[Conv | Residual]

    def __call__(self, x: Array, history: History) -> Array:
        for stage in self.stages:
            x = stage(x, history)
        return x


def encoder(weights: Weights, shape: SeanetShape) -> Seanet:
    """[samples, 1] to [samples / hop, dim]. The checkpoint's numbering counts the activations too."""
    width = shape.filters
    stages: list[Conv | Residual] = [conv(weights / "0.conv", 1, width, shape.kernel)]
    for i, ratio in enumerate(reversed(shape.ratios)):
        stages.append(Residual(weights / (3 * i + 1), width, shape.residual_kernel))
        at = weights / (3 * i + 3) / "conv"
        stages.append(conv(at, width, 2 * width, 2 * ratio, stride=ratio, before="elu"))
        width *= 2
    last = weights / (3 * len(shape.ratios) + 2) / "conv"
    return Seanet([*stages, conv(last, width, shape.dim, shape.last_kernel, before="elu")])


def decoder(weights: Weights, shape: SeanetShape, upsampling: str) -> Seanet:
    """[time, dim] to [time * hop, 1]. `upsampling` is what the checkpoint calls its transposed convolutions."""
    width = shape.filters << len(shape.ratios)
    stages: list[Conv | Residual] = [conv(weights / "0.conv", shape.dim, width, shape.kernel)]
    for i, ratio in enumerate(shape.ratios):
        at = weights / (3 * i + 2) / upsampling
        stages.append(transposed(at, width, width // 2, 2 * ratio, stride=ratio, before="elu"))
        width //= 2
        stages.append(Residual(weights / (3 * i + 3), width, shape.residual_kernel))
    last = weights / (3 * len(shape.ratios) + 2) / "conv"
    return Seanet([*stages, conv(last, width, 1, shape.last_kernel, before="elu")])
