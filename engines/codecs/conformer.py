"""CosyVoice 2's encoder of speech tokens: transformers with relative positions, before and after the rate doubles."""

import math

import numpy as np

from engines.nn.backends.arrays import Array, columns
from engines.nn.layers.attention import Kernel, attention, product
from engines.nn.layers.conv import conv, fused, pointwise
from engines.nn.layers.norms import ManyRowsNorm
from engines.nn.layers.one_sided import leading
from engines.nn.weights.checkpoint import Weights


def _distances(count: int, dim: int) -> np.ndarray:
    """[2 * count - 1, dim]: sines and cosines of how far a key lies behind its query, from the furthest down."""
    frequencies = np.exp(np.arange(0, dim, 2, dtype=np.float32) * np.float32(-math.log(10_000) / dim))
    angles = np.arange(count - 1, -count, -1, dtype=np.float32)[:, None] * frequencies
    return np.stack([np.sin(angles), np.cos(angles)], 2).reshape(-1, dim)


class Layer:
    def __init__(self, weights: Weights, dim: int) -> None:
        at = weights / "self_attn"
        self.heads = at.shape("pos_bias_u")[0]
        head_dim = dim // self.heads
        hidden = weights.shape("feed_forward.w_1.weight")[0]
        self.xp = weights.backend
        self.norms = [ManyRowsNorm(weights / name, dim, 1e-12) for name in ("norm_mha", "norm_ff")]
        self.qkv = fused([at / f"linear_{name}" for name in "qkv"], dim, dim)
        self.place = pointwise(at / "linear_pos", dim, dim)
        self.for_content = at.take("pos_bias_u", self.heads, head_dim)
        self.for_place = at.take("pos_bias_v", self.heads, head_dim)
        self.kernel: Kernel = "int16" if weights.is_all_native else None
        self.out = pointwise(at / "linear_out", dim, dim)
        self.up = pointwise(weights / "feed_forward.w_1", dim, hidden)
        self.down = pointwise(weights / "feed_forward.w_2", hidden, dim)

    def __call__(self, x: Array, distances: Array) -> Array:
        count = len(x)
        qkv = columns(self.qkv(self.norms[0](x), {}), 3)
        heads = zip(*(columns(part, self.heads) for part in (*qkv, self.place(distances, {}))), strict=True)
        mixed = []
        for head, (queries, keys, values, places) in enumerate(heads):
            scaled = (queries + self.for_place[head]) / math.sqrt(queries.shape[1])
            # Row i needs the columns from count - 1 - i on, so each starts one float sooner than the last.
            flat = product(self.xp, scaled, places.T).reshape(-1)[count - 1 :]
            bias = flat[: count * (2 * count - 2)].reshape(count, -1)[:, :count]
            content = queries + self.for_content[head]
            mixed.append(
                attention(self.xp, content[None], keys[None], values[None], bias, kernel=self.kernel)
            )
        x = self.out(self.xp.concat(mixed, 1), {}, residual=x)
        return self.down(self.xp.silu(self.up(self.norms[1](x), {})), {}, residual=x)


class Stack:
    def __init__(self, embed: Weights, layers: Weights, dim: int) -> None:
        self.xp = layers.backend
        self.project = pointwise(embed / "out.0", dim, dim)
        self.norm = ManyRowsNorm(embed / "out.1", dim, 1e-5)
        self.layers = [Layer(layers / i, dim) for i in range(layers.count())]

    def embed(self, x: Array) -> Array:
        return self.norm(self.project(x, {})) * math.sqrt(x.shape[1])

    def __call__(self, x: Array) -> Array:
        distances = self.xp.array(_distances(*x.shape))
        for layer in self.layers:
            x = layer(x, distances)
        return x


class Lookahead:
    """A residual block that lets each token see the next few."""

    def __init__(self, weights: Weights, dim: int) -> None:
        hidden = weights.shape("conv1.weight")[0]
        self.ahead = leading(weights / "conv1")
        self.behind = conv(weights / "conv2", hidden, dim, 3, before=0.01)

    def __call__(self, x: Array) -> Array:
        return self.behind(self.ahead(x, {}, is_last=True), {}, residual=x)


class Conformer:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.xp = weights.backend
        self.coarse = Stack(weights / "embed", weights / "encoders", dim)
        self.lookahead = Lookahead(weights / "pre_lookahead_layer", dim)
        self.smooth = conv(weights / "up_layer.conv", dim, dim, 5)
        self.fine = Stack(weights / "up_embed", weights / "up_encoders", dim)
        self.norm = ManyRowsNorm(weights / "after_norm", dim, 1e-5)

    def __call__(self, x: Array) -> Array:
        """[tokens, dim], at least two, to [2 * tokens, dim]."""
        x = self.coarse(self.lookahead(self.coarse.embed(x)))
        x = self.smooth(self.xp.stack([x, x], 1).reshape(2 * len(x), -1), {})
        return self.norm(self.fine(self.fine.embed(x)))
