"""Whisper's encoder and decoder: pre-norm transformers with stored positions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engines.contract import Samples
from engines.nn.backends.arrays import Array, Backend, split
from engines.nn.layers.attention import attention, by_head, product
from engines.nn.layers.linear import linear, of_matrix
from engines.nn.layers.norms import Norm
from engines.nn.weights.checkpoint import Weights
from engines.whisper.config import Config, Stack

EPS = 1e-5
STRIDE = 15  # positions of silence for which one stands
GELU_ROWS = 32  # which stay in cache through its many passes


def _gelu(xp: Backend, x: Array) -> Array:
    return xp.concat([xp.gelu(rows) for rows in split(x, GELU_ROWS)])


@dataclass(frozen=True)
class EncodedClip:
    """A clip as the decoder reads it."""

    kv: list[Array]  # for each layer: [2, heads, positions, head_dim]
    bias: Array | None  # [1, positions]
    length: int  # the positions that are the clip's own, and not padding


def _followed(xp: Backend, kv: Array, silence: Array | None, layer: int) -> Array:
    """A clip's keys and values, and then those of the rest of the window."""
    if silence is None:
        return xp.copy(kv)
    return xp.concat([kv, silence[layer][:, :, kv.shape[2] // STRIDE :]], 2)


def _bias(xp: Backend, positions: int, silence: Array | None) -> Array | None:
    """What makes each key of the silence weigh as much as all those for which it stands."""
    if silence is None:
        return None
    runs = silence.shape[3] - positions // STRIDE
    return xp.concat([xp.zeros(1, positions), xp.zeros(1, runs) + math.log(STRIDE)], 1)


class Attention:
    """Queries, keys and values are [heads, positions, head_dim]."""

    def __init__(self, weights: Weights, name: str, stack: Stack) -> None:
        dim = stack.dim
        self.xp = weights.backend
        self.head_dim = dim // stack.heads
        self.norm = Norm(weights / f"{name}_layer_norm", dim, EPS)
        self.q = linear(weights / name / "q_proj", dim, dim)
        self.k = linear(weights / name / "k_proj", dim, dim, bias=False)
        self.v = linear(weights / name / "v_proj", dim, dim)
        self.out = linear(weights / name / "out_proj", dim, dim)

    def queries(self, x: Array) -> Array:
        return by_head(self.q(x), self.head_dim)

    def keys_and_values(self, x: Array) -> Array:
        return self.xp.stack([by_head(project(x), self.head_dim) for project in (self.k, self.v)])

    def __call__(self, queries: Array, kv: Array, bias: Array | None) -> Array:
        return self.out(attention(self.xp, queries, kv[0], kv[1], bias, kernel="fp32"))


class Mlp:
    def __init__(self, weights: Weights, stack: Stack) -> None:
        self.xp = weights.backend
        self.norm = Norm(weights / "final_layer_norm", stack.dim, EPS)
        self.up = linear(weights / "fc1", stack.dim, stack.hidden)
        self.down = linear(weights / "fc2", stack.hidden, stack.dim)

    def __call__(self, x: Array) -> Array:
        return self.down(_gelu(self.xp, self.up(self.norm(x))))


class Conv:
    """Three centred taps, as one product over inputs laid side by side, and then GELU."""

    def __init__(self, weights: Weights, inputs: int, outputs: int, stride: int) -> None:
        xp = weights.backend
        taps = weights.mapped("weight", outputs, inputs, 3).swapaxes(1, 2)
        bias = weights.take("bias", outputs)
        self.xp = xp
        self.stride = stride
        self.linear = of_matrix(
            weights, (outputs, 3 * inputs), lambda: xp.floats(taps.reshape(outputs, -1)), bias
        )

    def __call__(self, x: Array) -> Array:
        edge = self.xp.zeros(1, x.shape[1])
        padded = self.xp.concat([edge, x, edge])
        views = [padded[tap : tap + len(x) : self.stride] for tap in range(3)]
        return _gelu(self.xp, self.linear(self.xp.concat(views, 1)))


class Encoder:
    def __init__(self, weights: Weights, config: Config) -> None:
        stack = config.encoder
        layers = [weights / "layers" / i for i in range(stack.layers)]
        self.xp = weights.backend
        self.first = Conv(weights / "conv1", config.mels, stack.dim, stride=1)
        self.second = Conv(weights / "conv2", stack.dim, stack.dim, stride=2)
        self.positions = weights.take("embed_positions.weight", stack.positions, stack.dim)
        self.layers = [(Attention(layer, "self_attn", stack), Mlp(layer, stack)) for layer in layers]
        self.norm = Norm(weights / "layer_norm", stack.dim, EPS)

    def __call__(self, features: Samples, silence: Array | None) -> tuple[Array, list[Array]]:
        """[frames, mels] to [frames / 2, dim], and each layer's keys and values."""
        x = self.second(self.first(self.xp.floats(features)))
        x = x + self.positions[: len(x)]
        bias = _bias(self.xp, len(x), silence)
        kv = []
        for layer, (attend, mlp) in enumerate(self.layers):
            normed = attend.norm(x)
            kv.append(_followed(self.xp, attend.keys_and_values(normed), silence, layer))
            x = x + attend(attend.queries(normed), kv[-1], bias)
            x = x + mlp(x)
        return self.norm(x), kv


@dataclass
class State:
    """One text's progress through the decoder."""

    audio: EncodedClip
    kv: Array  # [layers, 2, heads, capacity, head_dim]
    length: int = 0
    queries: list[Array] = field(default_factory=list)  # each layer's, to the audio, in the last call


class Decoder:
    def __init__(self, weights: Weights, config: Config) -> None:
        xp = weights.backend
        stack = config.decoder
        layers = [weights / "layers" / i for i in range(stack.layers)]
        shape = config.vocabulary, stack.dim
        self.xp = xp
        self.stack = stack
        self.alignment_heads = config.alignment_heads
        self.embeddings = weights.mapped("embed_tokens.weight", *shape)
        self.positions = weights.take("embed_positions.weight", stack.positions, stack.dim)
        self.layers = [
            (Attention(layer, "self_attn", stack), Attention(layer, "encoder_attn", stack), Mlp(layer, stack))
            for layer in layers
        ]
        self.norm = Norm(weights / "layer_norm", stack.dim, EPS)
        self.head = of_matrix(weights / "embed_tokens", shape, lambda: xp.floats(self.embeddings), None)

    def project(self, encoded: Array, silence: Array | None, length: int) -> EncodedClip:
        kv = [
            _followed(self.xp, cross.keys_and_values(encoded), silence, layer)
            for layer, (_, cross, _) in enumerate(self.layers)
        ]
        return EncodedClip(kv, _bias(self.xp, len(encoded), silence), length)

    def begin(self, audio: EncodedClip) -> State:
        s = self.stack
        return State(audio, self.xp.empty(s.layers, 2, s.heads, s.positions, s.dim // s.heads))

    def __call__(self, tokens: Sequence[int], state: State) -> Array:
        """Advance by these tokens, to [tokens, dim]."""
        xp = self.xp
        begin = state.length
        end = begin + len(tokens)
        x = xp.floats(self.embeddings[list(tokens)]) + self.positions[begin:end]
        causal = xp.array(np.triu(np.full((len(tokens), end), -np.inf, np.float32), begin + 1))
        state.queries = []
        for (attend, cross, mlp), kv, audio in zip(self.layers, state.kv, state.audio.kv, strict=True):
            normed = attend.norm(x)
            kv[:, :, begin:end] = attend.keys_and_values(normed)
            x = x + attend(attend.queries(normed), kv[:, :, :end], causal)
            queries = cross.queries(cross.norm(x))
            state.queries.append(queries)
            x = x + cross(queries, audio, state.audio.bias)
            x = x + mlp(x)
        state.length = end
        return self.norm(x)

    def logits(self, x: Array) -> Samples:
        """Of the token that follows the last row."""
        return self.xp.numpy(self.head(x[-1:]))[0]

    def attention_to_audio(self, state: State) -> Samples:
        """[tokens, positions]: how the alignment heads spread the last call's attention over the clip."""
        xp = self.xp
        each = [
            product(xp, state.queries[layer][head], state.audio.kv[layer][0, head, : state.audio.length].T)
            for layer, head in self.alignment_heads
        ]
        scores = xp.numpy(xp.stack(each)) / math.sqrt(self.stack.dim // self.stack.heads)
        shares = np.exp(np.maximum(scores - scores.max(-1, keepdims=True), -50))
        return (shares / shares.sum(-1, keepdims=True)).mean(0)


class Network:
    def __init__(self, weights: Weights, config: Config) -> None:
        self.xp = weights.backend
        self.config = config
        self.encoder = Encoder(weights / "model" / "encoder", config)
        self.decoder = Decoder(weights / "model" / "decoder", config)
        weights.skip("proj_out.")  # where it is stored, it is a copy of the embeddings

    def listen(self, features: Samples, length: int, silence: Array | None = None) -> EncodedClip:
        """Features that do not fill the window need `encoded_silence`, and must end on a STRIDE."""
        encoded, _ = self.encoder(features, silence)
        rest = None if silence is None else silence[self.config.encoder.layers :]
        return self.decoder.project(encoded, rest, length)
