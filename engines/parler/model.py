"""A decoder that attends to the description, reads the text as a prefix, and draws a code for each codebook a step.

Codebook k runs k steps behind the first, so frame t is complete after step t + books - 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import joined, widen
from engines.nn.generation import stepped
from engines.nn.generation.sampling import Sampler
from engines.nn.layers import t5
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.linear import linear, of_matrix
from engines.nn.layers.matmul import Linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Architecture, Shape
from engines.nn.weights.checkpoint import Weights

ARCHITECTURE = Architecture(
    norms=("self_attn_layer_norm", "final_layer_norm"),
    qkv=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    out="self_attn.out_proj",
    up=("fc1",),
    down="fc2",
    activation="gelu",
    cross=("encoder_attn_layer_norm", *(f"encoder_attn.{name}_proj" for name in ("q", "k", "v", "out"))),
    final_norm="layer_norm",
    rope=None,
)
EARLIEST_END = 10  # steps; its makers' min_new_tokens
USUAL = {"rope_embeddings": False, "scale_embedding": False, "activation_function": "gelu"}


@dataclass(eq=False)
class Row(stepped.Row):
    steps: list[np.ndarray] = field(default_factory=list)  # the codes that each gave
    finished: int = 0  # codebooks; they end in order
    end: int | None = None  # the frame at which the first ended

    @property
    def has_begun(self) -> bool:
        return bool(self.steps)


def _shape(weights: Weights, config: dict[str, Any]) -> Shape:
    """Only the number of heads is not to be seen in the tensors."""
    sizes = config.get("decoder", {})
    for key, usual in USUAL.items():
        if sizes.get(key, usual) != usual:
            raise ValueError(f"tts cannot run a Parler whose {key} is {sizes[key]!r}")
    if config.get("prompt_cross_attention"):
        raise ValueError("tts cannot run a Parler with prompt_cross_attention")
    heads = sizes.get("num_attention_heads", 16)
    hidden, dim = weights.shape("layers.0.fc1.weight")
    kv_heads = weights.shape("layers.0.self_attn.k_proj.weight")[0] * heads // dim
    return Shape((weights / "layers").count(), dim, hidden, heads, kv_heads, dim // heads)


def _table(weights: Weights, name: str, dim: int) -> np.ndarray:
    return weights.mapped(name, weights.shape(name)[0], dim)


def _heads(weights: Weights, books: int, size: int, dim: int) -> Linear:
    """All of them as one product, whether or not they are stored as one."""
    if "weight" in weights:
        return linear(weights, dim, books * size, bias=False)
    parts = [weights.mapped(f"{i}.weight", size, dim) for i in range(books)]
    return of_matrix(weights, (books * size, dim), lambda: weights.backend.floats(joined(parts)), None)


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any], end_code: int) -> None:
        """`end_code` is also the padding, and the next is the start code."""
        at = weights / "decoder.model.decoder"
        shape = _shape(at, config)
        self.xp = weights.backend
        self.end_code = end_code
        self.describer = t5.Encoder(weights / "text_encoder")
        self.project = None
        if self.describer.dim != shape.dim:
            self.project = linear(weights / "enc_to_dec_proj", self.describer.dim, shape.dim)
        self.words = _table(weights, "embed_prompts.weight", shape.dim)
        self.positions = _table(at, "embed_positions.weights", shape.dim)
        self.books = (at / "embed_tokens").count()
        self.tables = [_table(at / "embed_tokens" / i, "weight", shape.dim) for i in range(self.books)]
        self.transformer = transformer(at, shape, ARCHITECTURE)
        self.batch = stepped.batch_for(weights, self.transformer, context=2048)
        self.size = len(self.tables[0]) - 1  # of each head
        self.heads = _heads(weights / "decoder.lm_heads", self.books, self.size, shape.dim)

    def describe(self, tokens: list[int]) -> Array:
        """The keys and values that each of this voice's caches attends to."""
        encoded = self.describer(tokens)
        return self.transformer.cross_kv(self.project(encoded) if self.project else encoded)

    def read(self, tokens: list[int], cache: KVCache) -> Array:
        """The text and then the start codes, and the output for the first step."""
        starts = self._embed(np.full((1, self.books), self.end_code + 1))
        x = np.concatenate([widen(self.words[tokens]), starts])
        return self.transformer.step(self.xp.array(x + widen(self.positions[: len(x)])), [cache])[0]

    def step(self, rows: Sequence[Row], sampler: Sampler) -> None:
        hidden = stepped.advance(self.batch, rows, self._embed_last)
        uniforms = sampler.uniforms([row.random for row in rows], self.books)
        barred = np.stack([self._barred(row) for row in rows])
        for row, codes in zip(
            rows, self.batch.draw(self._draw, sampler, hidden, uniforms, barred), strict=True
        ):
            self._delay(row, codes)
            self._gather(row)

    def _embed(self, codes: np.ndarray) -> np.ndarray:
        """[rows, books] to [rows, dim]."""
        return np.sum([widen(table[each]) for table, each in zip(self.tables, codes.T, strict=True)], 0)

    def _embed_last(self, rows: Sequence[Row]) -> Array:
        x = self._embed(np.stack([row.steps[-1] for row in rows]))
        return self.xp.array(x + widen(self.positions[[row.cache.length for row in rows]]))

    def _barred(self, row: Row) -> np.ndarray:
        barred = np.zeros((self.books, self.size), bool)
        barred[row.finished + 1 if len(row.steps) >= EARLIEST_END else 0 :, self.end_code] = True
        if not row.may_end:
            barred[:, self.end_code :] = True
        return barred

    def _draw(self, sampler: Sampler, hidden: Array, uniforms: Array, barred: Array) -> Array:
        logits = self.heads(hidden).reshape(-1, self.size)
        codes = self.batch.sample(
            sampler, logits, uniforms.reshape(-1, 1), barred=barred.reshape(logits.shape)
        )
        return codes.reshape(-1, self.books)

    def _delay(self, row: Row, codes: np.ndarray) -> None:
        """Add a step, with markers for the codebooks that have not begun or have ended."""
        codes[: row.finished] = self.end_code
        if row.finished < self.books and codes[row.finished] == self.end_code:
            row.end = row.end if row.finished else len(row.steps)
            row.finished += 1
        frames = len(row.steps) - np.arange(self.books)
        codes[frames < 0] = self.end_code + 1
        codes[frames >= row.limit] = self.end_code
        row.steps.append(codes)

    def _gather(self, row: Row) -> None:
        """Undo the delay. A frame is left out if the codec lacks one of its codes."""
        complete = len(row.steps) - self.books + 1
        if complete > 0:
            frame = np.array([codes[book] for book, codes in enumerate(row.steps[-self.books :])])
            if frame.max() < self.end_code:
                row.frames.append(frame)
        if row.end is not None and complete >= row.end:
            row.ended = True
        elif complete >= row.limit:
            row.ended = not row.may_end
