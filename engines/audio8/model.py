"""Two transformers. The slow one reads the sequence and draws each frame's first code, and the fast one the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation.sampling import Sampler, marked
from engines.nn.generation.stepped import Row, advance, batch_for, last_frames
from engines.nn.layers.architectures import ARK
from engines.nn.layers.linear import linear, of_matrix
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights


@dataclass(frozen=True)
class Rules:
    usual: Sampler
    bolder: Sampler  # for a first code that came lately


def _transformer(weights: Weights, config: dict[str, Any], prefix: str) -> Transformer:
    """The fast model's keys and tensors have the slow one's names, after a prefix."""
    keys = ("dim", "intermediate_size", "n_head", "n_local_heads", "head_dim")
    dim, hidden, heads, kv_heads, head_dim = (config[prefix + key] for key in keys)
    layers = config[f"n_{prefix}layer"]
    shape = Shape(
        layers, dim, hidden, heads, kv_heads, head_dim, None, config["rope_base"], config["norm_eps"]
    )
    return transformer(weights, shape, replace(ARK, stack=f"{prefix}layers", final_norm=f"{prefix}norm"))


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        if config["model_type"] != "arktts":
            raise ValueError(f"{config['model_type']} is not Audio8")
        if not config["norm_fastlayer_input"]:
            raise ValueError("norm_fastlayer_input must be true")
        dim = config["dim"]
        self.xp = weights.backend
        self.books = config["num_codebooks"]
        self.size = config["codebook_size"]  # and the place of the end among the first code's logits
        self.first_token = config["semantic_begin_id"]
        self.lately = config["ras_window_size"]
        self.slow = _transformer(weights, config, "")
        self.fast = _transformer(weights, config, "fast_")
        self.batch = batch_for(weights, self.slow, context=2048)
        self.words = weights.mapped("embeddings.weight", config["vocab_size"], dim)
        self.codes = weights.mapped("codebook_embeddings.weight", self.books * self.size, dim)
        self.fast_codes = self.xp.array(weights.mapped("fast_embeddings.weight", self.size, dim))
        drawn = [*range(self.first_token, self.first_token + self.size), config["eos_token_id"]]
        self.head = of_matrix(weights / "embeddings", (len(drawn), dim), lambda: self.embed(drawn), None)
        self.fast_head = linear(weights / "fast_output", dim, self.size, bias=False)

    def embed(self, tokens: Sequence[int]) -> Array:
        return self.xp.floats(self.words[list(tokens)])

    def embed_frames(self, frames: np.ndarray) -> Array:
        """[frames, codes] to a row each."""
        codes = widen(self.codes[frames + self.size * np.arange(self.books)]).sum(1)
        return self.xp.array(codes + widen(self.words[frames[:, 0] + self.first_token]))

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        hidden = advance(self.batch, rows, lambda begun: self.embed_frames(last_frames(begun)))
        randoms = [row.random for row in rows]
        firsts = rules.usual.uniforms(randoms), rules.bolder.uniforms(randoms)
        uniforms = np.concatenate([*firsts, rules.usual.uniforms(randoms, self.books - 1)], 1)
        recent = marked([self._recent(row) for row in rows], self.size + 1)
        barred = marked([[] if row.may_end else [self.size] for row in rows], self.size + 1)
        drawn = self.batch.draw(self._draw, rules, hidden, uniforms, recent, barred)
        for row, marks, (usual, bolder, *rest) in zip(rows, recent, drawn, strict=True):
            first = bolder if marks[usual] else usual
            if first == self.size:
                row.ended = True
            else:
                row.add(np.array([first, *rest]))

    def _recent(self, row: Row) -> list[int]:
        """The latest first codes. The makers never count the first frame."""
        return [frame[0] for frame in row.frames[max(1, len(row.frames) - self.lately) :]]

    def _draw(self, rules: Rules, hidden: Array, uniforms: Array, recent: Array, barred: Array) -> Array:
        """For each row, the usual first code and the bolder one, and then the rest."""
        xp = self.xp
        sample = self.batch.sample
        logits = self.head(hidden)
        usual = sample(rules.usual, logits, uniforms[:, :1], barred=barred)
        bolder = sample(rules.bolder, logits, uniforms[:, 1:2], barred=barred)
        drawn = [usual, bolder]
        first = xp.where(xp.gather(recent, usual.clip(0, None)), bolder, usual)
        if self.batch.can_stop(first == self.size):
            return xp.concat(drawn, 1)
        step = self.fast.lockstep(len(hidden), self.books)
        code = xp.lookup(self.fast_codes, first[:, 0].clip(0, self.size - 1))
        x = xp.stack([hidden, code], 1).reshape(2 * len(hidden), -1)  # these share one read of the weights
        for book in range(1, self.books):
            drawn.append(sample(rules.usual, self.fast_head(step(x)), uniforms[:, book + 1 : book + 2]))
            x = xp.lookup(self.fast_codes, drawn[-1][:, 0])
        return xp.concat(drawn, 1)
