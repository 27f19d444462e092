"""The one streaming convolution: causal, and run as matrix products on shifted views of its input.

A strided convolution is a plain one over `stride` inputs laid side by side. A transposed convolution is a
plain one that makes `stride` outputs side by side. So the only state is the last few inputs.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor

from engines.nn.weights import Weights

History: TypeAlias = "dict[Conv, Tensor]"  # never changed in place, so a shallow copy forks it


@dataclass(eq=False)
class Conv:
    taps: Tensor  # oldest first: [taps, inputs, outputs], or [taps, up, channels] if depthwise
    bias: Tensor | None
    dilation: int = 1
    down: int = 1
    up: int = 1
    depthwise: bool = False
    replicate: bool = False  # beyond each end lies its last input, not silence

    def __call__(self, x: Tensor, history: History) -> Tensor:
        """[time, inputs] to [time * up / down, outputs]. Only the last call may end mid-stride."""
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
        return y if self.bias is None else y.add_(self.bias)

    def _padding(self, edge: Tensor, count: int) -> Tensor:
        return (edge if self.replicate else torch.zeros_like(edge)).expand(count, -1)


def _laid_out(weights: Weights, taps: Tensor, depthwise: bool) -> Tensor:
    dtype = torch.bfloat16 if weights.precision == "bf16" and not depthwise else torch.float32
    return taps.to(weights.device, dtype).contiguous()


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
) -> Conv:
    """Load a torch Conv1d, padded on the left."""
    weight = weights.mapped("weight", outputs, 1 if depthwise else inputs, kernel)
    taps = _laid_out(weights, weight.permute(2, 1, 0), depthwise).view(kernel // stride, -1, outputs)
    offsets = weights.take("bias", outputs) if bias else None
    return Conv(taps, offsets, dilation, down=stride, depthwise=depthwise, replicate=replicate)


def transposed(
    weights: Weights,
    inputs: int,
    outputs: int,
    kernel: int,
    *,
    stride: int,
    bias: bool = True,
    depthwise: bool = False,
) -> Conv:
    """Load a torch ConvTranspose1d, trimmed on the right."""
    weight = weights.mapped("weight", inputs, 1 if depthwise else outputs, kernel)
    phases = weight.unflatten(2, (-1, stride)).flip(2)  # [inputs, outputs, taps, stride]
    taps = phases[:, 0].permute(1, 2, 0) if depthwise else phases.permute(2, 0, 3, 1).flatten(2)
    offsets = weights.take("bias", outputs) if bias else None
    return Conv(_laid_out(weights, taps, depthwise), offsets, up=stride, depthwise=depthwise)
