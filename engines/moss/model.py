"""Two GPT-2s with rotary positions. The large one reads the sequence, and the small one draws each frame's codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation.sampling import Sampler, finite
from engines.nn.generation.stepped import Row, advance, last_frames
from engines.nn.layers.architectures import GPT2
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Dense
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.transformer import KVCache, Shape, Transformer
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
        self.path = weights.path
        self.large = _gpt(weights / "transformer", sizes, sizes["n_layer"])
        self.small = _gpt(weights / "local_transformer", sizes, config["local_transformer_layers"])
        self.words = weights.mapped("transformer.wte.weight", sizes["vocab_size"], dim)
        self.user_slot = config["audio_user_slot_token_id"]
        self.own_slot = config["audio_assistant_slot_token_id"]
        self.ending = Dense(self.xp, self.embed([self.own_slot, config["audio_end_token_id"]]))
        self.tables = []
        self.heads = []
        for i, size in enumerate(config["audio_codebook_sizes"]):
            self.tables.append(weights.mapped(f"audio_embeddings.{i}.weight", size, dim))
            self.heads.append(linear(weights / "audio_embeddings" / i, dim, size, bias=False))
        weights.skip("text_lm_head.", "audio_lm_heads.")  # copies of the tables

    def embed(self, tokens: Sequence[int]) -> Array:
        return self.xp.floats(self.words[list(tokens)])

    def embed_frames(self, frames: np.ndarray, slot: int) -> Array:
        """[frames, codes] to a row each. `slot` is the token that says whose sound it is."""
        rows = (widen(table[codes]) for table, codes in zip(self.tables, frames.T, strict=True))
        return self.xp.array(sum(rows, widen(self.words[[slot]])))

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        xp = self.xp
        hidden = advance(self.large, rows, lambda begun: self.embed_frames(last_frames(begun), self.own_slot))
        caches = {row: self.small.cache(len(self.heads) + 1) for row in rows}
        hidden = self.small.step(hidden, list(caches.values()))
        for row, logits in zip(rows, finite(xp.numpy(self.ending.singly(hidden)), self.path), strict=True):
            if row.may_end and rules.ending(logits, row.random) == 1:
                row.ended = True
                del caches[row]
        if caches:
            self._draw_frames(caches, rules)

    def _draw_frames(self, caches: dict[Row, KVCache], rules: Rules) -> None:
        rows = list(caches)
        frames = np.empty((len(rows), len(self.heads)), np.int64)
        earlier = [np.array(row.frames, np.int64).reshape(-1, len(self.heads)) for row in rows]
        x = self.embed([self.own_slot] * len(rows))
        for book, (table, head) in enumerate(zip(self.tables, self.heads, strict=True)):
            logits = finite(self.xp.numpy(head(self.small.step(x, list(caches.values())))), self.path)
            for at, row in enumerate(rows):
                rules.codes.penalise(logits[at], earlier[at][:, book])
                frames[at, book] = rules.codes(logits[at], row.random)
            x = self.xp.floats(table[frames[:, book]])
        for row, frame in zip(rows, frames, strict=True):
            row.add(frame)
