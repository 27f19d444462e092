"""Convolutions that torch pads at both ends. A `LookaheadConv` streams; the others take a whole signal."""

from dataclasses import dataclass

from engines.nn.backends.arrays import Array, Backend
from engines.nn.layers.conv import Before, Conv, History, Taps, conv, of_taps, transposed
from engines.nn.weights.checkpoint import Weights


@dataclass(eq=False)
class LookaheadConv:
    """A causal convolution whose first `lookahead` outputs are dropped, and which is given silence at the end."""

    xp: Backend
    causal: Conv
    outputs: int  # channels
    lookahead: int
    up: int = 1
    is_primed: bool = (
        False  # the inputs of those dropped have a call of their own, which moves Winograd's tiles
    )

    def __call__(self, x: Array, history: History, is_last: bool = False) -> Array:
        """The outputs that can be finished, which may be none."""
        early = history.get(self, self.lookahead)
        spare = -self.lookahead % self.up if is_last else 0
        if is_last and self.lookahead:
            x = self.xp.concat([x, self.xp.zeros(-(-self.lookahead // self.up), x.shape[1])])
        if self.is_primed and 0 < early < len(x):
            self.causal(x[:early], history)
            x, early = x[early:], 0
        y = self.causal(x, history) if len(x) else self.xp.zeros(0, self.outputs)
        history[self] = max(0, early - len(y))
        return y[early : len(y) - spare]

    def delayed(self, x: Array, count: int, history: History) -> Array:
        """For a residual: the inputs at the places of the last call's `count` outputs. The rest wait."""
        if not self.lookahead:
            return x
        x = self.xp.concat([history.get((self, "waiting"), x[:0]), x])
        history[self, "waiting"] = self.xp.copy(x[count:])
        return x[:count]


def upsampling(weights: Weights, stride: int, before: Before) -> LookaheadConv:
    """A ConvTranspose1d that makes exactly `stride` outputs of each input."""
    inputs, outputs, kernel = weights.kernel_shape()
    causal = transposed(weights, inputs, outputs, kernel, stride=stride, before=before)
    return LookaheadConv(weights.backend, causal, outputs, (kernel - stride + 1) // 2, stride)


class Downsampling:
    """A Conv1d whose kernel is a whole number of strides."""

    def __init__(self, weights: Weights, stride: int, padding: int) -> None:
        outputs, inputs, kernel = weights.kernel_shape()
        weight = weights.kernel(outputs, inputs, kernel)
        self.xp = weights.backend
        self.stride = stride
        self.padding = padding
        self.taps = kernel // stride
        taps = Taps((self.taps, stride * inputs, 1, outputs), lambda: weight().T)
        self.causal = of_taps(weights, taps, weights.take("bias", outputs))

    def __call__(self, x: Array) -> Array:
        silence = self.xp.zeros(self.padding, x.shape[1])
        x = self.xp.concat([silence, x, silence])
        strides = len(x) // self.stride
        return self.causal(x[: strides * self.stride].reshape(strides, -1), {})[self.taps - 1 :]


def centred(weights: Weights, *, dilation: int = 1, before: Before = None) -> Conv:
    """A Conv1d of the sizes that its tensors have, with as many taps ahead as behind."""
    outputs, inputs, kernel = weights.kernel_shape()
    return conv(weights, inputs, outputs, kernel | 1, dilation=dilation, before=before, is_centred=True)
