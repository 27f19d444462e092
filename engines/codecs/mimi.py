"""Mimi: SEANet, a transformer and a change of rate, between samples and one latent a frame."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.codecs import rvq, seanet
from engines.codecs.state import DecoderState
from engines.nn.backends.arrays import Array, split
from engines.nn.layers import architectures
from engines.nn.layers.conv import History, conv, transposed
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Architecture, Shape
from engines.nn.weights.checkpoint import Weights


@dataclass(frozen=True)
class Names:
    """What a family of checkpoints calls the parts. `{}` stands for "encoder" or "decoder"."""

    architecture: Architecture
    transformer: str
    seanet: str
    transposed: str  # SEANet's upsampling layers
    downsample: str
    upsample: str


KYUTAI = Names(
    architecture=replace(architectures.KYUTAI, layer_scales=("layer_scale_1.scale", "layer_scale_2.scale")),
    transformer="{}_transformer.transformer",
    seanet="{}.model",
    transposed="convtr",
    downsample="downsample.conv.conv",
    upsample="upsample.convtr.convtr",
)
TRANSFORMERS = Names(
    architecture=replace(
        architectures.SCALED_LLAMA,
        up=("mlp.fc1",),
        down="mlp.fc2",
        activation="gelu",
        rms=False,
        final_norm=None,
    ),
    transformer="{}_transformer",
    seanet="{}.layers",
    transposed="conv",
    downsample="downsample.conv",
    upsample="upsample.conv",
)


@dataclass(frozen=True)
class MimiShape:
    """The sizes of one side. An encoder's need not be its decoder's."""

    seanet: seanet.SeanetShape
    transformer: Shape
    stride: int  # transformer positions to a frame
    latent: int

    @property
    def frame(self) -> int:
        """In samples."""
        return self.seanet.hop * self.stride


def shape_of(config: dict[str, Any], window: int | None) -> MimiShape:
    """From a config in the form that `transformers` writes."""
    convolutions = seanet.SeanetShape(
        dim=config["hidden_size"],
        filters=config["num_filters"],
        ratios=tuple(config["upsampling_ratios"]),
        kernel=config["kernel_size"],
        last_kernel=config["last_kernel_size"],
        residual_kernel=config["residual_kernel_size"],
    )
    return MimiShape(convolutions, architectures.shape_of(config, window), stride=2, latent=convolutions.dim)


class Decoder:
    def __init__(self, weights: Weights, shape: MimiShape, names: Names) -> None:
        dim = shape.seanet.dim
        stride = shape.stride
        self.widen = None
        if shape.latent != dim:
            self.widen = conv(weights / "quantizer.output_proj", shape.latent, dim, 1, bias=False)
        self.upsample = transposed(
            weights / names.upsample, dim, dim, 2 * stride, stride=stride, bias=False, depthwise=True
        )
        at = weights / names.transformer.format("decoder")
        self.transformer = transformer(at, shape.transformer, names.architecture)
        at = weights / names.seanet.format("decoder")
        self.seanet = seanet.decoder(at, shape.seanet, names.transposed)

    def state(self) -> DecoderState:
        return DecoderState(self.transformer.cache())

    def __call__(self, latents: Array, state: DecoderState) -> Array:
        """[frames, latent] to [frames * frame]."""
        x = self.widen(latents, state.history) if self.widen else latents
        x = self.upsample(x, state.history)
        x = self.transformer.prefill(x, state.cache)
        return self.seanet(x, state.history)[:, 0]


class Encoder:
    def __init__(
        self, weights: Weights, shape: MimiShape, names: Names, *, block: int, pads: bool = False
    ) -> None:
        """It takes `block` samples at a time, to bound memory. If it `pads`, silence fills the last frame."""
        self.xp = weights.backend
        self.shape = shape
        self.block = block
        self.pads = pads
        self.seanet = seanet.encoder(weights / names.seanet.format("encoder"), shape.seanet)
        at = weights / names.transformer.format("encoder")
        self.transformer = transformer(at, shape.transformer, names.architecture)
        at = weights / names.downsample
        self.downsample = conv(
            at,
            shape.seanet.dim,
            shape.latent,
            2 * shape.stride,
            stride=shape.stride,
            bias=False,
            replicate=True,
        )

    def __call__(self, samples: Array) -> Array:
        """[samples] to [frames, latent]."""
        if self.pads:
            samples = self.xp.concat([samples, self.xp.zeros(-len(samples) % self.shape.frame)])
        history: History = {}
        parts = [self.seanet(part, history) for part in split(samples[:, None], self.block)]
        if not self.shape.transformer.window:  # its cache grows to hold the whole clip anyway
            parts = [self.xp.concat(parts)]
        cache = self.transformer.cache()
        x = self.xp.concat([self.transformer.prefill(part, cache) for part in parts])
        return self.downsample(x, history)


class CodeEncoder:
    """An encoder and its quantiser, as `transformers` stores them."""

    def __init__(self, weights: Weights, config: dict[str, Any], groups: int) -> None:
        # Whatever the config says, the makers' code lets it see the whole past.
        shape = shape_of(config, window=None)
        narrow = config["vector_quantization_hidden_dimension"]
        self.latents = Encoder(weights, shape, TRANSFORMERS, block=25 * shape.seanet.hop)
        self.quantize = rvq.Quantizer(
            weights / "quantizer", shape.latent, narrow, config["codebook_size"], groups
        )
        weights.check_all_used()

    def __call__(self, samples: Array) -> np.ndarray:
        """[samples] to [frames, groups]."""
        return self.quantize(self.latents(samples))
