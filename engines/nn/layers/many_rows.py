"""The layers of a transformer that sees a thousand positions at once, and so waits on arithmetic, not on memory."""

from dataclasses import replace

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.attention import Kernel
from engines.nn.layers.conv import pointwise
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import address
from engines.nn.weights.checkpoint import Weights


class Projection:
    """A Linear with a bias. On our kernels it is int16, which for so many rows is faster than int8, and finer."""

    def __init__(self, weights: Weights, inputs: int, outputs: int, *, after_gelu: bool = False) -> None:
        """With `after_gelu`, its input first goes through the GELU that uses tanh."""
        self.xp = weights.backend
        self.after_gelu = after_gelu
        self.conv = None
        if weights.is_all_native:
            self.conv = pointwise(weights, inputs, outputs, before="gelu_tanh" if after_gelu else None)
        else:
            self.linear = linear(replace(weights, executor="torch"), inputs, outputs)

    def __call__(self, x: Array) -> Array:
        if self.conv:
            return self.conv(x, {})
        return self.linear(self.xp.gelu(x, tanh=True) if self.after_gelu else x)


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
