"""CAM++: 16 kHz speech to the speaker's vector, from Kaldi's filter bank. Its activations are [1, channels, time]."""

from collections import OrderedDict

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engines.contract import Samples
from engines.nn.layers.modules import filled
from engines.nn.signal.features import KALDI_MELS, kaldi_fbank
from engines.nn.weights.checkpoint import Weights

PLANES = 32
NARROW, GROWTH = 128, 32  # channels: within a dense layer, and that it adds
BLOCKS = ((12, 1), (24, 2), (16, 2))  # layers and dilation
SEGMENT = 100  # frames that share a context
OUTPUTS = 192


def _named(**modules: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(modules))


def _rectifier(channels: int) -> nn.Module:
    return _named(batchnorm=nn.BatchNorm1d(channels), relu=nn.ReLU())


def _planar(stride: int, inputs: int = PLANES, kernel: int = 3) -> nn.Module:
    """It strides over frequency alone."""
    return nn.Conv2d(inputs, PLANES, kernel, (stride, 1), kernel // 2, bias=False)


class Residual(nn.Module):
    def __init__(self, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _planar(stride), nn.BatchNorm2d(PLANES)
        self.conv2, self.bn2 = _planar(1), nn.BatchNorm2d(PLANES)
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.extend([_planar(stride, kernel=1), nn.BatchNorm2d(PLANES)])

    def forward(self, x: Tensor) -> Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.shortcut(x)).relu()


class Masked(nn.Module):
    """A convolution, gated by the mean of the whole clip and that of its own segment."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.linear_local = nn.Conv1d(NARROW, GROWTH, 3, padding=dilation, dilation=dilation, bias=False)
        self.linear1 = nn.Conv1d(NARROW, NARROW // 2, 1)
        self.linear2 = nn.Conv1d(NARROW // 2, GROWTH, 1)

    def forward(self, x: Tensor) -> Tensor:
        context = x.mean(2, keepdim=True) + F.avg_pool1d(x, SEGMENT, ceil_mode=True)
        mask = self.linear2(self.linear1(context).relu()).sigmoid()
        return self.linear_local(x) * mask.repeat_interleave(SEGMENT, 2)[..., : x.shape[2]]


class Growing(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return torch.cat([input, super().forward(input)], 1)


def _dense_layer(channels: int, dilation: int) -> nn.Module:
    parts = _named(
        nonlinear1=_rectifier(channels),
        linear1=nn.Conv1d(channels, NARROW, 1, bias=False),
        nonlinear2=_rectifier(NARROW),
        cam_layer=Masked(dilation),
    )
    return Growing(OrderedDict(parts.named_children()))


class CamPlus:
    def __init__(self, weights: Weights) -> None:
        head = _named(
            conv1=_planar(1, inputs=1),
            bn1=nn.BatchNorm2d(PLANES),
            relu1=nn.ReLU(),
            layer1=nn.Sequential(Residual(2), Residual(1)),
            layer2=nn.Sequential(Residual(2), Residual(1)),
            conv2=_planar(2),
            bn2=nn.BatchNorm2d(PLANES),
            relu2=nn.ReLU(),
        )
        first = nn.Conv1d(PLANES * KALDI_MELS // 8, NARROW, 5, stride=2, padding=2, bias=False)
        body = _named(tdnn=_named(linear=first, nonlinear=_rectifier(NARROW)))
        channels = NARROW
        for number, (count, dilation) in enumerate(BLOCKS, 1):
            layers = {f"tdnnd{i + 1}": _dense_layer(channels + i * GROWTH, dilation) for i in range(count)}
            channels += count * GROWTH
            halve = nn.Conv1d(channels, channels // 2, 1, bias=False)
            body.add_module(f"block{number}", _named(**layers))
            body.add_module(f"transit{number}", _named(nonlinear=_rectifier(channels), linear=halve))
            channels //= 2
        body.add_module("out_nonlinear", _rectifier(channels))
        norm = _named(batchnorm=nn.BatchNorm1d(OUTPUTS, affine=False))
        last = _named(linear=nn.Conv1d(2 * channels, OUTPUTS, 1, bias=False), nonlinear=norm)
        self.xp = weights.backend
        self.head = filled(weights / "head", head)
        self.body = filled(weights / "xvector", body)
        self.last = filled(weights / "xvector.dense", last)
        weights.check_all_used()

    def __call__(self, samples: Samples) -> np.ndarray:
        x = self.body(self.head(self.xp.array(kaldi_fbank(samples)).T[None, None]).flatten(1, 2))
        return self.xp.numpy(self.last(torch.cat([x.mean(2), x.std(2)], 1)[..., None])[0, :, 0])
