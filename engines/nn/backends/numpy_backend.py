"""The back end that goes with our kernels. They do the heavy work, and this does what lies between.

Nothing that mixes several sequences' rows goes to BLAS: its threads would spin beside ours, and its result for
one row depends on how many others there are.
"""

import math

import numpy as np

from engines.native.convolution import aligned
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.dtypes import to_bfloat16, widen

# Abramowitz and Stegun's formula 7.1.26 for erfc, which is within 1.5e-7. The highest power is first.
ERFC_SCALE = 0.3275911
ERFC_SERIES = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def _mean(x: Array) -> Array:
    """Along the last axis. On a row, `np.mean` spends several times as long on its arguments."""
    return np.add.reduce(x, -1, keepdims=True) / x.shape[-1]


def _erfc(x: Array) -> Array:
    """For x >= 0."""
    t = 1 / (1 + ERFC_SCALE * x)
    series = ERFC_SERIES[0] * t
    for coefficient in ERFC_SERIES[1:]:
        series += coefficient
        series *= t
    series *= np.exp(-np.minimum(x * x, 50))  # further out lie slow subnormals
    return series


class NumpyBackend(Backend):
    device = "cpu"
    library = np

    def use_threads(self, count: int) -> None:
        """It uses only its caller's."""

    def array(self, values: np.ndarray) -> Array:
        return values

    def floats(self, values: np.ndarray) -> Array:
        return widen(values)

    def numpy(self, x: Array) -> np.ndarray:
        return x

    def lookup(self, table: Array, tokens: Array) -> Array:
        return widen(table[tokens])

    def precise(self, x: Array) -> Array:
        return x.astype(np.float64)

    def round_to_bf16(self, x: Array) -> Array:
        return widen(to_bfloat16(x))

    def empty(self, *shape: int) -> Array:
        return aligned(shape, np.float32)

    def copy(self, x: Array) -> Array:
        return x.copy()

    def gather(self, x: Array, indices: Array) -> Array:
        if len(x) == 1:  # the usual case, in a quarter of the time
            return x.take(indices)
        return x[np.arange(len(x))[:, None], indices]

    def top_k(self, x: Array, count: int) -> tuple[Array, Array]:
        """Of equals, the earlier column comes first."""
        columns = x.argpartition(-count)[:, -count:]
        values = self.gather(x, columns)
        order = np.lexsort((columns, -values))
        return self.gather(values, order), self.gather(columns, order)

    def elu(self, x: Array) -> Array:
        return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))

    def silu(self, x: Array) -> Array:
        return x / (1 + np.exp(np.minimum(-x, 80)))  # e^89 overflows

    def gelu(self, x: Array, *, tanh: bool = False) -> Array:
        if tanh:
            return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))
        size = np.abs(x)
        return np.maximum(x, 0) - 0.5 * size * _erfc(size * math.sqrt(0.5))

    def layer_norm(self, x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
        y = x - _mean(x)
        y /= np.sqrt(_mean(y * y) + eps)
        if weight is not None:
            y *= weight
        if bias is not None:
            y += bias
        return y

    def rms_norm(self, x: Array, weight: Array, eps: float) -> Array:
        return x / np.sqrt(_mean(x * x) + eps) * weight

    def linear(self, x: Array, weight: Array, bias: Array | None) -> Array:
        y = np.einsum("ri,oi->ro", x, weight)
        return y if bias is None else y + bias

    def attention(self, queries: Array, keys: Array, values: Array, mask: Array | None) -> Array:
        grouped = queries.reshape(*keys.shape[:-2], -1, *queries.shape[-2:])
        scores = grouped @ keys[..., None, :, :].swapaxes(-1, -2) / math.sqrt(keys.shape[-1])
        if mask is not None:
            scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        shares /= shares.sum(-1, keepdims=True)
        return (shares @ values[..., None, :, :]).reshape(queries.shape)

    def nearest(self, points: Array, candidates: Array) -> Array:
        return (np.square(candidates).sum(1) - 2 * points @ candidates.T).argmin(1)


NUMPY = NumpyBackend()
