"""Convolutions that torch pads at one end, of the sizes that their tensors have."""

import numpy as np

from engines.nn.backends.arrays import Array, columns
from engines.nn.backends.dtypes import widen
from engines.nn.layers.conv import Before, Conv, Taps, conv, of_taps
from engines.nn.layers.padded import LookaheadConv
from engines.nn.weights.checkpoint import Weights


def causal(weights: Weights, *, dilation: int = 1, before: Before = None) -> Conv:
    outputs, inputs, kernel = weights.kernel_shape()
    return conv(weights, inputs, outputs, kernel, dilation=dilation, before=before)


def leading(weights: Weights) -> LookaheadConv:
    """All its taps lie ahead."""
    outputs, _, kernel = weights.kernel_shape()
    return LookaheadConv(weights.backend, causal(weights), outputs, kernel - 1)


def repeating(weights: Weights, stride: int, before: Before) -> LookaheadConv:
    """A causal one, whose inputs are each repeated `stride` times. The taps that meet the same input are summed."""
    outputs, inputs, kernel = weights.kernel_shape()
    weight = weights.kernel(outputs, inputs, kernel)
    count = -(-(kernel - 1) // stride) + 1

    def summed() -> np.ndarray:
        taps = np.zeros((count, inputs, stride, outputs), np.float32)
        for age, tap in enumerate(widen(weight()).T[::-1]):
            for phase in range(stride):
                taps[(phase - age) // stride - 1, :, phase] += tap
        return taps

    taps = Taps((count, inputs, stride, outputs), summed)
    layer = of_taps(weights, taps, weights.take("bias", outputs), before)
    return LookaheadConv(weights.backend, layer, outputs, 0, stride)


class Grouped:
    """A causal one over a whole signal, in which each group of channels keeps to itself."""

    def __init__(self, weights: Weights) -> None:
        dim, width, kernel = weights.kernel_shape()
        groups = dim // width
        parts = np.split(weights.mapped("weight", dim, width, kernel), groups)
        biases = columns(weights.take("bias", dim), groups)
        self.xp = weights.backend
        self.groups = [
            of_taps(weights / i, Taps((kernel, width, 1, width), part.transpose), bias)
            for i, (part, bias) in enumerate(zip(parts, biases, strict=True))
        ]

    def __call__(self, x: Array) -> Array:
        parts = columns(x, len(self.groups))
        return self.xp.concat([group(part, {}) for group, part in zip(self.groups, parts, strict=True)], 1)
