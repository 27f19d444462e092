"""Mimi, the codec between 24 kHz samples and one latent per 80 ms frame."""

from dataclasses import dataclass, field, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn import seanet
from engines.nn.conv import History, conv, transposed
from engines.nn.native_transformer import transformer
from engines.nn.transformer import Cache, Shape, Transformer
from engines.nn.weights import Weights
from engines.pocket.backbone import STYLE
from engines.pocket.flow import LATENT
from engines.pocket.packs import Codec, Pack

RATE = 24_000
FRAME = 1920  # samples
STEPS = 16  # transformer positions per frame
ENCODER_PARTS = ("encoder", "downsample")


def _transformer(weights: Weights, side: Codec) -> Transformer:
    shape = Shape(
        side.layers, side.dim, side.hidden, side.heads, side.heads, side.dim // side.heads, side.window
    )
    style = replace(STYLE, layer_scales=("layer_scale_1", "layer_scale_2"))
    return transformer(weights / "transformer", shape, style)


def _seanet(side: Codec) -> seanet.SeanetShape:
    return seanet.SeanetShape(side.dim, side.filters, (6, 5, 4), side.kernel)


@dataclass
class DecoderState:
    cache: Cache
    history: History = field(default_factory=dict)


class Decoder:
    def __init__(self, weights: Weights, pack: Pack) -> None:
        dim = pack.decoder.dim
        self.widen = conv(weights / "quantizer.output_proj", LATENT, dim, 1, bias=False)
        self.upsample = transposed(
            weights / "upsample.convtr.convtr", dim, dim, 2 * STEPS, stride=STEPS, bias=False, depthwise=True
        )
        # Two layers add little noise, and at 16 positions a frame they are bound by arithmetic.
        self.transformer = _transformer(replace(weights, terms=1) / "decoder_transformer", pack.decoder)
        self.seanet = seanet.decoder(weights / "decoder.model", _seanet(pack.decoder))

    def state(self) -> DecoderState:
        return DecoderState(self.transformer.cache())

    def __call__(self, latents: Tensor, state: DecoderState) -> Tensor:
        """[frames, LATENT] to [frames * FRAME]."""
        x = self.upsample(self.widen(latents, state.history), state.history)
        return self.seanet(self.transformer.prefill(x, state.cache), state.history)[:, 0]


class Encoder:
    def __init__(self, weights: Weights, pack: Pack) -> None:
        side = Codec()  # full size in every pack
        self.seanet = seanet.encoder(weights / "encoder.model", _seanet(side))
        self.transformer = _transformer(weights / "encoder_transformer", side)
        down = weights / "downsample.conv.conv"
        self.downsample = conv(
            down, side.dim, pack.encoded_dim, 2 * STEPS, stride=STEPS, bias=False, replicate=True
        )

    def __call__(self, samples: Tensor) -> Tensor:
        """[samples] to [frames, encoded_dim], a second at a time to bound memory."""
        history: History = {}
        cache = self.transformer.cache()
        parts = F.pad(samples, (0, -len(samples) % FRAME))[:, None].split(12 * FRAME)
        x = torch.cat([self.transformer.prefill(self.seanet(part, history), cache) for part in parts])
        return self.downsample(x, history)
