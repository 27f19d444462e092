"""The S3 tokenizer: 16 kHz speech to 25 tokens a second, by a Whisper-like encoder and eight ternary digits."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engines.contract import Samples
from engines.nn.layers.attention import by_head
from engines.nn.layers.linear import linear
from engines.nn.layers.modules import filled
from engines.nn.layers.norms import Norm
from engines.nn.signal.features import WHISPER_MELS, whisper_mel
from engines.nn.weights.checkpoint import Weights

HEAD_DIM = 64
MEMORY = 31  # positions that the values are also filtered over
DIGITS = 8


def _rotated(x: Tensor) -> Tensor:
    frequencies = 1 / 10_000 ** (torch.arange(0, HEAD_DIM, 2, device=x.device) / HEAD_DIM)
    angles = torch.arange(x.shape[1], device=x.device)[:, None] * frequencies
    first, second = x.chunk(2, 2)
    return torch.cat(
        [first * angles.cos() - second * angles.sin(), second * angles.cos() + first * angles.sin()], 2
    )


class Layer:
    def __init__(self, weights: Weights, dim: int) -> None:
        self.norms = [Norm(weights / name, dim, 1e-5) for name in ("attn_ln", "mlp_ln")]
        self.query, self.value, self.out = (
            linear(weights / "attn" / name, dim, dim) for name in ("query", "value", "out")
        )
        self.key = linear(weights / "attn.key", dim, dim, bias=False)
        self.memory = weights.take("attn.fsmn_block.weight", dim, 1, MEMORY)
        self.up = linear(weights / "mlp.0", dim, 4 * dim)
        self.down = linear(weights / "mlp.2", 4 * dim, dim)

    def __call__(self, x: Tensor) -> Tensor:
        normed = self.norms[0](x)
        values = self.value(normed)
        queries, keys = (_rotated(by_head(each(normed), HEAD_DIM)) for each in (self.query, self.key))
        mixed = (
            F.scaled_dot_product_attention(queries, keys, by_head(values, HEAD_DIM))
            .transpose(0, 1)
            .flatten(1)
        )
        remembered = F.conv1d(values.T, self.memory, padding=MEMORY // 2, groups=len(self.memory)).T
        x = x + self.out(mixed) + values + remembered
        return x + self.down(F.gelu(self.up(self.norms[1](x))))


class Tokenizer:
    def __init__(self, weights: Weights) -> None:
        at = weights / "encoder"
        dim = at.shape("conv1.weight")[0]
        self.xp = weights.backend
        self.first = filled(at / "conv1", nn.Conv1d(WHISPER_MELS, dim, 3, stride=2, padding=1))
        self.second = filled(at / "conv2", nn.Conv1d(dim, dim, 3, stride=2, padding=1))
        self.layers = [Layer(at / "blocks" / i, dim) for i in range((at / "blocks").count())]
        self.narrow = linear(weights / "quantizer._codebook.project_down", dim, DIGITS)
        weights.skip("_mel_filters", "window")  # which some files lack, and are the usual ones
        weights.check_all_used()

    def encode(self, samples: Samples) -> Tensor:
        x = F.gelu(self.second(F.gelu(self.first(self.xp.array(whisper_mel(samples)).T)))).T
        for layer in self.layers:
            x = layer(x)
        return x

    def __call__(self, samples: Samples) -> np.ndarray:
        digits = self.xp.numpy((self.narrow(self.encode(samples)).tanh() * 0.999).round() + 1)
        return digits.astype(np.int64) @ 3 ** np.arange(DIGITS)
