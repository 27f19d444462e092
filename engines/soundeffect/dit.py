"""Wan's diffusion transformer, along one axis: from noisy latents, a time and a text to their velocity."""

import math
from typing import NamedTuple

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.layers.attention import attention, by_head
from engines.nn.layers.conv import conv
from engines.nn.layers.linear import linear
from engines.nn.layers.many_rows import FeedForward, Rotary, attention_kernel, modulated, projection
from engines.nn.layers.norms import ManyRowsNorm
from engines.nn.weights.checkpoint import Weights
from engines.soundeffect.sizes import TEXT_ROWS, Sizes


class CrossKV(NamedTuple):
    """What a block reads of one text. It is the same at every step."""

    keys: Array  # [rows, dim]
    values: Array
    bias: Array | None  # [frames, rows]


class Attention:
    """Queries and keys are normalised over their whole width, not by head."""

    def __init__(self, weights: Weights, sizes: Sizes) -> None:
        dim = sizes.dim
        self.xp = weights.backend
        self.head_dim = sizes.head_dim
        self.kernel = attention_kernel(weights)
        self.query, self.key, self.value, self.out = (
            projection(weights / name, dim, dim) for name in ("to_q", "to_k", "to_v", "to_out.0")
        )
        self.q_norm = ManyRowsNorm(weights / "norm_q", dim, sizes.eps, rms=True)
        self.k_norm = ManyRowsNorm(weights / "norm_k", dim, sizes.eps, rms=True)

    def self_attend(self, x: Array, rotary: Rotary) -> Array:
        queries = rotary(self.q_norm(self.query(x)))
        keys = rotary(self.k_norm(self.key(x)))
        return self._attend(queries, keys, self.value(x), None)

    def cross_kv(self, text: Array, bias: Array | None) -> CrossKV:
        return CrossKV(self.k_norm(self.key(text)), self.value(text), bias)

    def cross_attend(self, x: Array, text: CrossKV) -> Array:
        return self._attend(self.q_norm(self.query(x)), *text)

    def _attend(self, queries: Array, keys: Array, values: Array, bias: Array | None) -> Array:
        q, k, v = (by_head(each, self.head_dim) for each in (queries, keys, values))
        return self.out(attention(self.xp, q, k, v, bias, kernel=self.kernel))


class Block:
    def __init__(self, weights: Weights, sizes: Sizes) -> None:
        self.xp = weights.backend
        self.eps = sizes.eps
        self.table = weights.take("scale_shift_table", 1, 6, sizes.dim)[0]
        self.attention = Attention(weights / "attn1", sizes)
        self.cross_norm = ManyRowsNorm(weights / "norm2", sizes.dim, sizes.eps)
        self.cross = Attention(weights / "attn2", sizes)
        up, down = weights / "ffn.net.0.proj", weights / "ffn.net.2"
        self.mlp = FeedForward(up, down, sizes.dim, sizes.hidden, sizes.dim)

    def __call__(self, x: Array, modulation: Array, rotary: Rotary, text: CrossKV) -> None:
        """Add to x, which is [frames, dim]."""
        shift, scale, gate, mlp_shift, mlp_scale, mlp_gate = self.table + modulation
        y = self.attention.self_attend(modulated(self.xp, x, shift, scale, self.eps), rotary)
        y *= gate
        x += y
        if len(text.values) == 1:  # with no words, there is one value for any query to find
            x += self.cross.out(text.values)
        else:
            x += self.cross.cross_attend(self.cross_norm(x), text)
        y = self.mlp(modulated(self.xp, x, mlp_shift, mlp_scale, self.eps))
        y *= mlp_gate
        x += y


class Dit:
    def __init__(self, weights: Weights, sizes: Sizes, frames: int) -> None:
        dim = sizes.dim
        self.xp = weights.backend
        self.sizes = sizes
        self.frames = frames
        self.rotary = Rotary(self.xp, frames, sizes.head_dim)
        self.blocks = [Block(weights / "blocks" / i, sizes) for i in range(sizes.layers)]
        fine = weights.for_codec()
        self.embed = conv(fine / "patch_embedding", sizes.latent_dim, dim, 1)
        text = fine / "condition_embedder.text_embedder"
        self.embed_text = FeedForward(text / "linear_1", text / "linear_2", sizes.text_dim, dim, dim)
        time = weights.at("fp32") / "condition_embedder"
        self.time_in = linear(time / "time_embedder.linear_1", sizes.time_dim, dim)
        self.time_out = linear(time / "time_embedder.linear_2", dim, dim)
        self.modulation = linear(time / "time_proj", dim, 6 * dim)
        self.head_table = weights.take("scale_shift_table", 1, 2, dim)[0]
        self.head = projection(fine / "proj_out", dim, sizes.latent_dim)

    def cross_kv(self, states: Array) -> list[CrossKV]:
        """Each block's, from the text encoder's [tokens, text_dim].

        The model attends to the rows of zeros that pad a text. They are all alike, so one stands for them,
        with the logarithm of their number added to its score.
        """
        xp = self.xp
        padding = TEXT_ROWS - len(states)
        bias = None
        if padding:
            states = xp.concat([states, xp.zeros(1, self.sizes.text_dim)])
            bias = xp.zeros(self.frames, len(states))
            bias[:, -1] = math.log(padding)
        text = self.embed_text(states)
        return [block.cross.cross_kv(text, bias) for block in self.blocks]

    def __call__(self, latents: Array, time: float, text: list[CrossKV]) -> Array:
        """`latents` are [frames, latent_dim], and `time` falls from 1000 to 0."""
        xp = self.xp
        half = self.sizes.time_dim // 2
        angles = time * 10_000 ** -(np.arange(half) / half)
        waves = xp.floats(np.concatenate([np.cos(angles), np.sin(angles)])[None])
        embedded = self.time_out(xp.silu(self.time_in(waves)))
        modulation = self.modulation(xp.silu(embedded)).reshape(6, -1)
        x = self.embed(latents, {})
        for block, cross_kv in zip(self.blocks, text, strict=True):
            block(x, modulation, self.rotary, cross_kv)
        shift, scale = self.head_table + embedded
        return self.head(modulated(xp, x, shift, scale, self.sizes.eps))
