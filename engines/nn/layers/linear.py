"""Load a linear layer as the matrix product that its weights' format and executor call for."""

from collections.abc import Callable

from engines.nn.backends.arrays import Array
from engines.nn.layers.conv import Taps, of_taps
from engines.nn.layers.matmul import Dense, Linear, Packed
from engines.nn.weights.checkpoint import Weights


class Int16(Linear):
    """On our kernels' convolutions, which keep 25 dB more than int8. It is for many rows at once."""

    def __init__(
        self, weights: Weights, shape: tuple[int, int], matrix: Callable[[], Array], bias: Array | None
    ) -> None:
        outputs, inputs = shape
        self.xp = weights.backend
        self.conv = of_taps(weights.at("int8"), Taps((1, inputs, 1, outputs), lambda: matrix().T), bias)

    def __call__(self, x: Array) -> Array:
        return self.conv(x, {})


def linear(weights: Weights, inputs: int, outputs: int, *, bias: bool = True) -> Linear:
    stored = weights.mapped("weight", outputs, inputs)
    offsets = weights.take("bias", outputs) if bias else None
    return of_matrix(weights, (outputs, inputs), lambda: weights.backend.floats(stored), offsets)


def of_matrix(
    weights: Weights, shape: tuple[int, int], matrix: Callable[[], Array], bias: Array | None
) -> Linear:
    """`matrix` is not called if the cache holds what would be made of it."""
    if weights.is_native:
        return Packed(weights, shape, matrix, bias)
    if weights.format == "int16":
        return Int16(weights, shape, matrix, bias)
    if weights.format == "fp32" or (weights.format == "int8" and shape[1] % 16):
        return Dense(weights.backend, matrix(), bias)
    from engines.nn.layers.torch_matmul import Bfloat16, WeightOnly

    return (WeightOnly if weights.format == "int8" else Bfloat16)(weights, matrix, bias)
