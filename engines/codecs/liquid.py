"""The Liquid codec's decoder: scalar-quantised codes, a causal LFM3 stack, and an inverse STFT."""

import math
from typing import Any, NamedTuple

import numpy as np

from engines.contract import Samples
from engines.nn.backends.dtypes import widen
from engines.nn.layers.architectures import LFM3
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.linear import linear
from engines.nn.layers.shape import Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.signal.spectra import InverseStft, polar
from engines.nn.weights.checkpoint import Weights

THETA = 1e6
MOST_CODES = 2**16


class State(NamedTuple):
    cache: KVCache
    inverse: InverseStft


def _shape(weights: Weights, window: int) -> Shape:
    """Its config gives little of this, so the tensors tell."""
    layers = [weights / "layers" / i for i in range((weights / "layers").count())]
    convs = ["conv.conv.weight" in layer for layer in layers]
    attention = layers[convs.index(False)] / "self_attn"
    dim, _, taps = layers[convs.index(True)].shape("conv.conv.weight")
    (head_dim,) = attention.shape("q_norm.weight")
    return Shape(
        layers=len(layers),
        dim=dim,
        hidden=layers[0].shape("feed_forward.w1.weight")[0],
        heads=attention.shape("q_proj.weight")[0] // head_dim,
        kv_heads=attention.shape("k_proj.weight")[0] // head_dim,
        head_dim=head_dim,
        window=window,
        theta=THETA,
        kinds=tuple("conv" if is_conv else "attention" for is_conv in convs),
        taps=taps,
    )


def _digits(levels: list[int]) -> np.ndarray:
    """[codes, digits]: a code is a number in these bases, lowest first, and each digit is scaled to within 1."""
    if min(levels) < 2 or math.prod(levels) > MOST_CODES:
        raise ValueError(f"fsq_levels cannot be {levels}")
    digits = np.stack(np.unravel_index(np.arange(math.prod(levels)), levels, order="F"), 1)
    halves = np.array(levels) // 2
    return ((digits - halves) / halves).astype(np.float32)


class Decoder:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        weights = weights.at("int16" if weights.is_all_native else "fp32")  # phases magnify int8's errors
        shape = _shape(weights / "decoder.lfm", config["decoder_window"])
        size, narrow = config["stft_n_fft"], config["quantizer_dim"]
        self.xp = weights.backend
        self.books = config["n_q"]
        self.hop = config["stft_hop_length"]
        self.repeats = config["stft_frame_stack"]
        if not (0 < self.hop <= size and self.repeats > 0):
            raise ValueError(f"a frame cannot be {self.repeats} hops of {self.hop}")
        self.digits = _digits(config["fsq_levels"])
        self.project = linear(weights / "quantizer.project_out", self.books * self.digits.shape[1], narrow)
        self.widen = linear(weights / "from_quantizer", narrow, shape.dim)
        self.stack = Transformer(weights / "decoder.lfm", shape, LFM3)
        self.out = linear(weights / "decoder.lin", shape.dim, size + 2)
        self.window = widen(weights.mapped("decoder.istft.window", size))
        weights.skip("frontend.", "encoder.", "to_quantizer.", "quantizer.project_in.")

    def state(self) -> State:
        return State(
            self.stack.cache(), InverseStft(self.window, self.hop, (len(self.window) - self.hop) // 2)
        )

    def __call__(self, frames: np.ndarray, state: State) -> Samples:
        """[frames, codes] to the samples that no later frame changes."""
        latents = self.digits[frames].reshape(len(frames), -1).repeat(self.repeats, 0)
        x = self.widen(self.project(self.xp.array(latents)))
        y = self.out(self.stack.prefill(x, state.cache))
        logarithm, phase = np.split(self.xp.numpy(y), 2, axis=1)
        return state.inverse(polar(np.exp(logarithm), phase), is_last=False)

    def flush(self, state: State) -> Samples:
        """The rest, after the last frame."""
        return state.inverse(np.zeros((0, len(self.window) // 2 + 1), np.complex64), is_last=True)
