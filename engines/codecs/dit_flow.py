"""CosyVoice 3's flow: as in flow.py, but its estimator is a diffusion transformer, and its noise is always the same."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from engines.codecs.conformer import Lookahead
from engines.codecs.flow import (
    GUIDANCE,
    HEAD_DIM,
    INPUTS,
    MELS,
    STEPS,
    Conditions,
    Prompt,
    cosine_times,
    mish,
    sinusoids,
    solve,
)
from engines.nn.backends.arrays import Array, columns
from engines.nn.layers.attention import attention, by_head
from engines.nn.layers.conv import fused, pointwise
from engines.nn.layers.many_rows import attention_kernel, modulated
from engines.nn.layers.one_sided import Grouped
from engines.nn.weights.checkpoint import Weights

MOST_FRAMES = 15_000
TIME_DIM = 256
EPS = 1e-6


@cache
def fixed_noise() -> np.ndarray:
    """[frames, 80]: what `torch.randn(80, frames)` gives at seed 0, by Box and Muller's method on blocks of 16."""
    bits = np.random.RandomState(0).randint(2**32, size=MELS * MOST_FRAMES, dtype=np.uint32)
    uniforms = (bits % 2**24).astype(np.float32).reshape(-1, 2, 8) / 2**24
    radii = np.sqrt(-2 * np.log(1 - uniforms[:, 0]))
    angles = math.tau * uniforms[:, 1]
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], 1).reshape(MELS, -1).T


class Modulation:
    """From a step's time to every norm's scale and shift, and every branch's gate.

    These are two fifths of the weights. What they give for the usual steps is kept, and they are then never read.
    """

    def __init__(self, weights: Weights, dim: int, blocks: int) -> None:
        def stored(name: str, inputs: int, outputs: int) -> tuple[np.ndarray, np.ndarray]:
            return weights.mapped(f"{name}.weight", outputs, inputs), weights.mapped(f"{name}.bias", outputs)

        self.xp = weights.backend
        self.dim = dim
        self.time_in = stored("time_embed.time_mlp.0", TIME_DIM, dim)
        self.time_out = stored("time_embed.time_mlp.2", dim, dim)
        self.heads = [stored(f"transformer_blocks.{i}.attn_norm.linear", dim, 6 * dim) for i in range(blocks)]
        self.heads.append(stored("norm_out.linear", dim, 2 * dim))
        self.usual = self.latest = weights.prepared(lambda: self._compute(STEPS), "modulation")

    def _compute(self, steps: int) -> Array:
        xp = self.xp
        x = sinusoids(xp, cosine_times(steps)[:-1], TIME_DIM)
        for layer in (self.time_in, self.time_out):
            x = xp.silu(xp.linear(x, *map(xp.floats, layer)))
        parts = [xp.linear(x, *map(xp.floats, head)) for head in self.heads]
        return xp.concat(parts, 1).reshape(steps, -1, self.dim)

    def __call__(self, steps: int) -> Array:
        """[steps, 6 * blocks + 2, dim]."""
        table = self.usual if steps == STEPS else self.latest
        if len(table) != steps:
            self.latest = table = self._compute(steps)
        return table


class Block:
    def __init__(self, weights: Weights, dim: int) -> None:
        wide = weights.shape("attn.to_q.weight")[0]
        hidden = weights.shape("ff.ff.0.0.weight")[0]
        self.xp = weights.backend
        self.qkv = fused([weights / f"attn.to_{name}" for name in "qkv"], dim, wide)
        self.kernel = attention_kernel(weights)
        self.out = pointwise(weights / "attn.to_out.0", wide, dim)
        self.up = pointwise(weights / "ff.ff.0.0", dim, hidden)
        self.down = pointwise(weights / "ff.ff.2", hidden, dim, before="gelu_tanh")

    def __call__(self, x: Array, modulation: Array, cos: Array, sin: Array) -> Array:
        """It overwrites `x`."""
        shift, scale, gate = modulation[:3]
        queries, keys, values = columns(self.qkv(modulated(self.xp, x, shift, scale, EPS), {}), 3)
        # Its makers apply RoPE before they split the heads, so only the first head turns.
        for each in (queries, keys):
            even, odd = each[:, :HEAD_DIM:2], each[:, 1:HEAD_DIM:2]
            even[:], odd[:] = even * cos - odd * sin, odd * cos + even * sin
        heads = (by_head(part, HEAD_DIM) for part in (queries, keys, values))
        y = self.out(attention(self.xp, *heads, kernel=self.kernel), {})
        y *= gate
        x += y
        shift, scale, gate = modulation[3:]
        y = self.down(self.up(modulated(self.xp, x, shift, scale, EPS), {}), {})
        y *= gate
        x += y
        return x


class Dit:
    def __init__(self, weights: Weights) -> None:
        dim = weights.shape("proj_out.weight")[1]
        blocks = weights / "transformer_blocks"
        self.xp = weights.backend
        self.widen = pointwise(weights / "input_embed.proj", INPUTS, dim)
        self.places = [Grouped(weights / f"input_embed.conv_pos_embed.conv{i}.0") for i in (1, 2)]
        self.frequencies = weights.take("rotary_embed.inv_freq", HEAD_DIM // 2)
        self.blocks = [Block(blocks / i, dim) for i in range(blocks.count())]
        self.modulation = Modulation(weights, dim, len(self.blocks))
        self.narrow = pointwise(weights / "proj_out", dim, MELS)

    def __call__(self, state: Array, conditions: Array, modulation: Array) -> Array:
        """The velocity, [frames, 80]."""
        xp = self.xp
        x = self.widen(xp.concat([state, conditions], 1), {})
        x += mish(xp, self.places[1](mish(xp, self.places[0](x))))
        angles = xp.arange(0, len(x))[:, None] * self.frequencies
        cos, sin = xp.cos(angles), xp.sin(angles)
        for i, block in enumerate(self.blocks):
            x = block(x, modulation[6 * i : 6 * i + 6], cos, sin)
        scale, shift = modulation[-2:]
        return self.narrow(modulated(self.xp, x, shift, scale, EPS), {})


class DitFlow:
    def __init__(self, weights: Weights) -> None:
        xp = weights.backend
        lookahead = Lookahead(weights / "pre_lookahead_layer", MELS)
        self.xp = xp
        self.conditions = Conditions(weights, lambda x: xp.stack([lookahead(x)] * 2, 1).reshape(-1, MELS))
        self.estimator = Dit(weights / "decoder.estimator")

    def __call__(self, prompt: Prompt, tokens: np.ndarray, steps: int) -> Iterator[Array]:
        """[2 * tokens, 80] after each step. Each call pays for the clip's frames too."""
        encoded, speaker, known = self.conditions(prompt, tokens)
        conditions = self.xp.concat([known, encoded, speaker], 1)
        noise = self.xp.array(fixed_noise()[: len(conditions)].copy())
        schedule = zip(np.diff(cosine_times(steps)).tolist(), self.estimator.modulation(steps), strict=True)
        for state in solve(self.estimator, noise, conditions, schedule, GUIDANCE):
            yield state[len(prompt.mel) :]
