"""Convolutions that torch pads at both ends. Each takes a whole signal in one call."""

from engines.nn.backend import Array
from engines.nn.conv import Before, Conv, Taps, conv, of_taps, transposed
from engines.nn.weights import Weights


class Upsampling:
    """A ConvTranspose1d that makes exactly `stride` outputs of each input."""

    def __init__(self, weights: Weights, stride: int, before: Before) -> None:
        inputs, outputs, kernel = weights.kernel_shape()
        self.xp = weights.backend
        self.stride = stride
        self.padding = (kernel - stride + 1) // 2
        self.causal = transposed(weights, inputs, outputs, kernel, stride=stride, before=before)

    def __call__(self, x: Array) -> Array:
        after = self.xp.zeros(-(-self.padding // self.stride), x.shape[1])
        return self.causal(self.xp.concat([x, after]), {})[self.padding :][: len(x) * self.stride]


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
