"""LayerNorm and RMSNorm."""

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.matmul import address
from engines.nn.weights.checkpoint import Weights


class Norm:
    """LayerNorm, or RMSNorm, which has no bias."""

    def __init__(self, weights: Weights, dim: int, eps: float, *, rms: bool = False) -> None:
        self.xp = weights.backend
        self.weight = weights.take("weight", dim)
        self.bias = None if rms else weights.take("bias", dim)
        self.eps = eps

    def __call__(self, x: Array) -> Array:
        if self.bias is None:
            return self.xp.rms_norm(x, self.weight, self.eps)
        return self.xp.layer_norm(x, self.weight, self.bias, self.eps)

    def struct(self) -> native.Norm:
        return native.Norm(address(self.xp, self.weight), address(self.xp, self.bias))


class ManyRowsNorm(Norm):
    """For hundreds of rows at a time, on which our kernels are ten times as fast as numpy."""

    def __init__(self, weights: Weights, dim: int, eps: float, *, rms: bool = False) -> None:
        super().__init__(weights, dim, eps, rms=rms)
        self.is_native = weights.is_all_native

    def __call__(self, x: Array) -> Array:
        if not self.is_native:
            return super().__call__(x)
        x = np.ascontiguousarray(x)
        assert x.shape[1:] == self.weight.shape and x.dtype == np.float32
        y = NUMPY.empty(*x.shape)
        native.library().tts_normalise(self.struct(), self.eps, x.ctypes.data, *x.shape, y.ctypes.data)
        return y
