"""MOSS's audio tokenizer: causal, windowed transformers, with the rate changed between them by reshaping alone.

It hears stereo as one stream of alternating samples. We give it mono twice, and average what it makes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engines.codecs.factorised import Projection, codebooks, dequantize, quantize
from engines.contract import Samples
from engines.nn.backends.arrays import Array, split
from engines.nn.layers import architectures
from engines.nn.layers.conv import pointwise
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.weights.checkpoint import Weights

ARCHITECTURE = replace(
    architectures.KYUTAI,
    up=("ffn.0",),
    down="ffn.2",
    activation="gelu",
    layer_scales=("layer_scale_1.scale", "layer_scale_2.scale"),
)
BLOCK = 25  # frames at a time, of a clip, to bound memory


class Stage:
    def __init__(self, weights: Weights, config: dict[str, Any], rate: float) -> None:
        """`rate` is its positions a second."""
        dim = config["d_model"]
        sizes = config["num_layers"], dim, config["dim_feedforward"], config["num_heads"]
        window = round(rate * config["context_duration"])
        shape = Shape.multi_head(*sizes, window=window, theta=config["max_period"])
        self.narrow = pointwise(weights / "input_proj", config["input_dimension"], dim)
        self.transformer = transformer(weights / "transformer", shape, ARCHITECTURE)
        self.widen = pointwise(weights / "output_proj", dim, config["output_dimension"])

    def __call__(self, x: Array, cache: KVCache) -> Array:
        return self.widen(self.transformer.prefill(self.narrow(x, {}), cache), {})


class Stack:
    """One side of the codec. A number among its steps is how many positions are joined into one, or parted."""

    def __init__(
        self, weights: Weights, modules: Sequence[dict[str, Any]], rate: float, *, joins: bool
    ) -> None:
        self.joins = joins
        self.steps: list[Stage | int] = []
        for i, module in enumerate(modules):
            if module["module_type"] == "Transformer":
                self.steps.append(Stage(weights / i, module, rate))
            else:
                self.steps.append(module["patch_size"])
                rate = rate / module["patch_size"] if joins else rate * module["patch_size"]

    def state(self) -> list[KVCache]:
        return [step.transformer.cache() for step in self.steps if isinstance(step, Stage)]

    def __call__(self, x: Array, state: list[KVCache]) -> Array:
        caches = iter(state)
        for step in self.steps:
            dim = x.shape[1]
            if isinstance(step, Stage):
                x = step(x, next(caches))
            elif self.joins:
                x = x.reshape(-1, step, dim).swapaxes(1, 2).reshape(-1, dim * step)
            else:
                x = x.reshape(-1, dim // step, step).swapaxes(1, 2).reshape(-1, dim // step)
        return x


class Decoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        sizes = config["quantizer_kwargs"]
        rate = config["sampling_rate"] / config["downsample_rate"]
        self.xp = weights.backend
        self.channels = config["number_channels"]
        self.books = codebooks(weights / "quantizer.quantizers", sizes["rvq_dim"])
        self.project = Projection(weights / "quantizer.output_proj", sizes["rvq_dim"], sizes["output_dim"])
        self.stack = Stack(weights / "decoder", config["decoder_kwargs"], rate, joins=False)
        weights.skip("encoder.", "quantizer.input_proj.")

    def state(self, reference: np.ndarray | None = None) -> list[KVCache]:
        """A fresh state, or the one after these frames."""
        state = self.stack.state()
        for frames in () if reference is None else split(reference, BLOCK):
            self(frames, state)
        return state

    def __call__(self, frames: np.ndarray, state: list[KVCache]) -> Samples:
        """[frames, codes] to [frames * 3840]."""
        latents = self.xp.array(self.project(dequantize(self.books, frames)))
        return self.xp.numpy(self.stack(latents, state)).reshape(-1, self.channels).mean(1)


class Encoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        sizes = config["quantizer_kwargs"]
        self.xp = weights.backend
        self.channels = config["number_channels"]
        self.frame = config["downsample_rate"]  # in samples
        rate = config["sampling_rate"] * self.channels
        self.stack = Stack(weights / "encoder", config["encoder_kwargs"], rate, joins=True)
        self.project = Projection(weights / "quantizer.input_proj", sizes["input_dim"], sizes["rvq_dim"])
        self.books = codebooks(weights / "quantizer.quantizers", sizes["rvq_dim"])

    def latents(self, clip: Samples) -> np.ndarray:
        """One for each whole frame."""
        samples = self.xp.array(clip[: len(clip) // self.frame * self.frame].repeat(self.channels))[:, None]
        state = self.stack.state()
        blocks = split(samples, BLOCK * self.frame * self.channels)
        return np.concatenate([self.xp.numpy(self.stack(block, state)) for block in blocks])

    def __call__(self, clip: Samples) -> np.ndarray:
        """[samples] to [frames, codes]."""
        return quantize(self.books, self.project(self.latents(clip)))
