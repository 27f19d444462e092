"""Attention from many positions at once. Beside numpy its products run on our kernels, as BLAS's threads would spin."""

import math

import numpy as np

from engines import native
from engines.native.convolution import Convolution, pack_float32
from engines.nn.backend import Array, Backend
from engines.nn.numpy_backend import NUMPY
from engines.nn.weights import Weights

LARGEST_HEAD = 512  # the kernel keeps a few on the stack


def product(xp: Backend, left: Array, right: Array) -> Array:
    """left @ right in float32, for two matrices of activations."""
    if len(left) == 1 or xp is not NUMPY:
        return left @ right
    inputs, outputs = right.shape
    multiply = Convolution((1, inputs, outputs), *pack_float32(right[None]), None, None, 1)
    return multiply(np.ascontiguousarray(left), xp.empty(len(left), outputs))


def attention(xp: Backend, queries: Array, keys: Array, values: Array, bias: Array | None) -> Array:
    """As `Backend.attention`, with a key head for each query head and a mask of floats."""
    if xp is not NUMPY or queries.shape[1] == 1:
        return xp.attention(queries, keys, values, bias)
    mixed = xp.empty(*queries.shape)
    for head, query in enumerate(queries):
        shares = product(xp, query / math.sqrt(query.shape[1]), keys[head].T)
        if bias is not None:
            shares += bias
        shares -= shares.max(1, keepdims=True)
        np.maximum(shares, -50, out=shares)  # further down lie slow subnormals
        np.exp(shares, out=shares)
        mixed[head] = product(xp, shares, values[head]) / shares.sum(1, keepdims=True)
    return mixed


def _rows(x: np.ndarray) -> tuple[int, int]:
    """Where a matrix starts, and the floats from one row to the next."""
    assert x.dtype == np.float32 and x.strides[1] == x.itemsize
    return x.ctypes.data, x.strides[0] // x.itemsize


class FullAttention:
    """From every position to every other. On our kernels it is in int16, with nothing of size positions² kept."""

    def __init__(self, weights: Weights, head_dim: int) -> None:
        self.xp = weights.backend
        self.dim = head_dim
        self.is_native = weights.is_all_native and head_dim % native.STRIP == 0 and head_dim <= LARGEST_HEAD

    def __call__(self, queries: Array, keys: Array, values: Array, bias: Array | None = None) -> Array:
        """Each is [positions, heads * head_dim], and may be some of a wider array's columns.

        `bias` is [queries, keys], and is added to every head's scores once they are scaled.
        """
        if not self.is_native:
            q, k, v = (x.reshape(len(x), -1, self.dim).swapaxes(0, 1) for x in (queries, keys, values))
            return self.xp.attention(q, k, v, bias).swapaxes(0, 1).reshape(queries.shape)
        count, width = queries.shape
        assert (
            keys.shape == values.shape == (len(keys), width) and keys.strides == values.strides and len(keys)
        )
        assert width % self.dim == 0 and (bias is None or bias.shape == (count, len(keys)))
        job = native.Attention(count=count, length=len(keys), heads=width // self.dim, dim=self.dim)
        job.queries, job.query_pitch = _rows(queries)
        job.keys, job.pitch = _rows(keys)
        job.values, _ = _rows(values)
        if bias is not None:
            job.bias, job.bias_pitch = _rows(bias)
        job.scale = 1 / math.sqrt(self.dim)
        mixed = NUMPY.empty(count, width)
        native.check(native.library().tts_attention(job, mixed.ctypes.data))
        return mixed
