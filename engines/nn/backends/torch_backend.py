"""The back end for all that our kernels do not cover: fp32, bf16, GPUs and encoders. It is slow to import."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn.backends.arrays import Backend, Function
from engines.nn.backends.dtypes import BFLOAT16


@cache
def _scalar(value: float) -> Tensor:
    return torch.full((), value)


@dataclass
class TorchBackend(Backend):
    device: str = "cpu"
    library = torch

    def inference(self, function: Function) -> Function:
        return torch.inference_mode()(function)

    def use_threads(self, count: int) -> None:
        torch.set_num_threads(count)

    def array(self, values: np.ndarray) -> Tensor:
        if values.dtype == BFLOAT16:
            return torch.from_numpy(values.view(np.int16)).view(torch.bfloat16).to(self.device)
        if values.dtype == np.float64:  # which Apple's GPUs do not take
            values = values.astype(np.float32)
        return torch.from_numpy(values).to(self.device)

    def floats(self, values: np.ndarray) -> Tensor:
        return self.array(values).float()

    def numpy(self, x: Tensor) -> np.ndarray:
        if x.dtype == torch.bfloat16:
            return x.cpu().view(torch.int16).numpy().view(BFLOAT16)
        return x.cpu().numpy()

    def lookup(self, table: Tensor, tokens: Tensor) -> Tensor:
        return table[tokens].float()

    def round_to_bf16(self, x: Tensor) -> Tensor:
        return x.bfloat16().float()

    def empty(self, *shape: int) -> Tensor:
        return torch.empty(shape, device=self.device)

    def copy(self, x: Tensor) -> Tensor:
        return x.clone(memory_format=torch.contiguous_format)

    def gather(self, x: Tensor, indices: Tensor) -> Tensor:
        return x.gather(1, indices)

    def top_k(self, x: Tensor, count: int) -> tuple[Tensor, Tensor]:
        return x.topk(count)

    def isfinite(self, x: Tensor) -> Tensor:
        return x.abs() < torch.inf  # half the operations of torch's own

    def elu(self, x: Tensor) -> Tensor:
        return F.elu(x)

    def silu(self, x: Tensor) -> Tensor:
        return F.silu(x)

    def gelu(self, x: Tensor, *, tanh: bool = False) -> Tensor:
        return F.gelu(x, approximate="tanh" if tanh else "none")

    def addcmul(self, x: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return torch.addcmul(x, a, b)

    def layer_norm(self, x: Tensor, weight: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
        return F.layer_norm(x, x.shape[-1:], weight, bias, eps)

    def rms_norm(self, x: Tensor, weight: Tensor, eps: float) -> Tensor:
        if self.device != "cpu":
            return F.rms_norm(x, weight.shape, weight, eps)
        length = torch.linalg.vector_norm(
            x, dim=-1, keepdim=True
        )  # torch's own takes nearly twice as long here
        return torch.addcmul(_scalar(eps), length, length, value=1 / x.shape[-1]).rsqrt_().mul(x).mul_(weight)

    def linear(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        return F.linear(x, weight, bias)

    def sum_of_products(self, lefts: Sequence[Tensor], rights: Sequence[Tensor]) -> Tensor:
        y = lefts[0] @ rights[0]
        for left, right in zip(lefts[1:], rights[1:], strict=True):
            y.addmm_(left, right)
        return y

    def attention(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        if queries.ndim == 3:
            return self.attention(queries[None], keys[None], values[None], mask)[0]
        is_grouped = queries.shape[1] != keys.shape[1]
        if queries.shape[2] > 1 or not is_grouped:
            return F.scaled_dot_product_attention(queries, keys, values, mask, enable_gqa=is_grouped)
        # The heads that share a key head pass as its positions. In float32, CUDA would copy the keys for each.
        grouped = queries.reshape(*keys.shape[:2], -1, keys.shape[3])
        return F.scaled_dot_product_attention(grouped, keys, values, mask).reshape(queries.shape)

    def nearest(self, points: Tensor, candidates: Tensor) -> Tensor:
        return torch.cdist(points, candidates).argmin(1)
