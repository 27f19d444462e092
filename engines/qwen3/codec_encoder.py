"""The codec's encoder, a Mimi: samples to 16 codes per frame. Only cloning with a transcript needs it."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from engines.nn import seanet
from engines.nn.conv import History, conv
from engines.nn.transformer import Transformer
from engines.nn.weights import Weights
from engines.qwen3.codec_decoder import LAYER_SCALES, codebook
from engines.qwen3.talker import STYLE, shape_of

ENCODER_STYLE = replace(
    STYLE,
    up=("mlp.fc1",),
    down="mlp.fc2",
    activation="gelu",
    rms=False,
    qk_norms=(),
    layer_scales=LAYER_SCALES,
)


class Encoder:
    def __init__(self, weights: Weights, config: dict[str, Any], groups: int) -> None:
        dim, narrow = config["hidden_size"], config["vector_quantization_hidden_dimension"]
        kernels = (config[f"{name}kernel_size"] for name in ("", "last_", "residual_"))
        shape = seanet.SeanetShape(dim, config["num_filters"], tuple(config["upsampling_ratios"]), *kernels)
        self.hop = shape.hop
        self.seanet = seanet.encoder(weights / "encoder.layers", shape)
        # No window: whatever the config says, the makers' code lets it see the whole past.
        self.transformer = Transformer(weights / "encoder_transformer", shape_of(config), ENCODER_STYLE)
        self.downsample = conv(weights / "downsample.conv", dim, dim, 4, stride=2, bias=False, replicate=True)
        self.quantizers = []
        for part, count in (("semantic", 1), ("acoustic", groups - 1)):
            at = weights / f"quantizer.{part}_residual_vector_quantizer"
            books = [
                codebook(at / f"layers.{i}.codebook", "embed_sum", config["codebook_size"], narrow)
                for i in range(count)
            ]
            self.quantizers.append((conv(at / "input_proj", dim, narrow, 1, bias=False), books))
            at.skip("output_proj", "layers")  # training's flags, and the 16 codebooks that are not used
        weights.check_all_used()

    def latents(self, samples: Tensor) -> Tensor:
        history: History = {}
        x = torch.cat([self.seanet(part, history) for part in samples[:, None].split(25 * self.hop)])
        return self.downsample(self.transformer.prefill(x, self.transformer.cache()), history)

    def __call__(self, samples: Tensor) -> Tensor:
        """[samples] to [frames, 16]."""
        latents, codes = self.latents(samples), []
        for project, books in self.quantizers:
            residual = project(latents, {})
            for book in books:
                codes.append(torch.cdist(residual, book).argmin(1))
                residual = residual - book[codes[-1]]
        return torch.stack(codes, 1)
