"""A transformer layer's weights, read from a checkpoint."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import joined
from engines.nn.layers.linear import linear, of_matrix
from engines.nn.layers.matmul import Linear
from engines.nn.layers.norms import Norm
from engines.nn.layers.shape import Architecture, Kind, Shape
from engines.nn.layers.short_conv import ShortConv
from engines.nn.weights.checkpoint import Weights

WHOLE_ROWS = 64  # our kernels read a matrix fastest if its rows are a multiple of this


class CrossAttention:
    """A layer's attention to an encoder's output. Its tensors tell how many key heads it has."""

    def __init__(self, weights: Weights, shape: Shape, architecture: Architecture) -> None:
        norm, query, key, value, out = (weights / name for name in architecture.cross)
        queries = shape.heads * shape.head_dim
        kv_heads = key.shape("weight")[0] // shape.head_dim
        if not kv_heads or shape.heads % kv_heads:
            raise ValueError(f"{shape.heads} heads cannot share {kv_heads} key heads evenly")
        self.norm = Norm(norm, shape.dim, shape.eps, rms=architecture.rms)
        self.query = linear(query, shape.dim, queries, bias=False)
        self.kv = [linear(at, shape.dim, kv_heads * shape.head_dim, bias=False) for at in (key, value)]
        self.out = linear(out, queries, shape.dim, bias=False)


class Layer:
    """One layer's weights. QKV, and gate and up, are fused; layer scales are folded into the products.

    A product has a bias if the checkpoint has one for it. The heads' gates follow V, and in a convolution layer
    `qkv` and `out` are its two products.
    """

    def __init__(self, weights: Weights, shape: Shape, architecture: Architecture, kind: Kind) -> None:
        xp = weights.backend

        def stored(name: str, outputs: int, inputs: int) -> np.ndarray:
            if architecture.is_transposed:
                return weights.mapped(f"{name}.weight", inputs, outputs).T
            return weights.mapped(f"{name}.weight", outputs, inputs)

        def product(
            names: Sequence[str], rows: Sequence[int], inputs: int, scale: Sequence[str] = (), spare: int = 0
        ) -> Linear:
            parts = [stored(name, n, inputs) for name, n in zip(names, rows, strict=True)]
            parts += [np.zeros((spare, inputs), parts[0].dtype)] if spare else []
            gains = [weights.take(name, shape.dim) for name in scale]

            def matrix() -> Array:
                whole = xp.floats(joined(parts))
                return whole * gains[0][:, None] if gains else whole

            bias = None
            if f"{names[0]}.bias" in weights:
                biases = [weights.take(f"{name}.bias", n) for name, n in zip(names, rows, strict=True)]
                bias = xp.concat([*biases, xp.zeros(spare)])
                bias = bias * gains[0] if gains else bias
            return of_matrix(weights / names[0], (sum(rows) + spare, inputs), matrix, bias)

        q = shape.heads * shape.head_dim
        kv = shape.kv_heads * shape.head_dim
        self.kind = kind
        self.norms, self.post_norms = (
            [Norm(weights / name, shape.dim, shape.eps, rms=architecture.rms) for name in names]
            for names in (architecture.norms, architecture.post_norms)
        )
        self.qk_norms: list[Norm] = []
        self.conv = None
        if kind == "conv":
            first, taps, last = architecture.conv
            self.qkv = product([first], [3 * shape.dim], shape.dim)
            self.conv = ShortConv(weights / taps, shape.dim, shape.taps)
            self.out = product([last], [shape.dim], shape.dim)
        else:
            self.qk_norms = [
                Norm(weights / name, shape.head_dim, shape.eps, rms=True) for name in architecture.qk_norms
            ]
            names = list(architecture.qkv)
            rows = [q, kv, kv] if len(names) == 3 else [q + 2 * kv]
            if architecture.gate:
                names.append(architecture.gate)
                rows.append(shape.heads)
            self.qkv = product(
                names, rows, shape.dim, spare=-sum(rows) % WHOLE_ROWS if architecture.gate else 0
            )
            self.out = product([architecture.out], [shape.dim], q, architecture.layer_scales[:1])
        self.up = product(architecture.up, [shape.hidden] * len(architecture.up), shape.dim)
        self.down = product([architecture.down], [shape.dim], shape.hidden, architecture.layer_scales[1:])
        self.cross = CrossAttention(weights, shape, architecture) if architecture.cross else None

    def added(self, x: Array, branch: int, y: Array) -> Array:
        return x + (self.post_norms[branch](y) if self.post_norms else y)
