"""Vocos: ConvNeXt blocks at the rate of a spectrogram's frames, then an inverse STFT.

Its kernels are centred. So that it streams with no work done twice, each holds back the rows that it cannot finish yet.
"""

from dataclasses import dataclass, field

import numpy as np

from engines.contract import Samples
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.layers.conv import History, conv, pointwise
from engines.nn.layers.norms import Norm
from engines.nn.layers.padded import LookaheadConv
from engines.nn.signal.spectra import InverseStft, polar
from engines.nn.weights.checkpoint import Weights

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
    history: History = field(default_factory=dict)


def _centred(weights: Weights, inputs: int, outputs: int, *, depthwise: bool = False) -> LookaheadConv:
    lookahead = weights.shape("weight")[-1] // 2
    causal = conv(weights, inputs, outputs, 2 * lookahead + 1, depthwise=depthwise)
    return LookaheadConv(weights.backend, causal, outputs, lookahead, is_primed=True)


class Block:
    def __init__(self, weights: Weights, dim: int) -> None:
        hidden = weights.shape("pwconv1.weight")[0]
        self.xp = weights.backend
        self.mix = _centred(weights / "dwconv", dim, dim, depthwise=True)
        self.norm = Norm(weights / "norm", dim, EPS)
        self.widen = pointwise(weights / "pwconv1", dim, hidden)
        self.narrow = pointwise(weights / "pwconv2", hidden, dim, before="gelu")
        self.gain = weights.take("gamma", dim)

    def __call__(self, x: Array, state: VocosState, is_last: bool) -> Array:
        y = self.mix(x, state.history, is_last)
        x = self.mix.delayed(x, len(y), state.history)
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
        self.embed = _centred(at / "embed", self.inputs, dim)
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
        x = self.first_norm(self.embed(frames, state.history, is_last))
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
