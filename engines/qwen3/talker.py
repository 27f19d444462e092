"""The main language model: it reads the prompt and each frame, and draws the next frame's first code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation import stepped
from engines.nn.generation.sampling import Sampler, marked
from engines.nn.layers.architectures import QWEN3, shape_of
from engines.nn.layers.linear import linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.weights.checkpoint import Weights
from engines.qwen3.predictor import NativePredictor, Predictor

CONTROL_CODES = 1024  # the top of the talker's vocabulary, which is never sound
EARLIEST_END = 2  # frames


@dataclass(eq=False)
class Row(stepped.Row):
    text: Array  # [n, dim]: one row goes in with each frame, and the last repeats
    first_codes: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Rules:
    first: Sampler
    rest: Sampler


class Talker:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape = shape_of(config)
        size = config["vocab_size"]
        self.xp = weights.backend
        self.end_code = config["codec_eos_token_id"]
        if self.end_code not in range(size):
            raise ValueError(f"the end code {self.end_code} is outside the vocabulary")
        self.transformer = transformer(weights / "model", shape, QWEN3)
        self.batch = stepped.batch_for(weights, self.transformer)
        self.table = weights.mapped("model.codec_embedding.weight", size, shape.dim)
        self.inner_table = self.xp.array(self.table)  # on the device
        self.head = linear(weights / "codec_head", shape.dim, size, bias=False)
        inner = config["code_predictor_config"]
        kind = NativePredictor if weights.is_native else Predictor
        tables = inner["num_code_groups"] - 1, inner["vocab_size"], shape.dim
        self.predictor = kind(weights / "code_predictor", shape_of(inner), QWEN3, tables)

    def embed(self, codes: Sequence[int]) -> Array:
        return self.xp.floats(self.table[list(codes)])

    def embed_frames(self, frames: np.ndarray) -> Array:
        """[frames, 16] to the sum of each frame's embeddings."""
        tables = [self.table, *self.predictor.tables]
        parts = [widen(table[codes]) for table, codes in zip(tables, frames.T, strict=True)]
        return self.xp.array(sum(parts[1:], parts[0]))

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        """Give each row its next frame, or end it."""
        hidden = stepped.advance(self.batch, rows, self._embed_last)
        randoms = [row.random for row in rows]
        uniforms = rules.first.uniforms(randoms), rules.rest.uniforms(randoms, len(self.predictor.heads))
        seen = marked([row.first_codes for row in rows], len(self.table))
        barred = np.zeros_like(seen)
        barred[:, -CONTROL_CODES:] = True
        barred[:, self.end_code] = [not row.may_end or len(row.frames) < EARLIEST_END for row in rows]
        frames = self.batch.draw(self._draw, rules, hidden, *uniforms, seen, barred)
        for row, frame in zip(rows, frames, strict=True):
            if frame[0] == self.end_code:
                row.ended = True
            elif len(row.frames) == row.limit:
                row.ended = False
            else:
                row.first_codes.append(int(frame[0]))
                row.frames.append(frame)
                if len(row.frames) == row.limit and not row.may_end:
                    row.ended = True

    def _draw(
        self, rules: Rules, hidden: Array, first_uniform: Array, uniforms: Array, seen: Array, barred: Array
    ) -> Array:
        xp = self.xp
        first = self.batch.sample(rules.first, self.head(hidden), first_uniform, seen, barred)
        if self.batch.can_stop(first == self.end_code):
            return first
        opening = xp.stack([hidden, xp.lookup(self.inner_table, first[:, 0])], 1)
        return xp.concat([first, self.predictor(self.batch, rules.rest, opening, uniforms)], 1)

    def _embed_last(self, rows: Sequence[Row]) -> Array:
        """Each row's last frame, with its next row of text."""
        text = self.xp.stack([row.text[min(len(row.first_codes), len(row.text)) - 1] for row in rows])
        return self.embed_frames(stepped.last_frames(rows)) + text
