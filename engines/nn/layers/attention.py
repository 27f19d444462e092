"""The one way in to attention. Beside numpy its products can run on our kernels, as BLAS's threads would spin."""

import math
from typing import Literal

import numpy as np

from engines import native
from engines.native.convolution import Convolution, pack_float32
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.numpy_backend import NUMPY

Kernel = Literal["fp32", "int16", "bf16"] | None
LARGEST_HEAD = 512  # the kernel keeps a few on the stack


def product(xp: Backend, left: Array, right: Array) -> Array:
    """left @ right in float32, for two matrices of activations."""
    if len(left) == 1 or xp is not NUMPY:
        return left @ right
    inputs, outputs = right.shape
    multiply = Convolution((1, inputs, outputs), *pack_float32(right[None]), None, None, 1)
    return multiply(np.ascontiguousarray(left), xp.empty(len(left), outputs))


def by_head(x: Array, head_dim: int) -> Array:
    """A view of [positions, heads * head_dim] as [heads, positions, head_dim]."""
    return x.reshape(len(x), -1, head_dim).swapaxes(0, 1)


def attention(
    xp: Backend,
    queries: Array,
    keys: Array,
    values: Array,
    bias: Array | None = None,
    *,
    kernel: Kernel = None,
) -> Array:
    """As `Backend.attention`, but with the heads joined again: [positions, heads * head_dim].

    `kernel` is which of ours to use beside numpy, for many positions at once. Both need a key head for each query
    head, and a bias of floats. int16 also needs views from `by_head`, and keeps nothing of size positions².
    bf16 is for torch, whose fastest kernels on a GPU take nothing wider, and no bias.
    """
    _, count, dim = queries.shape
    if xp is NUMPY and kernel == "int16" and dim % native.STRIP == 0 and dim <= LARGEST_HEAD:
        return _in_int16(queries, keys, values, bias)
    if xp is NUMPY and kernel == "fp32" and count > 1:
        mixed = _in_fp32(queries, keys, values, bias)
    elif xp is not NUMPY and kernel == "bf16" and bias is None:
        mixed = xp.attention(queries.bfloat16(), keys.bfloat16(), values.bfloat16(), None).float()
    else:
        mixed = xp.attention(queries, keys, values, bias)
    return mixed.swapaxes(0, 1).reshape(count, -1)


def _in_fp32(queries: Array, keys: Array, values: Array, bias: Array | None) -> Array:
    mixed = NUMPY.empty(*queries.shape)
    for head, query in enumerate(queries):
        shares = product(NUMPY, query / math.sqrt(query.shape[1]), keys[head].T)
        if bias is not None:
            shares += bias
        shares -= shares.max(1, keepdims=True)
        np.maximum(shares, -50, out=shares)  # further down lie slow subnormals
        np.exp(shares, out=shares)
        mixed[head] = product(NUMPY, shares, values[head]) / shares.sum(1, keepdims=True)
    return mixed


def _rows(x: np.ndarray) -> tuple[int, int]:
    """Where a matrix starts, and the floats from one row to the next."""
    assert x.dtype == np.float32 and x.strides[1] == x.itemsize
    return x.ctypes.data, x.strides[0] // x.itemsize


def _in_int16(queries: Array, keys: Array, values: Array, bias: Array | None) -> Array:
    heads, count, dim = queries.shape
    length = keys.shape[1]
    assert keys.shape == values.shape == (heads, length, dim) and keys.strides == values.strides and length
    assert heads == 1 or queries.strides[0] == keys.strides[0] == dim * keys.itemsize
    assert bias is None or bias.shape == (count, length)
    struct = native.Attention(count=count, length=length, heads=heads, dim=dim, scale=1 / math.sqrt(dim))
    struct.queries, struct.query_pitch = _rows(queries[0])
    struct.keys, struct.pitch = _rows(keys[0])
    struct.values, _ = _rows(values[0])
    if bias is not None:
        struct.bias, struct.bias_pitch = _rows(bias)
    mixed = NUMPY.empty(count, heads * dim)
    native.check(native.library().tts_attention(struct, mixed.ctypes.data))
    return mixed
