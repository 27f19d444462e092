"""CosyVoice 2's flow: speech tokens to a mel spectrogram, carrying on a clip's, by a few steps from noise.

A mean flow has learnt each step's average velocity, so it needs two, unguided. The plain one needs ten, guided.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.codecs.conformer import Conformer
from engines.nn.backends.arrays import Array, Backend, columns
from engines.nn.layers.attention import Kernel, attention, by_head
from engines.nn.layers.conv import conv, fused, pointwise
from engines.nn.layers.norms import ManyRowsNorm
from engines.nn.weights.checkpoint import Weights

MELS = 80
INPUTS = 4 * MELS  # the state, the tokens' encoding, the speaker, and the clip's mel
HEAD_DIM = 64
STEPS = 10
GUIDANCE = 0.7
EPS = 1e-5


class Prompt(NamedTuple):
    tokens: np.ndarray
    mel: np.ndarray  # [about 2 * tokens, 80]
    speaker: np.ndarray  # [192]


def mish(xp: Backend, x: Array) -> Array:
    """x * tanh(softplus(x)), by one exponential."""
    grown = xp.exp(x.clip(None, 20))
    grown *= grown + 2
    return x * grown / (grown + 2)


def cosine_times(steps: int) -> np.ndarray:
    return 1 - np.cos(np.linspace(0, 1, steps + 1) * np.pi / 2)


def sinusoids(xp: Backend, times: np.ndarray, dim: int) -> Array:
    """[times, dim]."""
    half = dim // 2
    frequencies = xp.exp(xp.arange(0, half) * (-math.log(10_000) / (half - 1)))
    angles = xp.array(times[:, None].astype(np.float32)) * 1000 * frequencies
    return xp.concat([xp.sin(angles), xp.cos(angles)], 1)


def solve(
    estimator: Callable[[Array, Array, Array], Array],
    state: Array,
    conditions: Array,
    steps: Iterable[tuple[float, Array]],
    guidance: float,
) -> Iterator[Array]:
    """The state after each of Euler's steps. A step is its length, and what the estimator is told of its time."""
    for length, time in steps:
        velocity = estimator(state, conditions, time)
        if guidance:
            velocity += guidance * (velocity - estimator(state, conditions * 0, time))
        state = state + length * velocity
        yield state


class Conditions:
    """What a flow is told of each frame. `encoder` makes two frames of each token's embedding."""

    def __init__(self, weights: Weights, encoder: Callable[[Array], Array]) -> None:
        self.xp = weights.backend
        self.table = weights.mapped("input_embedding.weight", *weights.shape("input_embedding.weight"))
        self.encoder = encoder
        self.speaker = pointwise(weights / "spk_embed_affine_layer", 192, MELS)

    def __call__(self, prompt: Prompt, tokens: np.ndarray) -> tuple[Array, Array, Array]:
        """The tokens' encoding, the speaker, and the clip's mel: each is [frames, 80]."""
        xp = self.xp
        encoded = self.encoder(xp.floats(self.table[np.concatenate([prompt.tokens, tokens])]))
        speaker = self.speaker(xp.floats(prompt.speaker[None] / np.linalg.norm(prompt.speaker)), {})
        known = xp.floats(np.pad(prompt.mel, ((0, len(encoded) - len(prompt.mel)), (0, 0))))
        return encoded, xp.repeat(speaker, len(encoded)), known


class Block:
    def __init__(self, weights: Weights, inputs: int, dim: int) -> None:
        self.xp = weights.backend
        self.conv = conv(weights / "block.0", inputs, dim, 3)
        self.norm = ManyRowsNorm(weights / "block.2", dim, EPS)

    def __call__(self, x: Array) -> Array:
        return mish(self.xp, self.norm(self.conv(x, {})))


class Layer:
    def __init__(self, weights: Weights, dim: int) -> None:
        wide = weights.shape("attn1.to_q.weight")[0]
        self.xp = weights.backend
        self.norms = [ManyRowsNorm(weights / name, dim, EPS) for name in ("norm1", "norm3")]
        self.qkv = fused([weights / f"attn1.to_{name}" for name in "qkv"], dim, wide)
        self.kernel: Kernel = "int16" if weights.is_all_native else None
        self.out = pointwise(weights / "attn1.to_out.0", wide, dim)
        self.up = pointwise(weights / "ff.net.0.proj", dim, 4 * dim)
        self.down = pointwise(weights / "ff.net.2", 4 * dim, dim, before="gelu")

    def __call__(self, x: Array) -> Array:
        qkv = (by_head(part, HEAD_DIM) for part in columns(self.qkv(self.norms[0](x), {}), 3))
        x = self.out(attention(self.xp, *qkv, kernel=self.kernel), {}, residual=x)
        return self.down(self.up(self.norms[1](x), {}), {}, residual=x)


