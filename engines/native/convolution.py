"""A convolution on our int16 kernels, which fuse the activation, the taps and the sums after them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np

from engines import native
from engines.contract import Samples
from engines.native import winograd

# Narrower layers would lose the gain to its transforms. Wider ones see few times, and it has more weights to read.
WINOGRAD_WIDTHS = range(64, 769)
LONG_WINOGRAD_WIDTHS = range(32, 769)  # more taps save more products
LARGEST_DILATION = 1024
FINE_LENGTH = 65_000  # times a row's 32767, and both rounded, it stays under 2**31
MOST_TAPS = 1024
MOST_INPUTS = 16_384  # the kernels keep a row on the stack
MOST_WEIGHTS = 32_768  # for one output, as ARM keeps those of a few there too
ACTIVATIONS = (None, "elu", "snake", "leaky", "gate", "gelu", "gelu_tanh")  # in the order of native.h
Activation = tuple[Samples, Samples] | float | Literal["elu", "gate", "gelu", "gelu_tanh"] | None


def _address(array: np.ndarray | None) -> int | None:
    assert array is None or array.flags.c_contiguous
    return None if array is None else array.ctypes.data


def _check_vectors(vectors: Iterable[np.ndarray | None], size: int) -> None:
    """They come from a model's files, and the kernels take their lengths on trust."""
    for vector in vectors:
        if vector is not None and (vector.shape != (size,) or vector.dtype != np.float32):
            raise ValueError(f"{vector.dtype}{list(vector.shape)} does not fit {size} channels")


def _name(activation: Activation) -> str | None:
    if isinstance(activation, tuple):
        return "snake"
    if activation is None or isinstance(activation, str):
        return activation
    if not 0 <= activation <= 1:
        raise ValueError(f"a leaky ReLU cannot have the slope {activation}")
    return "leaky"


def _transforms(count: int, inputs: int, outputs: int) -> winograd.Transforms | None:
    widths = LONG_WINOGRAD_WIDTHS if count > 3 else WINOGRAD_WIDTHS
    pays = inputs in widths and outputs in widths
    return winograd.transforms(count) if pays and count in range(3, 12, 2) else None


def _interleave(matrices: np.ndarray) -> np.ndarray:
    """[matrices, inputs, outputs] in the order that the kernels read them."""
    count, inputs, outputs = matrices.shape
    padded = np.pad(matrices, ((0, 0), (0, inputs % 2), (0, -outputs % native.STRIP)))
    strips = padded.reshape(count, (inputs + 1) // 2, 2, -1, native.STRIP)
    return np.ascontiguousarray(strips.transpose(3, 0, 1, 4, 2))


def pack_int16(taps: Samples, *, is_fine: bool = False) -> tuple[np.ndarray, Samples]:
    """The weights and the scales for [taps, inputs, outputs], oldest first.

    Fine weights take the spare bit of the 32-bit sums, and keep up to 6 dB more.
    """
    transforms = _transforms(*taps.shape)
    if transforms:
        taps = np.tensordot(transforms.taps, taps, 1)
    scales = np.maximum(np.linalg.norm(taps, axis=1).max(0) / 32767, 1e-30)
    if is_fine:
        scales = np.maximum(scales * (32767 / FINE_LENGTH), np.abs(taps).max((0, 1)) / 32767)
    return _interleave(np.rint(taps / scales).astype(np.int16)), scales


def pack_float32(taps: Samples) -> tuple[Samples, Samples]:
    """As `pack_int16`, for a layer whose errors are magnified later. It runs at half the speed."""
    transforms = _transforms(*taps.shape)
    if transforms:
        taps = np.tensordot(transforms.taps, taps, 1)
    count, inputs, outputs = taps.shape
    padded = np.pad(taps, ((0, 0), (0, 0), (0, -outputs % native.STRIP)))
    strips = padded.reshape(count, inputs, -1, native.STRIP).transpose(2, 0, 1, 3)
    return np.ascontiguousarray(strips), np.ones(outputs, np.float32)


def aligned(shape: tuple[int, ...], dtype: type[np.generic]) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size].view(dtype).reshape(shape)


