"""The matrix products that only torch has: bf16, and int8 on its own kernel."""

from collections.abc import Callable
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn.layers.matmul import Linear
from engines.nn.weights.checkpoint import Weights

INT8_ROWS = 24  # above this many rows, widening the weights once beats torch's int8 kernel


class Bfloat16(Linear):
    def __init__(self, weights: Weights, matrix: Callable[[], Tensor], bias: Tensor | None) -> None:
        self.xp = weights.backend
        self.weight = weights.prepared(lambda: matrix().bfloat16().contiguous())
        self.bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        y = F.linear(x.bfloat16(), self.weight).float()
        return y if self.bias is None else y.add_(self.bias)


class WeightOnly(Linear):
    """int8 on torch's kernel. Activations stay floats: one scale for a row would flatten all but its outliers."""

    def __init__(self, weights: Weights, matrix: Callable[[], Tensor], bias: Tensor | None) -> None:
        scale = cache(lambda: (matrix().abs().amax(1).clamp_min(1e-12) / 126.5).bfloat16())
        self.xp = weights.backend
        self.weight = weights.prepared(
            lambda: (matrix() / scale().float()[:, None]).round_().to(torch.int8).contiguous()
        )
        self.scale = weights.prepared(scale, "scale")
        self.bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        if len(x) <= INT8_ROWS and hasattr(torch, "_weight_int8pack_mm"):
            y = torch._weight_int8pack_mm(x.bfloat16().contiguous(), self.weight, self.scale).float()
        else:
            y = F.linear(x, self.weight.float()).mul_(self.scale)
        return y if self.bias is None else y.add_(self.bias)
