"""The codec's decoder: 16 codes to 1,920 samples, as a stream."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn.conv import Conv, History, Snake, conv, transposed
from engines.nn.layers import Linear, Norm
from engines.nn.native_transformer import transformer
from engines.nn.transformer import Cache
from engines.nn.weights import Weights
from engines.qwen3.talker import STYLE, shape_of

LAYER_SCALES = ("self_attn_layer_scale", "mlp_layer_scale")
DILATIONS = (1, 3, 9)


def codebook(weights: Weights, key: str, size: int, dim: int) -> Tensor:
    sums, usage = weights.take(key, size, dim), weights.take("cluster_usage", size)
    return weights.prepared(lambda: sums / usage.clamp_min(1e-5)[:, None])


class Residual:
    def __init__(self, weights: Weights, dim: int, dilation: int) -> None:
        self.wide = conv(
            weights / "conv1.conv", dim, dim, 7, dilation=dilation, before=Snake(weights / "act1", dim)
        )
        self.mix = conv(weights / "conv2.conv", dim, dim, 1, before=Snake(weights / "act2", dim))

    def __call__(self, x: Tensor, history: History) -> Tensor:
        return self.mix(self.wide(x, history), history, residual=x)


class ConvNext:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.mix = conv(weights / "dwconv.conv", dim, dim, 7, depthwise=True)
        self.norm = Norm(weights / "norm", dim, 1e-6)
        self.widen = Linear.load(weights / "pwconv1", dim, 4 * dim)
        self.narrow = Linear.load(weights / "pwconv2", 4 * dim, dim)
        self.gain = weights.take("gamma", dim)

    def __call__(self, x: Tensor, history: History) -> Tensor:
        return torch.addcmul(x, self.narrow(F.gelu(self.widen(self.norm(self.mix(x, history))))), self.gain)


@dataclass
class DecoderState:
    cache: Cache
    history: History = field(default_factory=dict)

    def fork(self) -> "DecoderState":
        return DecoderState(self.cache.fork(0), dict(self.history))


class Decoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape, dim, latent = (
            shape_of(config, config["sliding_window"]),
            config["codebook_dim"],
            config["latent_dim"],
        )
        self.device, self.books, self.lift = weights.device, [], []
        for part, count in (("rvq_first", 1), ("rvq_rest", config["num_quantizers"] - 1)):
            at = weights / "quantizer" / part
            for i in range(count):
                self.books.append(
                    codebook(
                        at / f"vq.layers.{i}._codebook", "embedding_sum", config["codebook_size"], dim // 2
                    )
                )
            self.lift.append(conv(at / "output_proj", dim // 2, dim, 1, bias=False))
            at.skip("input_proj")
        self.first = conv(weights / "pre_conv.conv", dim, latent, 3)
        at = weights / "pre_transformer"
        self.narrow = Linear.load(at / "input_proj", latent, shape.dim)
        self.transformer = transformer(at, shape, replace(STYLE, qk_norms=(), layer_scales=LAYER_SCALES))
        self.norm = Norm(at / "norm", shape.dim, shape.eps, rms=True)
        self.widen = Linear.load(at / "output_proj", shape.dim, latent)
        self.stages, self.reach = _upsampler(weights, config)

    def state(self, reference: Tensor | None = None) -> DecoderState:
        """A fresh state, or the one after these frames. Only the last few reach the convolutions."""
        state = DecoderState(self.transformer.cache())
        if reference is not None:
            self._upsample(self._latents(reference, state)[-self.reach :], state)
        return state

    def __call__(self, frames: Tensor, state: DecoderState) -> Tensor:
        """[frames, 16] to [frames * 1920]."""
        return self._upsample(self._latents(frames, state), state)

    def _latents(self, frames: Tensor, state: DecoderState) -> Tensor:
        first, *rest = (book[codes] for book, codes in zip(self.books, frames.to(self.device).T, strict=True))
        x = self.lift[0](first, state.history) + self.lift[1](torch.stack(rest).sum(0), state.history)
        x = self.narrow(self.first(x, state.history))
        return self.widen(self.norm(self.transformer.prefill(x, state.cache)))

    def _upsample(self, x: Tensor, state: DecoderState) -> Tensor:
        for stage in self.stages:
            x = stage(x, state.history)
        return x[:, 0].clamp(-1, 1)


def _upsampler(weights: Weights, config: dict[str, Any]) -> tuple[list[Conv | ConvNext | Residual], int]:
    """The stages after the transformer, and how many frames back they can see."""
    stages: list[Conv | ConvNext | Residual] = []
    latent, width, rate, reach = config["latent_dim"], config["decoder_dim"], 1, 0.0
    for i, ratio in enumerate(config["upsampling_ratios"]):
        at = weights / "upsample" / i
        stages += transposed(at / "0.conv", latent, latent, ratio, stride=ratio), ConvNext(at / 1, latent)
        rate *= ratio
        reach += 6 / rate
    stages.append(conv(weights / "decoder.0.conv", latent, width, 7))
    reach += 6 / rate
    for i, ratio in enumerate(config["upsample_rates"], 1):
        at = weights / "decoder" / i / "block"
        snake = Snake(at / 0, width)
        stages.append(transposed(at / "1.conv", width, width // 2, 2 * ratio, stride=ratio, before=snake))
        width //= 2
        stages += (Residual(at / j, width, dilation) for j, dilation in enumerate(DILATIONS, 2))
        reach += 1 / rate + 6 * sum(DILATIONS) / (rate * ratio)
        rate *= ratio
    last = len(config["upsample_rates"]) + 1
    snake = Snake(weights / "decoder" / last, width)
    stages.append(conv(weights / "decoder" / (last + 1) / "conv", width, 1, 7, before=snake))
    return stages, math.ceil(reach + 6 / rate)