class Buffer:
    """Memory that is used again and again. Fresh pages for every signal would take up to a sixth of the time."""

    def __init__(self) -> None:
        self.values = np.empty(0, np.float32)

    def rows(self, count: int, channels: int) -> Samples:
        size = count * channels
        if size > len(self.values):
            self.values = aligned((2 * size,), np.float32)  # what is never touched costs nothing
        return self.values[:size].reshape(count, channels)


def moments(x: Samples) -> Samples:
    """[time, channels] to each channel's mean and variance: [2, channels]."""
    assert x.dtype == np.float32 and x.size
    both = np.empty((2, x.shape[1]), np.float32)
    native.check(native.library().tts_moments(_address(x), *x.shape, *map(_address, both)))
    return both


class Convolution:
    def __init__(
        self,
        shape: tuple[int, int, int],
        weights: np.ndarray,
        scales: Samples,
        bias: Samples | None,
        before: Activation,
        dilation: int,
        *,
        is_centred: bool = False,
    ) -> None:
        """`shape` is the taps'. Snake is a frequency and a gain, and a leaky ReLU is its slope.

        A gate reads twice as many channels: the tanh of the first half times the sigmoid of the second.
        """
        count, self.inputs, self.outputs = shape
        self.reach = (count - 1) * dilation
        transforms = _transforms(*shape)
        snake = before if isinstance(before, tuple) else (None, None)
        activation = ACTIVATIONS.index(_name(before))
        self.columns = 2 * self.inputs if before == "gate" else self.inputs
        # Calls that start a multiple of this apart round alike.
        self.period = winograd.RUN * dilation if transforms else 1
        strips = -(-self.outputs // native.STRIP)
        is_float = weights.dtype == np.float32
        matrix = (self.inputs, native.STRIP) if is_float else ((self.inputs + 1) // 2, native.STRIP, 2)
        layout = strips, len(transforms.taps) if transforms else count, *matrix
        if min(shape) < 1 or not 0 < dilation <= LARGEST_DILATION or weights.shape != layout:
            raise ValueError(f"a convolution cannot have the taps {shape} at a dilation of {dilation}")
        is_huge = count > MOST_TAPS or self.inputs > MOST_INPUTS or count * self.inputs > MOST_WEIGHTS
        if is_huge or weights.dtype not in (np.int16, np.float32):
            raise ValueError(f"a convolution cannot have the taps {shape} in {weights.dtype}")
        _check_vectors((scales, bias), self.outputs)
        _check_vectors(snake, self.inputs)
        self.arrays = weights, scales, bias, *snake, *(transforms[1:] if transforms else (None, None))
        points = len(transforms.taps) if transforms else 0
        lookahead = self.reach // 2 if is_centred else 0
        self.numbers = *shape, dilation, activation, points, lookahead
        self.struct = native.Convolution(*map(_address, self.arrays), *self.numbers)
        self.struct.leak = before if isinstance(before, int | float) else 0
        self.struct.is_float = is_float

    def __call__(
        self,
        x: Samples,
        y: Samples,
        past: Samples | None = None,
        residual: Samples | None = None,
        affine: tuple[Samples, Samples] | None = None,
    ) -> Samples:
        """Fill `y`, which may be `residual`. `affine` is a slope and a shift for each input, before its activation."""
        assert x.shape[1] == self.columns and y.size == len(x) * self.outputs
        assert past is None or past.shape == (self.reach, self.columns)
        assert affine is None or self.columns == self.inputs
        assert residual is None or residual.size == y.size
        assert all(each is None or each.dtype == np.float32 for each in (x, y, past, residual))
        _check_vectors(affine or (), self.inputs)
        struct = native.Convolution.from_buffer_copy(self.struct)
        struct.slope, struct.shift = map(_address, affine or (None, None))
        pointers = map(_address, (past, residual, y))
        native.check(native.library().tts_convolve(struct, _address(x), len(x), *pointers))
        return y
