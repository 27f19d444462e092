"""What Kokoro's decoder and generator are both made of. Signals are [time, channels]."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engines.contract import Samples
from engines.native.convolution import Convolution, aligned

Spec = Mapping[str, Any]
EPSILON = 1e-5


class Conv(Convolution):
    """One that keeps the length."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(**spec, is_centred=True)

    def fresh(self, x: Samples, affine: tuple[Samples, Samples] | None = None) -> Samples:
        return self(x, aligned((len(x), self.outputs), np.float32), affine=affine)


class AdaIn:
    """An instance norm whose gain and offset follow the style."""

    def __init__(self, spec: Spec) -> None:
        self.weight: Samples = spec["weight"]
        self.bias: Samples = spec["bias"]

    def affine(self, moments: Samples, style: Samples) -> tuple[Samples, Samples]:
        """Each channel's slope and shift, from its mean and variance."""
        # Not a matrix product, which would wake numpy's own threads.
        gain, offset = (np.einsum("oi,i->o", self.weight, style) + self.bias).reshape(2, -1)
        mean, variance = moments
        slope = (1 + gain) / np.sqrt(variance + EPSILON)
        return slope, offset - mean * slope
