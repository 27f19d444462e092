"""Two transformers. The slow one reads the sequence and draws each frame's first code, and the fast one the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation.sampling import Logits, Sampler, finite
from engines.nn.generation.stepped import Row, advance, last_frames
from engines.nn.layers.architectures import ARK
from engines.nn.layers.linear import linear, of_matrix
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.transformer import Shape, Transformer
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
        self.path = weights.path
        self.books = config["num_codebooks"]
        self.size = config["codebook_size"]  # and the place of the end among the first code's logits
        self.first_token = config["semantic_begin_id"]
        self.lately = config["ras_window_size"]
        self.slow = _transformer(weights, config, "")
        self.fast = _transformer(weights, config, "fast_")
        self.words = weights.mapped("embeddings.weight", config["vocab_size"], dim)
        self.codes = weights.mapped("codebook_embeddings.weight", self.books * self.size, dim)
        self.fast_codes = weights.mapped("fast_embeddings.weight", self.size, dim)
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
        hidden = advance(self.slow, rows, lambda begun: self.embed_frames(last_frames(begun)))
        scores = finite(self.xp.numpy(self.head(hidden)), self.path)
        firsts = {}
        for row, logits in zip(rows, scores, strict=True):
            code = self._first_code(row, logits if row.may_end else logits[: self.size], rules)
            if code == self.size:
                row.ended = True
            else:
                firsts[row] = code
        if firsts:
            self._complete(firsts, rules.usual)

    def _first_code(self, row: Row, logits: Logits, rules: Rules) -> int:
        code = rules.usual(logits, row.random)
        bolder = rules.bolder(logits, row.random)
        recent = row.frames[max(1, len(row.frames) - self.lately) :]  # the makers never count the first frame
        return bolder if any(frame[0] == code for frame in recent) else code

    def _complete(self, firsts: dict[Row, int], sampler: Sampler) -> None:
        """The slow model's output and the first code share one read of the fast model's weights."""
        xp = self.xp
        rows = list(firsts)
        frames = np.empty((len(rows), self.books), np.int64)
        frames[:, 0] = list(firsts.values())
        caches = [self.fast.cache(self.books) for _ in rows]
        pairs = [xp.stack([row.hidden for row in rows]), xp.floats(self.fast_codes[frames[:, 0]])]
        x = xp.stack(pairs, 1).reshape(2 * len(rows), -1)
        for book in range(1, self.books):
            logits = finite(xp.numpy(self.fast_head(self.fast.step(x, caches))), self.path)
            for at, row in enumerate(rows):
                frames[at, book] = sampler(logits[at], row.random)
            x = xp.floats(self.fast_codes[frames[:, book]])
        for row, frame in zip(rows, frames, strict=True):
            row.add(frame)
