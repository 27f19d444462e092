"""The layers of a transformer that sees a thousand positions at once, and so waits on arithmetic, not on memory."""

from dataclasses import replace

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.attention import Kernel
from engines.nn.layers.conv import Conv, Taps, of_taps
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Linear, address
from engines.nn.weights.checkpoint import Weights

SLICE = 1792  # hidden channels


def projection(weights: Weights, inputs: int, outputs: int) -> Linear:
    """With a bias. On our kernels it is int16, which for so many rows is faster than int8, and finer."""
    if weights.is_all_native:
        return linear(weights.at("int16"), inputs, outputs)
    return linear(replace(weights, executor="torch"), inputs, outputs)


class FeedForward:
    """Two products around the GELU that uses tanh.

    On our kernels the hidden channels go through in slices, so that the second product's rows stay in a core's cache.
    """

    def __init__(self, up: Weights, down: Weights, inputs: int, hidden: int, outputs: int) -> None:
        self.xp = up.backend
        self.slices: list[tuple[Conv, Conv]] = []
        if not up.is_all_native:
            self.up = projection(up, inputs, hidden)
            self.down = projection(down, hidden, outputs)
            return
        first, first_bias = up.mapped("weight", hidden, inputs), up.take("bias", hidden)
        second, second_bias = down.mapped("weight", outputs, hidden), down.take("bias", outputs)
        for start in range(0, hidden, SLICE):
            part = slice(start, start + SLICE)
            widen = of_taps(up / start, _taps(first[part]), first_bias[part])
            narrow = of_taps(
                down / start, _taps(second[:, part]), None if start else second_bias, "gelu_tanh"
            )
            self.slices.append((widen, narrow))

    def __call__(self, x: Array) -> Array:
        if not self.slices:
            return self.down(self.xp.gelu(self.up(x), tanh=True))
        y = None
        for widen, narrow in self.slices:
            y = narrow(widen(x, {}), {}, residual=y)
        return y


def _taps(matrix: np.ndarray) -> Taps:
    outputs, inputs = matrix.shape
    return Taps((1, inputs, 1, outputs), lambda: matrix.T)


def attention_kernel(weights: Weights) -> Kernel:
    """The one that is as fine as these weights' products."""
    if weights.is_all_native:
        return "int16"
    return "bf16" if weights.format == "bf16" else None


def modulated(xp: Backend, x: Array, shift: Array, scale: Array, eps: float) -> Array:
    """An adaptive LayerNorm of [rows, dim]."""
    gain = 1 + scale
    if xp is not NUMPY:
        return xp.layer_norm(x, gain, shift, eps)
    assert x.shape[1:] == gain.shape == shift.shape and x.dtype == gain.dtype == shift.dtype == np.float32
    y = NUMPY.empty(*x.shape)
    norm = native.Norm(address(xp, gain), address(xp, shift))
    native.library().tts_normalise(norm, eps, address(xp, x), *x.shape, address(xp, y))
    return y


class Rotary:
    """RoPE on adjacent pairs, each as a complex number. The angles are found in float64."""

    def __init__(self, xp: Backend, positions: int, head_dim: int, theta: float = 10_000) -> None:
        angles = np.outer(np.arange(positions), theta ** -(np.arange(0, head_dim, 2) / head_dim))
        pairs = np.exp(1j * angles).astype(np.complex64).view(np.float32)
        self.complex = xp.library.complex64
        self.turns = xp.array(pairs).view(self.complex)[:, None]

    def __call__(self, x: Array) -> Array:
        """Turn [positions, heads * head_dim] where it lies."""
        pairs = x.view(self.complex).reshape(len(x), -1, self.turns.shape[-1])
        pairs *= self.turns
        return x
