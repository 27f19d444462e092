"""The transformer, with each whole pass handed to our C kernels."""

from collections.abc import Sequence

import torch
from torch import Tensor

from engines import native
from engines.nn.layers import Packed, address
from engines.nn.transformer import Cache, Layer, Shape, Style, Transformer
from engines.nn.weights import Weights

ACTIVATIONS = ("gelu_tanh", "swiglu")  # in the order of kernels.h


def transformer(weights: Weights, shape: Shape, style: Style) -> Transformer:
    """The kind that the weights' precision calls for."""
    return (NativeTransformer if weights.precision == "native" else Transformer)(weights, shape, style)


def _struct(layer: Layer) -> native.Layer:
    norms = [native.Norm(address(n.weight), address(n.bias)) for n in (*layer.norms, *layer.qk_norms)]
    products = [p.matrix for p in (layer.qkv, layer.out, layer.up, layer.down) if isinstance(p, Packed)]
    return native.Layer(*norms, *[native.Norm()] * (4 - len(norms)), *products)


class NativeTransformer(Transformer):
    def __init__(self, weights: Weights, shape: Shape, style: Style) -> None:
        super().__init__(weights, shape, style)
        self.struct = native.Transformer(
            (native.Layer * shape.layers)(*map(_struct, self.layers)),
            self.frequencies.data_ptr(),
            *(shape.layers, shape.dim, shape.hidden, shape.heads, shape.kv_heads, shape.head_dim),
            *(shape.window or 0, style.adjacent_pairs, ACTIVATIONS.index(style.activation), shape.eps),
        )

    def step(self, x: Tensor, caches: Sequence[Cache]) -> Tensor:
        positions = x.shape[0] // len(caches)
        y = self._forward(x, caches, positions)
        return y if positions == 1 else y[positions - 1 :: positions]

    def prefill(self, x: Tensor, cache: Cache) -> Tensor:
        return self._forward(x, [cache], x.shape[0])

    def _forward(self, x: Tensor, caches: Sequence[Cache], positions: int) -> Tensor:
        assert x.shape == (len(caches) * positions, self.shape.dim) and x.dtype == torch.float32
        x, structs = x.clone(memory_format=torch.contiguous_format), (native.Cache * len(caches))()
        for i, cache in enumerate(caches):
            cache.reserve(positions, self.shape.window)
            assert cache.kv.is_contiguous()
            structs[i] = native.Cache(cache.kv.data_ptr(), cache.kv.shape[3], cache.length, cache.start)
            cache.length += positions
        native.check(native.library().tts_forward(self.struct, x.data_ptr(), structs, len(caches), positions))
        return x
