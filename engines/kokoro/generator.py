"""Kokoro's vocoder, an iSTFTNet, on our kernels. Signals are [time, channels].

It has two stages. Each upsamples, adds a harmonic source that has passed through one block, and sums three more blocks.
"""

import threading
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engines.contract import Samples
from engines.kokoro.graph import WINDOW
from engines.kokoro.layers import AdaIn, Conv, Spec
from engines.kokoro.steady import Shortened
from engines.native.convolution import Buffer, Convolution, aligned, moments

BUFFERS = 4  # a stage's input and sum, and a block's inner signal and output


class Block:
    """Steps of two layers, whose result is added to their input. A layer is a norm, Snake and a convolution."""

    def __init__(self, specs: Sequence[Spec]) -> None:
        self.layers = [
            (AdaIn(each["norm"]), Conv({**each["convolution"], "before": tuple(each["snake"])}))
            for each in specs
        ]
        self.reach = sum(conv.reach // 2 for _, conv in self.layers)  # to each side

    def __call__(
        self,
        x: Samples,
        known: Samples,
        style: Samples,
        inner: Samples,
        y: Samples,
        measure: Callable[[Samples], Samples] = moments,
    ) -> Samples:
        """Fill `y`, which may be `x`, by way of `inner`. `known` is the moments of `x`."""
        for step in range(0, len(self.layers), 2):
            (first_norm, first), (second_norm, second) = self.layers[step : step + 2]
            first(x, inner, affine=first_norm.affine(measure(x) if step else known, style))
            x = second(inner, y, residual=x, affine=second_norm.affine(measure(inner), style))
        return y


class Downsampling:
    """A convolution with a stride, as a product with each window."""

    def __init__(self, spec: Spec) -> None:
        self.product = Convolution(**spec["convolution"])
        self.stride: int = spec["stride"]
        self.padding: int = spec["padding"]

    def windows(self, x: Samples) -> Samples:
        """[time / stride, taps * channels]"""
        padded = np.pad(x, ((self.padding, self.padding), (0, 0)))
        return sliding_window_view(padded.ravel(), self.product.inputs)[:: self.stride * x.shape[1]]


class Stage:
    def __init__(self, spec: Spec) -> None:
        self.up = Convolution(**spec["up"])
        self.stride: int = spec["stride"]
        self.offset: int = spec["offset"]
        self.source = Downsampling(spec["source"])
        self.source_block = Block(spec["source_block"])
        self.blocks = [Block(each) for each in spec["blocks"]]
        self.channels = self.source.product.outputs

    def _upsampled(self, x: Samples, buffer: Buffer) -> Samples:
        y = buffer.rows(len(x) + 1, self.up.outputs)
        self.up(x, y[:-1])
        self.up(np.zeros_like(x[:1]), y[-1:], past=x[-1:])
        return y.reshape(-1, self.channels)[self.offset : self.offset + len(x) * self.stride]

    def _source(self, spectrum: Samples, style: Samples, buffers: Sequence[Buffer]) -> Samples:
        """The result is in the first buffer."""
        windows = self.source.windows(spectrum)
        short = Shortened(windows, self.source_block.reach)
        inner, x = (buffer.rows(len(short.times), self.channels) for buffer in buffers)
        self.source.product(windows[short.times], x)
        self.source_block(x, short.moments(x), style, inner, x, short.moments)
        return x.take(short.rows, axis=0, out=buffers[0].rows(len(windows), self.channels), mode="clip")

    def __call__(self, x: Samples, spectrum: Samples, style: Samples, buffers: Sequence[Buffer]) -> Samples:
        """The result is in the last buffer, where `x` may be too."""
        upsampled = self._upsampled(x, buffers[2])
        x = self._source(spectrum, style, buffers[:2])
        padding = len(x) - len(upsampled)  # the last stage reflects one time
        x[:padding] += upsampled[padding:0:-1]
        x[padding:] += upsampled
        known = moments(x)
        inner, term, total = (buffer.rows(*x.shape) for buffer in buffers[1:])
        self.blocks[0](x, known, style, inner, total)
        for block in self.blocks[1:]:
            total += block(x, known, style, inner, term)
        return total


class Generator:
    def __init__(self, spec: Spec) -> None:
        self.stages = [Stage(each) for each in spec["stages"]]
        self.post = Conv(spec["post"])
        self.overlap_add = Convolution(**spec["inverse_stft"]["convolution"])
        self.envelope: Samples = spec["inverse_stft"]["envelope"]
        self.local = threading.local()

    def __call__(self, x: Samples, spectrum: Samples, style: Samples) -> Samples:
        if not hasattr(self.local, "buffers"):
            self.local.buffers = [Buffer() for _ in range(BUFFERS)]
        for stage in self.stages:
            x = stage(x, spectrum, style, self.local.buffers)
        return self._inverse_stft(*np.hsplit(self.post.fresh(x), 2))

    def _inverse_stft(self, log_magnitude: Samples, angle: Samples) -> Samples:
        magnitude = np.exp(np.ascontiguousarray(log_magnitude))
        phase = np.sin(np.ascontiguousarray(angle))
        frames = np.hstack([magnitude * np.cos(phase), magnitude * np.sin(phase)])
        frames = np.pad(frames, ((0, self.overlap_add.reach), (0, 0)))
        sound = self.overlap_add(frames, aligned((len(frames) * self.overlap_add.outputs,), np.float32))
        sound[: len(self.envelope)] /= self.envelope  # the graph corrects only its first window
        return sound[WINDOW // 2 : -WINDOW // 2]
