"""Matrix products at each precision, and norms."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn.weights import Weights

INT8_ROWS = 24  # above this many rows, widening the weights once beats torch's int8 kernel


class Linear:
    """x @ weight.T + bias, float32 in and out whatever the weight is stored as."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, precision: str = "fp32") -> None:
        self.bias = bias
        self.scale: Tensor | None = None
        if precision == "int8" and weight.shape[1] % 16 == 0:
            # Only the weights are quantised: trained activations have outliers that one scale would flatten.
            self.scale = (weight.abs().amax(1).float().clamp_min(1e-12) / 127.5).bfloat16()
            self.weight = (weight / self.scale.float()[:, None]).round_().clamp_(-127, 127).to(torch.int8)
        else:
            self.weight = weight.to(torch.bfloat16 if precision == "bf16" else torch.float32)

    @classmethod
    def load(cls, weights: Weights, inputs: int, outputs: int, *, bias: bool = True) -> Linear:
        weight = weights.mapped("weight", outputs, inputs).to(weights.device)
        return cls(weight, weights.take("bias", outputs) if bias else None, weights.precision)

    def __call__(self, x: Tensor) -> Tensor:
        if self.weight.dtype == torch.float32:
            return F.linear(x, self.weight, self.bias)
        if self.scale is None:
            y = F.linear(x.bfloat16(), self.weight).float()
        elif len(x) <= INT8_ROWS:
            y = torch._weight_int8pack_mm(x.bfloat16().contiguous(), self.weight, self.scale).float()
        else:
            y = F.linear(x, self.weight.float()).mul_(self.scale)
        return y if self.bias is None else y.add_(self.bias)


class Norm:
    """LayerNorm, or RMSNorm, which has no bias."""

    def __init__(self, weights: Weights, dim: int, eps: float, *, rms: bool = False) -> None:
        self.weight = weights.take("weight", dim)
        self.bias = None if rms else weights.take("bias", dim)
        self.eps = eps

    def __call__(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return F.rms_norm(x, self.weight.shape, self.weight, self.eps)
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.eps)
