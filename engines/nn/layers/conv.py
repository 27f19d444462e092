"""The one streaming convolution: causal, and run as matrix products on shifted views of its input.

A strided convolution is a plain one over `stride` inputs laid side by side. A transposed convolution is a
plain one that makes `stride` outputs side by side. So the only state is the last few inputs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from engines.native.convolution import Convolution, pack_int16
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.dtypes import joined, widen
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.weights.checkpoint import Weights

History: TypeAlias = dict[object, Array]  # by layer. No array is changed in place, so a shallow copy forks it
# The activation on the input. A float is a leak.
Before: TypeAlias = "Snake | Literal['elu', 'gelu', 'gelu_tanh'] | float | None"


class Conv(Protocol):
    def __call__(self, x: Array, history: History, residual: Array | None = None) -> Array:
        """[time, inputs] to [time * up / down, outputs]. Only the last call may end mid-stride.

        `residual` is added to the result, and may be overwritten.
        """


class Taps(NamedTuple):
    shape: tuple[int, int, int, int]  # [taps, inputs, up, outputs], oldest first
    make: Callable[[], np.ndarray]  # not called if the cache holds what would be made of them


class Snake:
    """It is stored as two logarithms, or as one plain alpha for both."""

    def __init__(self, weights: Weights, dim: int) -> None:
        xp = weights.backend
        self.xp = xp
        if "beta" in weights:
            self.frequency = xp.exp(weights.take("alpha", dim))
            self.gain = 1 / (xp.exp(weights.take("beta", dim)) + 1e-9)
        else:
            shape = (dim,) if len(weights.shape("alpha")) == 1 else (1, dim, 1)
            self.frequency = weights.take("alpha", *shape).reshape(dim)
            self.gain = 1 / (self.frequency + 1e-9)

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
    is_centred: bool = False

    def __call__(self, x: Array, history: History, residual: Array | None = None) -> Array:
        xp = self.xp
        x = self._activated(x)
        short = -len(x) % self.down
        if short:
            x = xp.concat([x, self._padding(x[-1:], short)])
        count = len(x) // self.down
        reach = (len(self.taps) - 1) * self.dilation * self.down
        if self.is_centred:
            x = xp.concat([self._padding(x[:1], reach // 2), x, self._padding(x[-1:], reach // 2)])
        elif reach:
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

    def _activated(self, x: Array) -> Array:
        if self.before == "gelu_tanh":
            return self.xp.gelu(x, tanh=True)
        if isinstance(self.before, str):
            return getattr(self.xp, self.before)(x)
        if isinstance(self.before, float):
            return x.clip(0, None) + self.before * x.clip(None, 0)
        return self.before(x) if self.before else x

    def _padding(self, edge: Array, count: int) -> Array:
        return self.xp.repeat(edge, count) if self.replicate else self.xp.zeros(count, edge.shape[1])


class NativeConv:
    """The same on our own kernels."""

    def __init__(
        self,
        weights: Weights,
        taps: Taps,
        bias: Array | None,
        before: Before,
        dilation: int,
        is_centred: bool,
    ) -> None:
        count, inputs, self.up, self.outputs = taps.shape
        shape = count, inputs, self.up * self.outputs
        pack = cache(lambda: pack_int16(widen(taps.make()).reshape(shape)))
        self.convolve = Convolution(
            shape,
            weights.prepared(lambda: pack()[0]),
            weights.prepared(lambda: pack()[1], "scales"),
            None if bias is None else np.tile(bias, self.up),
            (before.frequency, before.gain) if isinstance(before, Snake) else before,
            dilation,
            is_centred=is_centred,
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


def of_taps(
    weights: Weights,
    taps: Taps,
    bias: Array | None,
    before: Before = None,
    dilation: int = 1,
    *,
    is_centred: bool = False,
) -> Conv:
    """One that is centred takes a whole signal in one call."""
    if weights.is_all_native:
        return NativeConv(weights, taps, bias, before, dilation, is_centred)
    xp = weights.backend
    count, inputs, up, _ = taps.shape
    laid_out = weights.prepared(
        lambda: xp.floats(np.ascontiguousarray(taps.make())).reshape(count, inputs, -1)
    )
    return PlainConv(xp, laid_out, bias, before, dilation, up=up, is_centred=is_centred)


def _bias(weights: Weights, outputs: int, is_there: bool) -> Array | None:
    return weights.take("bias", outputs) if is_there else None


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
    is_centred: bool = False,
) -> Conv:
    """Load a torch Conv1d, padded on the left unless it is centred."""
    weight = weights.kernel(outputs, 1 if depthwise else inputs, kernel)
    offsets = _bias(weights, outputs, bias)
    if stride == 1 and not depthwise and not replicate:
        taps = Taps((kernel, inputs, 1, outputs), lambda: weight().T)
        return of_taps(weights, taps, offsets, before, dilation, is_centred=is_centred)
    xp = weights.backend
    laid_out = weights.prepared(lambda: xp.copy(xp.floats(weight().T))).reshape(kernel // stride, -1, outputs)
    return PlainConv(
        xp,
        laid_out,
        offsets,
        before,
        dilation,
        stride,
        depthwise=depthwise,
        replicate=replicate,
        is_centred=is_centred,
    )


def pointwise(weights: Weights, inputs: int, outputs: int, *, before: Before = None) -> Conv:
    """Load a torch Linear that sees many rows at once. On our kernels it keeps 25 dB more than int8 would."""
    return fused([weights], inputs, outputs, before=before)


def fused(parts: Sequence[Weights], inputs: int, outputs: int, *, before: Before = None) -> Conv:
    """Several of those as one, with `outputs` each."""
    xp = parts[0].backend
    matrices = [part.mapped("weight", outputs, inputs) for part in parts]
    offsets = xp.concat([part.take("bias", outputs) for part in parts]) if "bias" in parts[0] else None
    taps = Taps((1, inputs, 1, len(parts) * outputs), lambda: joined(matrices).T)
    return of_taps(parts[0], taps, offsets, before)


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
    weight = weights.kernel(inputs, 1 if depthwise else outputs, kernel)
    offsets = _bias(weights, outputs, bias)
    count = -(-kernel // stride)

    def oldest_first() -> np.ndarray:
        whole = np.pad(widen(weight()), ((0, 0), (0, 0), (0, count * stride - kernel)))
        return whole.reshape(inputs, -1, count, stride).transpose(2, 0, 3, 1)[::-1]

    if not depthwise:
        return of_taps(weights, Taps((count, inputs, stride, outputs), oldest_first), offsets, before)
    xp = weights.backend
    laid_out = weights.prepared(lambda: xp.array(oldest_first()[..., 0].swapaxes(1, 2).copy()))
    return PlainConv(xp, laid_out, offsets, before, up=stride, depthwise=True)
