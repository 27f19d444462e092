"""The decoder of Qwen3-TTS's codec: 16 codes to 1,920 samples, as a stream. Its encoder is a Mimi."""

import math
from typing import Any

import numpy as np

from engines.codecs import dac
from engines.codecs.convnext import resampler
from engines.codecs.rvq import Dequantizer
from engines.codecs.state import DecoderState
from engines.nn.backends.arrays import Array
from engines.nn.layers.architectures import SCALED_LLAMA, shape_of
from engines.nn.layers.conv import conv, transposed
from engines.nn.layers.linear import linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.weights.checkpoint import Weights

NAMES = dac.Names(
    first="decoder.0.conv",
    blocks=tuple(f"decoder.{i}.block" for i in range(1, 5)),
    up=("0", "1.conv"),
    units=("2", "3", "4"),
    unit=("act1", "conv1.conv", "act2", "conv2.conv"),
    last=("decoder.5", "decoder.6.conv"),
)


class Decoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape = shape_of(config, config["sliding_window"])
        dim = config["codebook_dim"]
        latent = config["latent_dim"]
        self.dequantize = Dequantizer(
            weights / "quantizer", dim, dim // 2, config["codebook_size"], config["num_quantizers"]
        )
        self.first = conv(weights / "pre_conv.conv", dim, latent, 3)
        at = weights / "pre_transformer"
        self.narrow = linear(at / "input_proj", latent, shape.dim)
        self.transformer = transformer(at, shape, SCALED_LLAMA)
        self.widen = linear(at / "output_proj", shape.dim, latent)
        self.stages = resampler(weights / "upsample", latent, config["upsampling_ratios"], transposed)
        self.dac = dac.Decoder(weights, NAMES, latent, config["upsample_rates"], is_causal=True)
        self.reach = _reach(config)

    def state(self, reference: np.ndarray | None = None) -> DecoderState:
        """A fresh state, or the one after these frames. Only the last few reach the convolutions."""
        state = DecoderState(self.transformer.cache())
        if reference is not None:
            self._upsample(self._latents(reference, state)[-self.reach :], state)
        return state

    def __call__(self, frames: np.ndarray, state: DecoderState) -> Array:
        """[frames, 16] to [frames * 1920]."""
        return self._upsample(self._latents(frames, state), state)

    def _latents(self, frames: np.ndarray, state: DecoderState) -> Array:
        x = self.narrow(self.first(self.dequantize(frames), state.history))
        return self.widen(self.transformer.prefill(x, state.cache))

    def _upsample(self, x: Array, state: DecoderState) -> Array:
        for stage in self.stages:
            x = stage(x, state.history)
        return self.dac(x, state.history).clip(-1, 1)


def _reach(config: dict[str, Any]) -> int:
    """How many frames back the convolutions after the transformer can see."""
    rate = 1
    reach = 0.0
    for ratio in config["upsampling_ratios"]:
        rate *= ratio
        reach += 6 / rate
    reach += 6 / rate
    for ratio in config["upsample_rates"]:
        reach += 1 / rate + 6 * sum(dac.DILATIONS) / (rate * ratio)
        rate *= ratio
    return math.ceil(reach + 6 / rate)
