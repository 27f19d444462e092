"""The encoder of T5 1.1 and Flan-T5, of the sizes that its tensors have."""

import math

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.layers.attention import attention, by_head
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Linear
from engines.nn.layers.norms import Norm
from engines.nn.weights.checkpoint import Weights

EPS = 1e-6
FARTHEST = 128  # positions apart, from which on all share the last bucket
BIASES = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"


def _product(weights: Weights) -> Linear:
    outputs, inputs = weights.shape("weight")
    return linear(weights, inputs, outputs, bias=False)


def _buckets(count: int, buckets: int) -> np.ndarray:
    """[queries, keys]. Half are for keys ahead. Of each half, half are exact and the rest grow by a factor."""
    offsets = np.arange(count) - np.arange(count)[:, None]
    distances = abs(offsets)
    half = buckets // 2
    exact = half // 2
    edges = exact * (FARTHEST / exact) ** (np.arange(1, half - exact) / (half - exact))
    coarse = exact + np.searchsorted(edges.round(6), distances, "right")
    return half * (offsets > 0) + np.where(distances < exact, distances, coarse)


class Block:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.norms = [Norm(weights / i / "layer_norm", dim, EPS, rms=True) for i in range(2)]
        self.qkv = [_product(weights / "0.SelfAttention" / name) for name in "qkv"]
        self.out = _product(weights / "0.SelfAttention.o")
        self.gate, self.up, self.down = (
            _product(weights / "1.DenseReluDense" / at) for at in ("wi_0", "wi_1", "wo")
        )

    def __call__(self, x: Array, biases: Array) -> Array:
        xp = self.xp
        y = self.norms[0](x)
        qkv = [project(y) for project in self.qkv]
        queries, keys, values = (by_head(part, part.shape[1] // len(biases)) for part in qkv)
        queries = queries * math.sqrt(queries.shape[-1])  # T5 does not scale its scores
        heads = zip(queries, keys, values, biases, strict=True)
        mixed = [attention(xp, q[None], k[None], v[None], bias) for q, k, v, bias in heads]
        x = x + self.out(xp.concat(mixed, 1))
        y = self.norms[1](x)
        return x + self.down(xp.gelu(self.gate(y), tanh=True) * self.up(y))


class Encoder:
    def __init__(self, weights: Weights) -> None:
        table = (
            "shared.weight" if "shared.weight" in weights else "encoder.embed_tokens.weight"
        )  # they are tied
        words, self.dim = weights.shape(table)
        self.xp = weights.backend
        self.words = weights.mapped(table, words, self.dim)
        self.biases = widen(weights.mapped(BIASES, *weights.shape(BIASES))).T
        blocks = weights / "encoder.block"
        self.blocks = [Block(blocks / i / "layer", self.dim) for i in range(blocks.count())]
        self.norm = Norm(weights / "encoder.final_layer_norm", self.dim, EPS, rms=True)
        weights.skip("encoder.embed_tokens.")

    def __call__(self, tokens: list[int]) -> Array:
        """[tokens, dim]."""
        biases = self.xp.array(
            np.ascontiguousarray(self.biases[:, _buckets(len(tokens), self.biases.shape[1])])
        )
        x = self.xp.floats(self.words[tokens])
        for block in self.blocks:
            x = block(x, biases)
        return self.norm(x)
