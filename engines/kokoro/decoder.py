"""StyleTTS 2's decoder on our kernels: from the text, pitch and energy of each frame to the generator's input."""

import numpy as np

from engines.contract import Samples
from engines.kokoro.layers import AdaIn, Conv, Spec
from engines.native.convolution import moments


def _doubled(x: Samples, pool: Spec) -> Samples:
    """A leaky ReLU, then each channel's own transposed convolution, of three taps at a stride of two."""
    x = np.maximum(x, pool["slope"] * x)
    before, middle, after = pool["taps"]
    y = np.stack([x * middle, x * after], axis=1)
    y[:-1, 1] += x[1:] * before
    y += pool["bias"]
    return y.reshape(-1, x.shape[1])


class Block:
    """Two normalised convolutions beside a shortcut. With a pool, it doubles the rate."""

    def __init__(self, spec: Spec) -> None:
        self.norms = [AdaIn(spec[name]["norm"]) for name in ("first", "second")]
        self.first = Conv(spec["first"]["convolution"])
        self.second = Conv(spec["second"]["convolution"])
        self.shortcut = Conv(spec["shortcut"])
        self.pool: Spec | None = spec["pool"]

    def __call__(self, x: Samples, style: Samples) -> Samples:
        y = self.shortcut.fresh(x)
        slope, shift = self.norms[0].affine(moments(x), style)
        if self.pool:
            y = y.repeat(2, axis=0)
            inner = self.first.fresh(_doubled(x * slope + shift, self.pool))
        else:
            inner = self.first.fresh(x, (slope, shift))
        self.second(inner, y, residual=y, affine=self.norms[1].affine(moments(inner), style))
        y *= 0.5**0.5
        return y


class Decoder:
    def __init__(self, spec: Spec) -> None:
        self.text = Conv(spec["text"])
        self.first, *self.blocks = map(Block, spec["blocks"])

    def __call__(self, text: Samples, pitch: Samples, energy: Samples, style: Samples) -> Samples:
        """[2 * frames, channels]"""
        x = self.first(np.hstack([text, pitch, energy]), style)
        conditions = np.hstack([self.text.fresh(text), pitch, energy])
        for block in self.blocks:
            x = block(np.hstack([x, conditions]), style)
        return x
