"""The speaker encoder, an ECAPA network: a clip to an x-vector. Activations here are [channels, time]."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from engines.nn.signal.spectra import mel_filters, vocoder_mel
from engines.nn.weights.checkpoint import Weights

RATE = 24_000
FFT = 1024
HOP = 256
DEFAULTS: dict[str, Any] = {  # the published configs give only enc_dim
    "mel_dim": 128,
    "enc_dim": 1024,
    "enc_channels": [512, 512, 512, 512, 1536],
    "enc_kernel_sizes": [5, 3, 3, 3, 1],
    "enc_dilations": [1, 2, 3, 4, 1],
    "enc_attention_channels": 128,
    "enc_res2net_scale": 8,
    "enc_se_channels": 128,
}


def log_mel(samples: Tensor, bands: int) -> Tensor:
    mel = vocoder_mel(samples.cpu().numpy(), mel_filters(RATE, FFT, bands, RATE / 2), HOP)
    return torch.from_numpy(mel.T).to(samples.device)


class Centred:
    """A convolution that looks both ways, with the edges mirrored."""

    def __init__(
        self, weights: Weights, inputs: int, outputs: int, kernel: int = 1, dilation: int = 1
    ) -> None:
        self.weight = weights.take("weight", outputs, inputs, kernel)
        self.bias = weights.take("bias", outputs)
        self.dilation = dilation
        self.margin = (kernel - 1) * dilation // 2

    def __call__(self, x: Tensor) -> Tensor:
        padded = F.pad(x, (self.margin, self.margin), "reflect")
        return F.conv1d(padded, self.weight, self.bias, dilation=self.dilation)


class Block:
    def __init__(
        self, weights: Weights, config: dict[str, Any], dim: int, kernel: int, dilation: int
    ) -> None:
        scale = config["enc_res2net_scale"]
        squeezed = config["enc_se_channels"]
        self.first = Centred(weights / "tdnn1.conv", dim, dim)
        self.last = Centred(weights / "tdnn2.conv", dim, dim)
        self.chain = [
            Centred(weights / f"res2net_block.blocks.{i}.conv", dim // scale, dim // scale, kernel, dilation)
            for i in range(scale - 1)
        ]
        self.squeeze = Centred(weights / "se_block.conv1", dim, squeezed)
        self.excite = Centred(weights / "se_block.conv2", squeezed, dim)

    def __call__(self, x: Tensor) -> Tensor:
        parts = list(self.first(x).relu().chunk(len(self.chain) + 1))
        for i, link in enumerate(self.chain, 1):
            parts[i] = link(parts[i] + parts[i - 1] if i > 1 else parts[i]).relu()
        y = self.last(torch.cat(parts)).relu()
        return x + y * self.excite(self.squeeze(y.mean(1, keepdim=True)).relu()).sigmoid()


def _statistics(x: Tensor, shares: Tensor | float) -> Tensor:
    """The weighted mean over time, above the weighted deviation: [2 * channels, 1]."""
    mean = (shares * x).sum(1, keepdim=True)
    variance = (shares * (x - mean).square()).sum(1, keepdim=True)
    return torch.cat([mean, variance.clamp_min(1e-12).sqrt()])


class SpeakerEncoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        config = DEFAULTS | config
        layers = zip(config["enc_channels"], config["enc_kernel_sizes"], config["enc_dilations"], strict=True)
        first, *middle, last = layers
        self.bands = config["mel_dim"]
        wide = last[0]
        attention = config["enc_attention_channels"]
        self.first = Centred(weights / "blocks.0.conv", self.bands, *first)
        self.blocks = [Block(weights / "blocks" / i, config, *sizes) for i, sizes in enumerate(middle, 1)]
        self.merge = Centred(weights / "mfa.conv", wide, *last)
        self.look = Centred(weights / "asp.tdnn.conv", 3 * wide, attention)
        self.score = Centred(weights / "asp.conv", attention, wide)
        self.output = Centred(weights / "fc", 2 * wide, config["enc_dim"])
        weights.check_all_used()

    def __call__(self, samples: Tensor) -> Tensor:
        layers = [self.first(log_mel(samples, self.bands)).relu()]
        for block in self.blocks:
            layers.append(block(layers[-1]))
        x = self.merge(torch.cat(layers[1:])).relu()
        overall = _statistics(x, 1 / x.shape[1]).expand(-1, x.shape[1])
        shares = self.score(self.look(torch.cat([x, overall])).relu().tanh()).softmax(1)
        return self.output(_statistics(x, shares))[:, 0]
