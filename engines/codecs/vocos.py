"""Vocos: ConvNeXt blocks at the rate of a spectrogram's frames, then an inverse STFT.

Its kernels are centred. So that it streams with no work done twice, each holds back the rows that it cannot finish yet.
"""

from dataclasses import dataclass, field

import numpy as np

from engines.contract import Samples
from engines.nn.backend import Array
from engines.nn.conv import History, conv, pointwise
from engines.nn.layers import Norm
from engines.nn.spectra import InverseStft, polar
from engines.nn.tensors import widen
from engines.nn.weights import Weights

EPS = 1e-6


@dataclass(frozen=True)
class Head:
    hop: int
    is_centred: bool  # T frames give (T - 1) * hop samples, and otherwise T * hop
    loudest: float  # magnitude of a bin
    mutes_ends: bool = False  # the first and the last bin


@dataclass
class VocosState:
    inverse: InverseStft
    held: dict[object, Array] = field(default_factory=dict)


class Centred:
    """A convolution with as many taps ahead as behind, and silence beyond the ends."""

    def __init__(self, weights: Weights, inputs: int, outputs: int, *, depthwise: bool = False) -> None:
        kernel = weights.shape("weight")[-1]
        self.xp = weights.backend
        self.reach = kernel // 2
        self.convolve = conv(weights, inputs, outputs, 2 * self.reach + 1, depthwise=depthwise)
        self.outputs = outputs

    def __call__(self, x: Array, state: VocosState, is_last: bool) -> tuple[Array, Array]:
        """The outputs that can be finished, and the inputs at their places."""
        xp = self.xp
        silence = xp.zeros(self.reach, x.shape[1])
        x = xp.concat([state.held.get(self, silence), x, silence[: self.reach if is_last else 0]])
        count = max(0, len(x) - 2 * self.reach)
        state.held[self] = xp.copy(x[count:])
        if not count:
            return xp.zeros(0, self.outputs), x[:0]
        past: History = {self.convolve: x[: 2 * self.reach]}
        return self.convolve(x[2 * self.reach :], past), x[self.reach :][:count]


class Block:
    def __init__(self, weights: Weights, dim: int) -> None:
        hidden = weights.shape("pwconv1.weight")[0]
        self.xp = weights.backend
        self.mix = Centred(weights / "dwconv", dim, dim, depthwise=True)
        self.norm = Norm(weights / "norm", dim, EPS)
        self.widen = pointwise(weights / "pwconv1", dim, hidden)
        self.narrow = pointwise(weights / "pwconv2", hidden, dim, before="gelu")
        self.gain = weights.take("gamma", dim)

    def __call__(self, x: Array, state: VocosState, is_last: bool) -> Array:
        y, x = self.mix(x, state, is_last)
        if not len(x):
            return x
        return self.xp.addcmul(x, self.narrow(self.widen(self.norm(y), {}), {}), self.gain)


class Vocos:
    def __init__(self, weights: Weights, backbone: str, head: Head) -> None:
        """Its sizes are its tensors'. `backbone` is the prefix of all but the head's."""
        at = weights / backbone
        dim, self.inputs, _ = at.shape("embed.weight")
        (size,) = weights.shape("head.istft.window")
        self.xp = weights.backend
        self.head = head
        self.embed = Centred(at / "embed", self.inputs, dim)
        self.first_norm = Norm(at / "norm", dim, EPS)
        self.blocks = [Block(at / "convnext" / i, dim) for i in range((at / "convnext").count())]
        self.last_norm = Norm(at / "final_layer_norm", dim, EPS)
        self.out = pointwise(weights / "head.out", dim, size + 2)
        self.window = widen(weights.mapped("head.istft.window", size))

    def state(self) -> VocosState:
        size = len(self.window)
        trim = size // 2 if self.head.is_centred else (size - self.head.hop) // 2
        return VocosState(InverseStft(self.window, self.head.hop, trim))

    def __call__(self, frames: Array, state: VocosState, *, is_last: bool = False) -> Samples:
        """[frames, inputs], perhaps none, to the samples that no later frame changes."""
        return state.inverse(self._spectrum(self.features(frames, state, is_last)), is_last=is_last)

    def features(self, frames: Array, state: VocosState, is_last: bool) -> Array:
        x = self.first_norm(self.embed(frames, state, is_last)[0])
        for block in self.blocks:
            x = block(x, state, is_last)
        return self.last_norm(x)

    def _spectrum(self, x: Array) -> np.ndarray:
        if not len(x):
            return np.zeros((0, len(self.window) // 2 + 1), np.complex64)
        logarithm, phase = np.split(self.xp.numpy(self.out(x, {})), 2, axis=1)
        spectrum = polar(np.exp(np.minimum(logarithm, np.float32(np.log(self.head.loudest)))), phase)
        if self.head.mutes_ends:
            spectrum[:, [0, -1]] = 0
        return spectrum
