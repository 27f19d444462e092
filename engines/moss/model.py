"""Two GPT-2s with rotary positions. The large one reads the sequence, and the small one draws each frame's codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import Row, advance, batch_for, last_frames
from engines.nn.layers.architectures import GPT2
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Dense
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

ARCHITECTURE = replace(
    GPT2, up=("mlp.fc_in",), down="mlp.fc_out", is_transposed=False, rope="exact", adjacent_pairs=True
)


@dataclass(frozen=True)
class Rules:
    ending: Sampler  # chooses between going on and ending
    codes: Sampler


def _gpt(weights: Weights, config: dict[str, Any], layers: int) -> Transformer:
    sizes = layers, config["n_embd"], config["n_inner"], config["n_head"]
    shape = Shape.multi_head(*sizes, theta=config["rope_base"], eps=config["layer_norm_epsilon"])
    return transformer(weights, shape, ARCHITECTURE)


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        if config["model_type"] != "moss_tts_nano":
            raise ValueError(f"{config['model_type']} is not MOSS-TTS-Nano")
        sizes = config["gpt2_config"]
        dim = sizes["n_embd"]
        self.xp = weights.backend
        self.large = _gpt(weights / "transformer", sizes, sizes["n_layer"])
        self.small = _gpt(weights / "local_transformer", sizes, config["local_transformer_layers"])
        self.batch = batch_for(weights, self.large)
        self.words = weights.mapped("transformer.wte.weight", sizes["vocab_size"], dim)
        self.user_slot = config["audio_user_slot_token_id"]
        self.own_slot = config["audio_assistant_slot_token_id"]
        self.ending = Dense(self.xp, self.embed([self.own_slot, config["audio_end_token_id"]]))
        self.tables = []
        self.heads = []
        for i, size in enumerate(config["audio_codebook_sizes"]):
            self.tables.append(weights.mapped(f"audio_embeddings.{i}.weight", size, dim))
            self.heads.append(linear(weights / "audio_embeddings" / i, dim, size, bias=False))
        self.opening = self.embed([self.own_slot])  # of each frame's codes
        self.inner_tables = [self.xp.array(table) for table in self.tables[:-1]]  # on the device
        weights.skip("text_lm_head.", "audio_lm_heads.")  # copies of the tables

    def embed(self, tokens: Sequence[int]) -> Array:
        return self.xp.floats(self.words[list(tokens)])

    def embed_frames(self, frames: np.ndarray, slot: int) -> Array:
        """[frames, codes] to a row each. `slot` is the token that says whose sound it is."""
        rows = (widen(table[codes]) for table, codes in zip(self.tables, frames.T, strict=True))
        return self.xp.array(sum(rows, widen(self.words[[slot]])))

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        hidden = advance(self.batch, rows, lambda begun: self.embed_frames(last_frames(begun), self.own_slot))
        books = len(self.heads)
        ending = [rules.ending.uniforms([row.random])[0] if row.may_end else [0.0] for row in rows]
        uniforms = rules.codes.uniforms([row.random for row in rows], books)
        barred = np.array([(False, not row.may_end) for row in rows])
        seen = np.zeros((len(rows), books, max(map(len, self.tables))), bool)
        for marks, row in zip(seen, rows, strict=True):
            marks[np.arange(books), np.array(row.frames, np.int64).reshape(-1, books)] = True
        drawn = self.batch.draw(self._draw, rules, hidden, np.array(ending), barred, uniforms, seen)
        for row, own in zip(rows, drawn, strict=True):
            if own[0]:
                row.ended = True
            else:
                row.add(own[1:])

    def _draw(
        self, rules: Rules, hidden: Array, ending: Array, barred: Array, uniforms: Array, seen: Array
    ) -> Array:
        """For each row, 1 if it ends, and then its codes."""
        step = self.small.lockstep(len(hidden), len(self.heads) + 1)
        drawn = [self.batch.sample(rules.ending, self.ending.singly(step(hidden)), ending, barred=barred)]
        if self.batch.can_stop(drawn[0] == 1):
            return drawn[0]
        x = self.xp.repeat(self.opening, len(hidden))
        for book, head in enumerate(self.heads):
            if book:
                x = self.xp.lookup(self.inner_tables[book - 1], drawn[-1][:, 0])
            marks = seen[:, book, : len(self.tables[book])]
            drawn.append(self.batch.sample(rules.codes, head(step(x)), uniforms[:, book : book + 1], marks))
        return self.xp.concat(drawn, 1)
