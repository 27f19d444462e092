"""The array layer, over which a model's maths is written once for numpy and for torch.

A model takes `xp = weights.backend`. What the two libraries spell alike it writes directly: arithmetic, comparisons,
indexing with positive steps, `len`, `shape`, `T`, `reshape`, `swapaxes`, `clip`, `item`, and `sum`, `mean`, `cumsum`,
`all`, `any`, `argmin` or `argmax` along one axis. The rest is here. Activations are float32. Stored tensors stay in
numpy, and so do tokens and codes once a frame is drawn.
"""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

Array: TypeAlias = Any  # a numpy array or a torch tensor, whichever the back end makes
Function = TypeVar("Function", bound=Callable[..., Any])


class Backend(Protocol):
    device: str
    library: ModuleType  # for the functions that numpy and torch both have

    def inference(self, function: Function) -> Function:
        """The function, or generator function, run without any record for gradients."""
        return function

    def use_threads(self, count: int) -> None:
        """For the library's own operations. Our kernels have their own pool."""

    def array(self, values: np.ndarray) -> Array:
        """Of the same type, but that torch gets no float64. On the CPU it shares their memory."""

    def floats(self, values: np.ndarray) -> Array:
        """As float32, from any stored type. It may share their memory."""

    def numpy(self, x: Array) -> np.ndarray:
        """The inverse of `array`."""

    def lookup(self, table: Array, tokens: Array) -> Array:
        """Those rows, as float32, of a stored table that has been through `array`."""

    def precise(self, x: Array) -> Array:
        """As float64 in numpy. torch stays in float32, as Apple's GPUs have nothing wider."""
        return x

    def round_to_bf16(self, x: Array) -> Array:
        """Still as float32."""

    def empty(self, *shape: int) -> Array: ...

    def zeros(self, *shape: int) -> Array:
        return self.library.zeros(shape, dtype=self.library.float32, device=self.device)

    def arange(self, start: int, stop: int, step: int = 1) -> Array:
        return self.library.arange(start, stop, step, dtype=self.library.float32, device=self.device)

    def copy(self, x: Array) -> Array:
        """A contiguous one."""

    def concat(self, parts: Sequence[Array], axis: int = 0) -> Array:
        return self.library.concatenate(parts, axis)

    def stack(self, parts: Sequence[Array], axis: int = 0) -> Array:
        return self.library.stack(parts, axis)

    def flip(self, x: Array, axis: int) -> Array:
        return self.library.flip(x, (axis,))

    def where(self, condition: Array, chosen: Array | float, otherwise: Array | float) -> Array:
        return self.library.where(condition, chosen, otherwise)

    def gather(self, x: Array, indices: Array) -> Array:
        """From each row of `x`, the columns that the same row of `indices` names."""

    def top_k(self, x: Array, count: int) -> tuple[Array, Array]:
        """Each row's largest values, from the largest down, and their columns."""

    def isfinite(self, x: Array) -> Array:
        return self.library.isfinite(x)

    def exp(self, x: Array) -> Array:
        return self.library.exp(x)

    def sin(self, x: Array) -> Array:
        return self.library.sin(x)

    def cos(self, x: Array) -> Array:
        return self.library.cos(x)

    def elu(self, x: Array) -> Array: ...

    def silu(self, x: Array) -> Array: ...

    def gelu(self, x: Array, *, tanh: bool = False) -> Array: ...

    def addcmul(self, x: Array, a: Array, b: Array) -> Array:
        return x + a * b

    def layer_norm(self, x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
        """Along the last axis."""

    def rms_norm(self, x: Array, weight: Array, eps: float) -> Array:
        """Along the last axis."""

    def linear(self, x: Array, weight: Array, bias: Array | None) -> Array:
        """x @ weight.T + bias, on [rows, inputs]."""

    def sum_of_products(self, lefts: Sequence[Array], rights: Sequence[Array]) -> Array:
        """Each left matrix times its right one, summed."""
        y = lefts[0] @ rights[0]
        for left, right in zip(lefts[1:], rights[1:], strict=True):
            y += left @ right
        return y

    def attention(self, queries: Array, keys: Array, values: Array, mask: Array | None) -> Array:
        """Each is [heads, positions, head_dim], or a stack of those. Neighbouring query heads share a key head.

        `mask` broadcasts to [queries, keys], and true where a key is seen. One of floats is added to the scores.
        """

    def nearest(self, points: Array, candidates: Array) -> Array:
        """For each row of `points`, the index of the closest row of `candidates`."""

    def repeat(self, row: Array, count: int) -> Array:
        """[1, dim] to [count, dim]."""
        return self.zeros(count, 1) + row


def split(x: Array, size: int) -> list[Array]:
    """Views of `size` rows each. The last may have fewer."""
    return [x[start : start + size] for start in range(0, len(x), size)]


def columns(x: Array, count: int) -> list[Array]:
    """Views of `count` equal parts of the last axis."""
    size = x.shape[-1] // count
    return [x[..., i * size : (i + 1) * size] for i in range(count)]
