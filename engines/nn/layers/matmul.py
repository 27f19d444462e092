"""The matrix products that need no torch: float32 on any back end, and int8 on our kernels."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engines import native
from engines.native.convolution import aligned
from engines.nn.backends.arrays import Array, Backend, split
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.weights.checkpoint import Weights


class Linear(ABC):
    """x @ weight.T + bias on [rows, inputs], float32 in and out whatever the weight is stored as."""

    xp: Backend

    @abstractmethod
    def __call__(self, x: Array) -> Array: ...

    def singly(self, x: Array) -> Array:
        """A row at a time, for a float product whose result must not depend on the other rows."""
        return self(x) if len(x) == 1 else self.xp.concat([self(row) for row in split(x, 1)])


@dataclass(eq=False)
class Dense(Linear):
    xp: Backend
    weight: Array
    bias: Array | None = None

    def __call__(self, x: Array) -> Array:
        return self.xp.linear(x, self.weight, self.bias)


def address(xp: Backend, x: Array | None) -> int | None:
    """For our kernels. The caller keeps `x` alive."""
    if x is None:
        return None
    values = xp.numpy(x)
    assert values.flags.c_contiguous
    return values.ctypes.data


def _blocks(rows: int, columns: int) -> tuple[int, int]:
    """The bytes of a packed matrix's values, and of the scales that follow them."""
    scales = -(-rows // native.PANEL) * native.PANEL * -(-columns // native.GROUP)
    return scales * native.GROUP, scales * 2


def _pack(matrix: np.ndarray) -> np.ndarray:
    matrix = np.ascontiguousarray(matrix, np.float32)
    values, scales = _blocks(*matrix.shape)
    packed = aligned((values + scales,), np.uint8)
    start = packed.ctypes.data
    native.library().tts_pack(matrix.ctypes.data, *matrix.shape, start, start + values)
    return packed


class Packed(Linear):
    """int8 in small groups, on our own kernels."""

    def __init__(
        self, weights: Weights, shape: tuple[int, int], matrix: Callable[[], Array], bias: Array | None
    ) -> None:
        xp = weights.backend
        self.xp = xp
        self.packed = weights.on(NUMPY).prepared(lambda: _pack(xp.numpy(matrix())))
        self.bias = bias
        self.rows, self.columns = shape
        values, scales = _blocks(*shape)
        assert self.packed.nbytes == values + scales
        start = self.packed.ctypes.data
        self.matrix = native.Matrix(start, start + values, address(xp, bias), *shape, weights.terms)

    def __call__(self, x: Array) -> Array:
        x = np.ascontiguousarray(self.xp.numpy(x))
        count, columns = x.shape
        assert columns == self.columns and x.dtype == np.float32
        y = np.empty((count, self.rows), np.float32)
        native.check(native.library().tts_linear(self.matrix, x.ctypes.data, count, y.ctypes.data))
        return self.xp.array(y)

    def singly(self, x: Array) -> Array:
        return self(x)
