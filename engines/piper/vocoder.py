"""HiFi-GAN on our kernels. It makes any range of a sentence's samples, and always the same bits for each.

Each part says which of its inputs a range of its outputs `needs`, so little is computed that is not used.
It is given the `spare` buffers that it may write to.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engines.contract import Samples
from engines.native.convolution import Buffer, Convolution

PIECE = 192  # the most frames made at once, which bounds the memory
BUFFERS = 5  # a stage's input and sum, and a step's input, inner signal and output


def _hull(*ranges: range) -> range:
    return range(min(each.start for each in ranges), max(each.stop for each in ranges))


class Excerpt(NamedTuple):
    """Some times of a signal, which is silent before 0 and from `length` on."""

    values: Samples  # [times, channels]
    start: int
    length: int
    buffer: Buffer

    @classmethod
    def empty(cls, buffer: Buffer, times: range, channels: int, length: int) -> Excerpt:
        return cls(buffer.rows(len(times), channels), times.start, length, buffer)

    def at(self, start: int, stop: int) -> Samples:
        assert self.start <= start <= stop <= self.start + len(self.values)
        return self.values[start - self.start : stop - self.start]

    def silence_outside(self) -> None:
        self.values[: max(0, -self.start)] = 0
        self.values[max(0, self.length - self.start) :] = 0


def _apart_from(x: Excerpt, spare: list[Buffer]) -> list[Buffer]:
    return [buffer for buffer in spare if buffer is not x.buffer]


class Layer:
    """Row r of its results has the times from r * stride - offset, and its newest tap is on input r + ahead."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.convolve = Convolution(**spec["convolution"])
        self.ahead: int = spec["ahead"]
        self.stride: int = spec["stride"]
        self.offset: int = spec["offset"]

    def _rows(self, times: range) -> range:
        """Whole periods of the kernel, so that a row is rounded alike in every range."""
        period = self.convolve.period
        first = (times.start + self.offset) // (self.stride * period)
        last = (times.stop - 1 + self.offset) // (self.stride * period)
        return range(max(0, first) * period, (last + 1) * period)

    def needs(self, times: range) -> range:
        rows = self._rows(times)
        return range(rows.start + self.ahead - self.convolve.reach, rows.stop + self.ahead)

    def __call__(
        self, x: Excerpt, times: range, spare: list[Buffer], residual: Excerpt | None = None
    ) -> Excerpt:
        rows = self._rows(times)
        count = min(rows.stop, x.length + math.ceil(self.offset / self.stride)) - rows.start
        start = rows.start * self.stride - self.offset
        stop = start + count * self.stride
        channels = self.convolve.outputs // self.stride
        buffer = _apart_from(x, spare)[0]
        y = Excerpt.empty(buffer, _hull(times, range(start, stop)), channels, x.length * self.stride)
        newest = rows.start + self.ahead
        self.convolve(
            x.at(newest, newest + count),
            y.at(start, stop),
            x.at(newest - self.convolve.reach, newest),
            residual.at(start, stop) if residual else None,
        )
        y.silence_outside()
        return y


def _ranges(parts: Sequence[Layer | Step | Sum], times: range) -> list[range]:
    """What the first of some parts in series needs, then what each must make."""
    ranges = [times]
    for part in reversed(parts):
        ranges.insert(0, part.needs(ranges[0]))
    return ranges


def _through(parts: Sequence[Layer | Step | Sum], x: Excerpt, times: range, spare: list[Buffer]) -> Excerpt:
    for part, made in zip(parts, _ranges(parts, times)[1:], strict=True):
        x = part(x, made, spare)
    return x


class Step:
    """Layers whose result is added to their input."""

    def __init__(self, specs: Sequence[Mapping[str, Any]]) -> None:
        *self.inner, self.last = map(Layer, specs)

    def needs(self, times: range) -> range:
        return _ranges(self.inner, self.last.needs(times))[0]

    def __call__(self, x: Excerpt, times: range, spare: list[Buffer]) -> Excerpt:
        spare = _apart_from(x, spare)
        inner = _through(self.inner, x, self.last.needs(times), spare)
        return self.last(inner, times, spare, residual=x)


class Sum:
    """Of residual blocks, each a series of steps."""

    def __init__(self, blocks: Sequence[Sequence[Any]]) -> None:
        self.blocks = [[Step(step) for step in block] for block in blocks]

    def needs(self, times: range) -> range:
        return _hull(*(_ranges(block, times)[0] for block in self.blocks))

    def __call__(self, x: Excerpt, times: range, spare: list[Buffer]) -> Excerpt:
        spare = _apart_from(x, spare)
        total = _through(self.blocks[0], x, times, spare)
        values = total.at(times.start, times.stop)
        for block in self.blocks[1:]:
            values += _through(block, x, times, _apart_from(total, spare)).at(times.start, times.stop)
        return Excerpt(values, times.start, x.length, total.buffer)


class Vocoder:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.first = Layer(spec["first"])
        self.condition: str | None = spec["condition"]
        self.parts: list[Layer | Sum] = [Layer(spec["up"])]
        for stage in spec["stages"]:
            self.parts += Sum(stage["blocks"]), Layer(stage["after"])
        self.hop = math.prod(part.stride for part in self.parts if isinstance(part, Layer))
        self.local = threading.local()

    def __call__(self, latents: Samples, conditions: Mapping[str, Samples], frames: range) -> Samples:
        """The sound of some `frames` of a sentence. `latents` is all of it, as [frames, channels]."""
        size = math.ceil(len(frames) / math.ceil(len(frames) / PIECE))
        pieces = [frames[start : start + size] for start in range(0, len(frames), size)]
        return np.concatenate([self._piece(latents, conditions, piece) for piece in pieces])

    def _piece(self, latents: Samples, conditions: Mapping[str, Samples], frames: range) -> Samples:
        if not hasattr(self.local, "buffers"):
            self.local.buffers = [Buffer() for _ in range(BUFFERS)]
        spare = self.local.buffers
        times = range(frames.start * self.hop, frames.stop * self.hop)
        read, made, *_ = _ranges([self.first, *self.parts], times)
        x = Excerpt.empty(spare[0], read, latents.shape[1], len(latents))
        latents.take(np.arange(read.start, read.stop), axis=0, out=x.values, mode="clip")
        x.silence_outside()
        x = self.first(x, made, spare)
        if self.condition:
            x.values[:] += conditions[self.condition]
            x.silence_outside()
        y = _through(self.parts, x, times, spare)
        return np.tanh(y.at(times.start, times.stop)[:, 0])
