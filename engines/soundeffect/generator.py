"""Flow matching, from noise to a sound. The two large networks are loaded in turn, so they never share memory."""

import math
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from engines.codecs import dac
from engines.contract import Samples
from engines.effects import Effect, EffectGenerator
from engines.errors import ModelError
from engines.layout import checking_config, read_json
from engines.nn.backends.arrays import Array, split
from engines.nn.compute import Compute, inference
from engines.nn.layers.architectures import shape_of
from engines.nn.layers.conv import History, conv
from engines.nn.weights.checkpoint import Weights
from engines.soundeffect.dit import Dit
from engines.soundeffect.prompt import Prompter, TextEncoder
from engines.soundeffect.sizes import read_sizes

SHIFT = 5  # the makers' pipeline passes this, whatever its scheduler's config says
TRAINING_STEPS = 1000
CHUNK = 48  # frames to decode at once


def noise_levels(steps: int) -> np.ndarray:
    """From 1 to 0, with more of them where the noise is loud."""
    even = np.linspace(1, 0, steps + 1, dtype=np.float32)
    return SHIFT * even / (1 + (SHIFT - 1) * even)


def noise(seed: int, frames: int, dim: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((frames, dim), np.float32)


class Codec:
    """The decoding half of a DAC that has no codebooks. Its sizes are those of its tensors."""

    def __init__(self, weights: Weights, dim: int) -> None:
        at = weights / "state_dict"
        at.skip("encoder.", "quant_conv.")
        names = dac.descript((at / "decoder.model").count() - 3)
        strides = dac.strides_of(at / "decoder", names)
        self.xp = weights.backend
        self.hop = math.prod(strides)
        self.project = conv(at / "post_quant_conv", dim, dim, 1)
        self.decoder = dac.Decoder(at / "decoder", names, dim, strides, is_causal=False)

    def __call__(self, latents: Array, length: int) -> Samples:
        """The first `length` samples. The frames that they do not depend on are not decoded."""
        history: History = {}
        chunks = split(self.project(latents, history), CHUNK)
        parts: list[np.ndarray] = []
        for chunk in chunks:
            parts.append(self.xp.numpy(self.decoder(chunk, history, chunk is chunks[-1])))
            if sum(map(len, parts)) >= length:
                break
        return np.tanh(np.concatenate(parts)[:length])


class FlowGenerator(EffectGenerator):
    def __init__(self, files: Mapping[str, Path], compute: Compute) -> None:
        """The codec is loaded now, so that a damaged one is not found only after the last step."""
        self.files = files
        self.compute = compute
        self.device = compute.device
        self.precision = compute.format
        self.sizes = read_sizes(files["index"], files["config"])
        self.sample_rate = self.sizes.sample_rate
        self.prompter = Prompter(files["tokenizer"])
        with checking_config(files["text_config"]):
            self.text_shape = shape_of(read_json(files["text_config"]))
            if self.text_shape.dim != self.sizes.text_dim:
                raise ValueError(f"the DiT reads {self.sizes.text_dim} channels, not {self.text_shape.dim}")
        with checking_config(files["config"]):
            self.codec = compute.load_codec(files["codec"], lambda at: Codec(at, self.sizes.latent_dim))
            self.frames = self.sample_rate * self.sizes.seconds // self.codec.hop

    @inference
    def generate(self, effect: Effect, progress: Callable[[int], object]) -> Samples:
        states = self.encode(self.prompter(effect))
        latents = self.denoise(states, effect, progress)
        samples = self.codec(latents, round(effect.seconds * self.sample_rate))
        if not np.isfinite(samples).all():
            raise ModelError(f"{self.files['codec']} gives values that are not numbers.")
        return samples

    def encode(self, prompts: list[list[int]]) -> list[Array]:
        encoder = self.compute.load(self.files["text_encoder"], lambda at: TextEncoder(at, self.text_shape))
        return [encoder(tokens) for tokens in prompts]

    def load_dit(self) -> Dit:
        with checking_config(self.files["config"]):
            return self.compute.load(self.files["weights"], lambda at: Dit(at, self.sizes, self.frames))

    def denoise(self, states: list[Array], effect: Effect, progress: Callable[[int], object]) -> Array:
        xp = self.compute.backend
        dit = self.load_dit()
        wanted, *unwanted = map(dit.cross_kv, states)
        latents = xp.array(noise(effect.seed, self.frames, self.sizes.latent_dim))
        progress(0)
        for done, (level, next_level) in enumerate(pairwise(noise_levels(effect.steps)), 1):
            time = float(level * TRAINING_STEPS)
            velocity = dit(latents, time, wanted)
            if unwanted:
                away = dit(latents, time, unwanted[0])
                velocity = away + effect.guidance * (velocity - away)
            latents = latents + velocity * float(next_level - level)
            if not xp.isfinite(latents).all():  # this also waits for a GPU, so that progress is true
                raise ModelError(f"At step {done}, the model gives values that are not numbers.")
            progress(done)
        return latents
