"""The transformer, with each whole pass handed to our C kernels."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.matmul import Packed, address
from engines.nn.layers.shape import Architecture, Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.layers.transformer_layer import Layer
from engines.nn.weights.checkpoint import Weights

ACTIVATIONS = ("gelu_tanh", "swiglu", "gelu")  # in the order of kernels.h


def transformer(weights: Weights, shape: Shape, architecture: Architecture) -> Transformer:
    """The kind that the weights' executor calls for."""
    if weights.is_native:
        return NativeTransformer(weights, shape, architecture)
    return Transformer(weights, shape, architecture)


def _struct(layer: Layer) -> native.Layer:
    products = [p.matrix for p in (layer.qkv, layer.out, layer.up, layer.down) if isinstance(p, Packed)]
    qk_norms = [norm.struct() for norm in layer.qk_norms] or [native.Norm(), native.Norm()]
    struct = native.Layer(*(norm.struct() for norm in layer.norms), *qk_norms, *products)
    struct.is_local = layer.kind == "local"
    if layer.conv:
        struct.taps = address(layer.conv.xp, layer.conv.taps)
    if layer.post_norms:
        struct.post_attention_norm, struct.post_mlp_norm = (norm.struct() for norm in layer.post_norms)
    if layer.cross:
        assert isinstance(layer.cross.query, Packed) and isinstance(layer.cross.out, Packed)
        struct.cross_norm = layer.cross.norm.struct()
        struct.cross_query = layer.cross.query.matrix
        struct.cross_out = layer.cross.out.matrix
    return struct


class NativeTransformer(Transformer):
    def __init__(self, weights: Weights, shape: Shape, architecture: Architecture) -> None:
        super().__init__(weights, shape, architecture)
        self.struct = native.Transformer(
            layers=(native.Layer * shape.layers)(*map(_struct, self.layers)),
            frequencies=address(self.xp, self.frequencies if architecture.rope else None),
            layer_count=shape.layers,
            dim=shape.dim,
            hidden=shape.hidden,
            heads=shape.heads,
            kv_heads=shape.kv_heads,
            head_dim=shape.head_dim,
            window=shape.window or 0,
            adjacent_pairs=architecture.adjacent_pairs,
            activation=ACTIVATIONS.index(architecture.activation),
            eps=shape.eps,
            bf16_rope=architecture.rope == "bfloat16",
            local_frequencies=address(self.xp, self.local_frequencies),
            local_window=shape.local_window,
            taps=shape.taps,
            is_gated=bool(architecture.gate),
            is_bidirectional=not architecture.is_causal,
        )

    def whole(self, x: Array, sequences: int) -> Array:
        y = self._forward(x, [self.cache(len(x) // sequences) for _ in range(sequences)])
        return self.norm(y) if self.norm else y

    def lockstep(self, sequences: int, room: int) -> Callable[[Array], Array]:
        return partial(self.step, caches=[self.cache(room) for _ in range(sequences)])

    def _forward(self, x: Array, caches: Sequence[KVCache]) -> Array:
        positions = len(x) // len(caches)
        y = self.xp.numpy(x).copy()
        assert y.shape == (len(caches) * positions, self.shape.dim) and y.dtype == np.float32
        structs = (native.KVCache * len(caches))()
        for i, cache in enumerate(caches):
            cache.reserve(positions, self.shape.window)
            structs[i] = native.KVCache(
                address(self.xp, cache.kv), cache.kv.shape[3], cache.length, cache.start
            )
            structs[i].rings = address(self.xp, cache.rings)
            if cache.cross_kv is not None:
                structs[i].cross_kv = address(self.xp, cache.cross_kv)
                structs[i].cross_heads, structs[i].cross_length = cache.cross_kv.shape[2:4]
            cache.length += positions
        native.check(
            native.library().tts_forward(self.struct, y.ctypes.data, structs, len(caches), positions)
        )
        return self.xp.array(y)
