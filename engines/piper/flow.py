"""VITS's flow on our kernels, from a draw of the prior to the vocoder's latents. Arrays are [frames, channels]."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engines.contract import Samples
from engines.native.convolution import Convolution, aligned


class Layer:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.convolve = Convolution(**spec["convolution"], is_centred=True)

    def __call__(self, x: Samples) -> Samples:
        return self.convolve(x, aligned((len(x), self.convolve.outputs), np.float32))


class Coupling:
    """Flips the channels, then takes from their second half what a WaveNet makes of the first."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.pre = Layer(spec["pre"])
        self.layers = [
            (Layer(each["wide"]), each["condition"], Layer(each["mix"])) for each in spec["layers"]
        ]
        self.post = Layer(spec["post"])

    def __call__(self, x: Samples, conditions: Mapping[str, Samples]) -> Samples:
        kept, changed = np.hsplit(x[:, ::-1], 2)
        hidden = self.pre(np.ascontiguousarray(kept))
        width = hidden.shape[1]
        skipped = np.zeros_like(hidden)
        for wide, condition, mix in self.layers:
            ungated = wide(hidden)
            if condition:
                ungated += conditions[condition]
            mixed = mix(ungated)  # a residual and a skip connection; the last layer has only the second
            hidden += mixed[:, :width]
            skipped += mixed[:, -width:]
        return np.hstack([kept, changed - self.post(skipped)])
