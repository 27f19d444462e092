"""The transformer, with each whole pass handed to our C kernels."""

from collections.abc import Sequence

import numpy as np

from engines import native
from engines.nn.backend import Array, Backend
from engines.nn.layers import Packed, address
from engines.nn.transformer import Cache, Layer, Shape, Style, Transformer
from engines.nn.weights import Weights

ACTIVATIONS = ("gelu_tanh", "swiglu", "gelu")  # in the order of kernels.h


def transformer(weights: Weights, shape: Shape, style: Style) -> Transformer:
    """The kind that the weights' precision calls for."""
    if weights.precision == "native":
        return NativeTransformer(weights, shape, style)
    return Transformer(weights, shape, style)


def _struct(xp: Backend, layer: Layer) -> native.Layer:
    norms = [native.Norm(address(xp, n.weight), address(xp, n.bias)) for n in (*layer.norms, *layer.qk_norms)]
    products = [p.matrix for p in (layer.qkv, layer.out, layer.up, layer.down) if isinstance(p, Packed)]
    if not layer.qk_norms:
        norms += [native.Norm(), native.Norm()]
    struct = native.Layer(*norms, *products)
    if layer.cross:
        assert isinstance(layer.cross.query, Packed) and isinstance(layer.cross.out, Packed)
        struct.cross_norm = native.Norm(
            address(xp, layer.cross.norm.weight), address(xp, layer.cross.norm.bias)
        )
        struct.cross_query = layer.cross.query.matrix
        struct.cross_out = layer.cross.out.matrix
    return struct


class NativeTransformer(Transformer):
    def __init__(self, weights: Weights, shape: Shape, style: Style) -> None:
        super().__init__(weights, shape, style)
        self.struct = native.Transformer(
            layers=(native.Layer * shape.layers)(*(_struct(self.xp, layer) for layer in self.layers)),
            frequencies=address(self.xp, self.frequencies if style.rope else None),
            layer_count=shape.layers,
            dim=shape.dim,
            hidden=shape.hidden,
            heads=shape.heads,
            kv_heads=shape.kv_heads,
            head_dim=shape.head_dim,
            window=shape.window or 0,
            adjacent_pairs=style.adjacent_pairs,
            activation=ACTIVATIONS.index(style.activation),
            eps=shape.eps,
            rounds_turns=style.rope == "bfloat16",
        )

    def step(self, x: Array, caches: Sequence[Cache]) -> Array:
        positions = x.shape[0] // len(caches)
        y = self._forward(x, caches, positions)
        return y if positions == 1 else y[positions - 1 :: positions]

    def prefill(self, x: Array, cache: Cache) -> Array:
        return self._forward(x, [cache], x.shape[0])

    def _forward(self, x: Array, caches: Sequence[Cache], positions: int) -> Array:
        y = self.xp.numpy(x).copy()
        assert y.shape == (len(caches) * positions, self.shape.dim) and y.dtype == np.float32
        structs = (native.Cache * len(caches))()
        for i, cache in enumerate(caches):
            cache.reserve(positions, self.shape.window)
            structs[i] = native.Cache(
                address(self.xp, cache.kv), cache.kv.shape[3], cache.length, cache.start
            )
            if cache.memory is not None:
                structs[i].memory = address(self.xp, cache.memory)
                structs[i].memory_heads, structs[i].memory_length = cache.memory.shape[2:4]
            cache.length += positions
        native.check(
            native.library().tts_forward(self.struct, y.ctypes.data, structs, len(caches), positions)
        )
        return self.xp.array(y)