class Stage:
    """A residual block that is told the time, and then transformer layers."""

    def __init__(self, weights: Weights, inputs: int, dim: int) -> None:
        self.first = Block(weights / "0.block1", inputs, dim)
        self.time = pointwise(weights / "0.mlp.1", 4 * dim, dim)
        self.second = Block(weights / "0.block2", dim, dim)
        self.skip = conv(weights / "0.res_conv", inputs, dim, 1)
        self.layers = [Layer(weights / 1 / i, dim) for i in range((weights / 1).count())]

    def __call__(self, x: Array, time: Array) -> Array:
        x = self.skip(x, {}, residual=self.second(self.first(x) + self.time(time, {})))
        for layer in self.layers:
            x = layer(x)
        return x


class Estimator:
    def __init__(self, weights: Weights) -> None:
        dim = weights.shape("final_proj.weight")[1]
        middle = weights / "mid_blocks"
        self.xp = weights.backend
        self.time_in = pointwise(weights / "time_mlp.linear_1", INPUTS, 4 * dim)
        self.time_out = pointwise(weights / "time_mlp.linear_2", 4 * dim, 4 * dim)
        self.is_mean = "time_embed_mixer.weight" in weights
        self.mix_times = pointwise(weights / "time_embed_mixer", 8 * dim, 4 * dim) if self.is_mean else None
        self.down = Stage(weights / "down_blocks.0", INPUTS, dim)
        self.after_down = conv(weights / "down_blocks.0.2", dim, dim, 3)
        self.middle = [Stage(middle / i, dim, dim) for i in range(middle.count())]
        self.up = Stage(weights / "up_blocks.0", 2 * dim, dim)
        self.after_up = conv(weights / "up_blocks.0.2", dim, dim, 3)
        self.last = Block(weights / "final_block", dim, dim)
        self.out = conv(weights / "final_proj", dim, MELS, 1)

    def time(self, start: float, end: float) -> Array:
        """[1, 4 * dim], for a step."""
        xp = self.xp
        both = self.time_out(xp.silu(self.time_in(sinusoids(xp, np.array([start, end]), INPUTS), {})), {})
        return mish(xp, self.mix_times(both.reshape(1, -1), {}) if self.mix_times else both[:1])

    def __call__(self, state: Array, conditions: Array, time: Array) -> Array:
        """The velocity, [frames, 80]."""
        skipped = self.down(self.xp.concat([state, conditions], 1), time)
        x = self.after_down(skipped, {})
        for stage in self.middle:
            x = stage(x, time)
        x = self.up(self.xp.concat([x, skipped], 1), time)
        return self.out(self.last(self.after_up(x, {})), {})


class Flow:
    def __init__(self, weights: Weights) -> None:
        dim = weights.shape("input_embedding.weight")[1]
        self.xp = weights.backend
        self.encoder = encoder = Conformer(weights / "encoder", dim)
        narrow = pointwise(weights / "encoder_proj", dim, MELS)
        self.conditions = Conditions(weights, lambda x: narrow(encoder(x), {}))
        self.estimator = Estimator(weights / "decoder.estimator")

    def __call__(
        self, prompt: Prompt, tokens: np.ndarray, steps: int | None, random: np.random.Generator
    ) -> Array:
        """[about 2 * tokens, 80]. Every frame attends to every other, so each call pays for the clip's too."""
        estimator = self.estimator
        conditions = self.xp.concat(self.conditions(prompt, tokens), 1)
        noise = self.xp.array(random.standard_normal((len(conditions), MELS), np.float32))
        times = np.linspace(0, 1, (steps or 2) + 1) if estimator.is_mean else cosine_times(steps or STEPS)
        schedule = ((end - start, estimator.time(start, end)) for start, end in pairwise(times.tolist()))
        *_, mel = solve(estimator, noise, conditions, schedule, 0 if estimator.is_mean else GUIDANCE)
        return mel[len(prompt.mel) :]
