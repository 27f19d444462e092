"""The one streaming convolution: causal, and run as matrix products on shifted views of its input.

A strided convolution is a plain one over `stride` inputs laid side by side. A transposed convolution is a
plain one that makes `stride` outputs side by side. So the only state is the last few inputs.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Literal, Protocol, TypeAlias

import numpy as np

from engines import native
from engines.native.convolution import Convolution, pack_int16
from engines.nn.backend import Array, Backend
from engines.nn.numpy_backend import NUMPY
from engines.nn.tensors import widen
from engines.nn.weights import Weights

History: TypeAlias = "dict[Conv, Array]"  # never changed in place, so a shallow copy forks it
Before: TypeAlias = "Snake | Literal['elu', 'gelu'] | None"  # the activation on a convolution's input


class Conv(Protocol):
    def __call__(self, x: Array, history: History, residual: Array | None = None) -> Array:
        """[time, inputs] to [time * up / down, outputs]. Only the last call may end mid-stride.

        `residual` is added to the result, and may be overwritten.
        """


class Snake:
    def __init__(self, weights: Weights, dim: int) -> None:
        xp = weights.backend
        self.xp = xp
        self.frequency = xp.exp(weights.take("alpha", dim))
        self.gain = 1 / (xp.exp(weights.take("beta", dim)) + 1e-9)

    def __call__(self, x: Array) -> Array:
        wave = self.xp.sin(x * self.frequency)
        wave *= wave
        return self.xp.addcmul(x, wave, self.gain)


@dataclass(eq=False)
class PlainConv:
    xp: Backend
    taps: Array  # oldest first: [taps, inputs, outputs], or [taps, up, channels] if depthwise
    bias: Array | None
    before: Before = None
    dilation: int = 1
    down: int = 1
    up: int = 1
    depthwise: bool = False
    replicate: bool = False  # beyond each end lies its last input, not silence

    def __call__(self, x: Array, history: History, residual: Array | None = None) -> Array:
        xp = self.xp
        if self.before:
            x = self.before(x) if isinstance(self.before, Snake) else getattr(xp, self.before)(x)
        short = -len(x) % self.down
        if short:
            x = xp.concat([x, self._padding(x[-1:], short)])
        count = len(x) // self.down
        reach = (len(self.taps) - 1) * self.dilation * self.down
        if reach:
            past = history.get(self)
            if past is None:
                past = self._padding(x[:1], reach)
            x = xp.concat([past, x])
            history[self] = xp.copy(x[-reach:])
        x = x.reshape(-1, self.down * x.shape[1])
        views = [x[i * self.dilation :][:count] for i in range(len(self.taps))]
        if self.depthwise:
            y = views[0][:, None] * self.taps[0]
            for view, tap in zip(views[1:], self.taps[1:], strict=True):
                y = xp.addcmul(y, view[:, None], tap)
        else:
            y = xp.sum_of_products(views, list(self.taps))
        y = y.reshape(count * self.up, -1)
        if self.bias is not None:
            y += self.bias
        if residual is not None:
            y += residual
        return y

    def _padding(self, edge: Array, count: int) -> Array:
        return self.xp.repeat(edge, count) if self.replicate else self.xp.zeros(count, edge.shape[1])


class NativeConv:
    """The same on our own kernels."""

    def __init__(
        self, weights: Weights, taps: np.ndarray, bias: Array | None, before: Before, dilation: int
    ) -> None:
        """`taps` is as stored, [taps, inputs, up, outputs]: oldest first, but newest first if `up` is above 1."""
        count, inputs, self.up, self.outputs = taps.shape
        shape = count, inputs, self.up * self.outputs
        oldest_first = taps[::-1] if self.up > 1 else taps
        pack = cache(lambda: pack_int16(widen(oldest_first).reshape(shape)))
        self.convolve = Convolution(
            shape,
            weights.prepared(lambda: pack()[0]),
            weights.prepared(lambda: pack()[1], "scales"),
            None if bias is None else np.tile(bias, self.up),
            (before.frequency, before.gain) if isinstance(before, Snake) else before,
            dilation,
        )

    def __call__(self, x: Array, history: History, residual: Array | None = None) -> Array:
        y = NUMPY.empty(len(x) * self.up, self.outputs) if residual is None else residual
        x = np.ascontiguousarray(x)
        past = history.get(self)
        self.convolve(x, y, past=past, residual=residual)
        reach = self.convolve.reach
        if reach:
            past = NUMPY.zeros(reach, x.shape[1]) if past is None else past
            history[self] = np.concatenate([past[len(x) :], x[-reach:]])
        return y


def _is_native(weights: Weights) -> bool:
    return weights.precision == "native" and weights.backend is NUMPY and native.can_convolve()


def conv(
    weights: Weights,
    inputs: int,
    outputs: int,
    kernel: int,
    *,
    stride: int = 1,
    dilation: int = 1,
    bias: bool = True,
    depthwise: bool = False,
    replicate: bool = False,
    before: Before = None,
) -> Conv:
    """Load a torch Conv1d, padded on the left."""
    taps = weights.mapped("weight", outputs, 1 if depthwise else inputs, kernel).T
    offsets = weights.take("bias", outputs) if bias else None
    if _is_native(weights) and stride == 1 and not depthwise and not replicate:
        return NativeConv(weights, taps[:, :, None], offsets, before, dilation)
    xp = weights.backend
    laid_out = weights.prepared(lambda: xp.copy(xp.floats(taps))).reshape(kernel // stride, -1, outputs)
    return PlainConv(
        xp, laid_out, offsets, before, dilation, down=stride, depthwise=depthwise, replicate=replicate
    )


def pointwise(weights: Weights, inputs: int, outputs: int, *, before: Before = None) -> Conv:
    """Load a torch Linear that sees many rows at once. On our kernels it keeps 25 dB more than int8 would."""
    matrix = weights.mapped("weight", outputs, inputs).T
    offsets = weights.take("bias", outputs) if "bias" in weights else None
    if _is_native(weights):
        return NativeConv(weights, matrix[None, :, None], offsets, before, 1)
    return PlainConv(weights.backend, weights.backend.floats(matrix)[None], offsets, before)


def transposed(
    weights: Weights,
    inputs: int,
    outputs: int,
    kernel: int,
    *,
    stride: int,
    bias: bool = True,
    depthwise: bool = False,
    before: Before = None,
) -> Conv:
    """Load a torch ConvTranspose1d, trimmed on the right."""
    weight = weights.mapped("weight", inputs, 1 if depthwise else outputs, kernel)
    offsets = weights.take("bias", outputs) if bias else None
    # Newest first: [taps, inputs, up, outputs]
    phases = weight.reshape(*weight.shape[:2], -1, stride).transpose(2, 0, 3, 1)
    if _is_native(weights) and stride > 1 and not depthwise:
        return NativeConv(weights, phases, offsets, before, 1)
    xp = weights.backend

    def oldest_first() -> Array:
        taps = xp.flip(xp.floats(phases), 0)
        return xp.copy(taps[..., 0].swapaxes(1, 2) if depthwise else taps.reshape(len(taps), inputs, -1))

    return PlainConv(xp, weights.prepared(oldest_first), offsets, before, up=stride, depthwise=depthwise)
