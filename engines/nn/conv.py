"""The one streaming convolution: causal, and run as matrix products on shifted views of its input.

A strided convolution is a plain one over `stride` inputs laid side by side. A transposed convolution is a
plain one that makes `stride` outputs side by side. So the only state is the last few inputs.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor

from engines import native
from engines.nn.layers import address
from engines.nn.weights import Weights

History: TypeAlias = "dict[Conv, Tensor]"  # never changed in place, so a shallow copy forks it
Before: TypeAlias = "Snake | Literal['elu'] | None"  # the activation on a convolution's input


class Conv(Protocol):
    def __call__(self, x: Tensor, history: History, residual: Tensor | None = None) -> Tensor:
        """[time, inputs] to [time * up / down, outputs]. Only the last call may end mid-stride."""


class Snake:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.frequency = weights.take("alpha", dim).exp()
        self.gain = 1 / (weights.take("beta", dim).exp() + 1e-9)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.addcmul(x, (x * self.frequency).sin_().square_(), self.gain)


@dataclass(eq=False)
class TorchConv:
    taps: Tensor  # oldest first: [taps, inputs, outputs], or [taps, up, channels] if depthwise
    bias: Tensor | None
    before: Before = None
    dilation: int = 1
    down: int = 1
    up: int = 1
    depthwise: bool = False
    replicate: bool = False  # beyond each end lies its last input, not silence

    def __call__(self, x: Tensor, history: History, residual: Tensor | None = None) -> Tensor:
        if self.before:
            x = self.before(x) if isinstance(self.before, Snake) else F.elu(x)
        if short := -len(x) % self.down:
            x = torch.cat([x, self._padding(x[-1:], short)])
        count, reach = len(x) // self.down, (len(self.taps) - 1) * self.dilation * self.down
        x = x.to(self.taps.dtype)
        if reach:
            past = history.get(self)
            if past is None:
                past = self._padding(x[:1], reach)
            x = torch.cat([past, x])
            history[self] = x[-reach:].clone()
        x = x.reshape(-1, self.down * x.shape[1])
        views = [x[i * self.dilation :][:count] for i in range(len(self.taps))]
        if self.depthwise:
            y = views[0][:, None] * self.taps[0]
            for view, tap in zip(views[1:], self.taps[1:], strict=True):
                y.addcmul_(view[:, None], tap)
        elif x.dtype == torch.float32:
            y = views[0] @ self.taps[0]
            for view, tap in zip(views[1:], self.taps[1:], strict=True):
                y.addmm_(view, tap)
        else:  # one product, so that the sum over taps is rounded once
            y = (torch.cat(views, 1) @ self.taps.flatten(0, 1)).float()
        y = y.view(count * self.up, -1)
        y = y if self.bias is None else y.add_(self.bias)
        return y if residual is None else y.add_(residual)

    def _padding(self, edge: Tensor, count: int) -> Tensor:
        return (edge if self.replicate else torch.zeros_like(edge)).expand(count, -1)


class NativeConv:
    """The same on our own 16-bit kernels, which fuse the activation, the taps and the sums after them."""

    def __init__(
        self, weights: Weights, taps: Tensor, bias: Tensor | None, before: Before, dilation: int
    ) -> None:
        """`taps` is [taps, inputs, up, outputs]: oldest first, but newest first if `up` is above 1."""
        count, self.inputs, self.up, self.outputs = taps.shape

        is_whole = native.convolution_form() == "int16"

        def find_scales() -> Tensor:  # for each output, so that its longest tap has a length of 32767
            return (taps.float().norm(dim=1).amax(0) / 32767).clamp(min=1e-30).flatten()

        def pack() -> Tensor:
            flat = (taps.flip(0) if self.up > 1 else taps).flatten(2)
            flat = flat.bfloat16() if scales is None else (flat.float() / find_scales()).round_().short()
            padded = F.pad(flat, (0, -self.up * self.outputs % native.STRIP, 0, self.inputs % 2))
            strips = padded.unflatten(2, (-1, native.STRIP)).unflatten(1, (-1, 2))
            return strips.permute(3, 0, 1, 4, 2).contiguous()

        scales = weights.prepared(find_scales, "scales") if is_whole else None
        self.before = before
        self.past_shape = (count - 1) * dilation, self.inputs + self.inputs % 2 + 2 * is_whole
        snake = (before.frequency, before.gain) if isinstance(before, Snake) else (None, None)
        self.tensors = weights.prepared(pack), scales, None if bias is None else bias.repeat(self.up), *snake
        kind = 2 if isinstance(before, Snake) else bool(before)
        self.struct = native.Convolution(
            *map(address, self.tensors), count, dilation, self.inputs, self.up * self.outputs, kind
        )

    def __call__(self, x: Tensor, history: History, residual: Tensor | None = None) -> Tensor:
        count, inputs = x.shape
        x, y = x.contiguous(), torch.empty(count * self.up, self.outputs)
        assert inputs == self.inputs and x.dtype == torch.float32
        assert residual is None or (residual.shape == y.shape and residual.is_contiguous())
        past, history[self] = history.get(self), torch.empty(self.past_shape, dtype=torch.int16)
        pointers = map(address, (past, history[self], residual, y))
        native.check(native.library().tts_convolve(self.struct, x.data_ptr(), count, *pointers))
        return y


def _is_native(weights: Weights) -> bool:
    return weights.precision == "native" and bool(native.convolution_form())


def _laid_out(weights: Weights, taps: Callable[[], Tensor], depthwise: bool) -> Tensor:
    dtype = torch.bfloat16 if weights.precision == "bf16" and not depthwise else torch.float32
    return weights.prepared(lambda: taps().to(weights.device, dtype).contiguous())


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
    taps = weights.mapped("weight", outputs, 1 if depthwise else inputs, kernel).permute(2, 1, 0)
    offsets = weights.take("bias", outputs) if bias else None
    if _is_native(weights) and stride == 1 and not depthwise and not replicate:
        return NativeConv(weights, taps[:, :, None], offsets, before, dilation)
    laid_out = _laid_out(weights, lambda: taps, depthwise).view(kernel // stride, -1, outputs)
    return TorchConv(
        laid_out, offsets, before, dilation, down=stride, depthwise=depthwise, replicate=replicate
    )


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
    phases = weight.unflatten(2, (-1, stride)).permute(
        2, 0, 3, 1
    )  # newest first: [taps, inputs, up, outputs]
    if _is_native(weights) and stride > 1 and not depthwise:
        return NativeConv(weights, phases, offsets, before, 1)

    def oldest_first() -> Tensor:
        return phases.flip(0)[..., 0].transpose(1, 2) if depthwise else phases.flip(0).flatten(2)

    return TorchConv(
        _laid_out(weights, oldest_first, depthwise), offsets, before, up=stride, depthwise=depthwise
    )
