"""The main language model: it reads the prompt and each frame, and draws the next frame's first code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import widen
from engines.nn.generation import stepped
from engines.nn.generation.sampling import Sampler, finite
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
        self.path = weights.path
        self.xp = weights.backend
        self.end_code = config["codec_eos_token_id"]
        if self.end_code not in range(size):
            raise ValueError(f"the end code {self.end_code} is outside the vocabulary")
        self.transformer = transformer(weights / "model", shape, QWEN3)
        self.table = weights.mapped("model.codec_embedding.weight", size, shape.dim)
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
        xp = self.xp
        hidden = stepped.advance(self.transformer, rows, self._embed_last)
        logits = finite(xp.numpy(self.head(hidden)), self.path)
        for row, each in zip(rows, logits, strict=True):
            rules.first.penalise(each, row.first_codes)
            end = each[self.end_code] if row.may_end and len(row.first_codes) >= EARLIEST_END else -np.inf
            each[-CONTROL_CODES:] = -np.inf
            each[self.end_code] = end
            code = rules.first(each, row.random)
            if code == self.end_code:
                row.ended = True
            elif len(row.first_codes) == row.limit:
                row.ended = not row.may_end
            else:
                row.first_codes.append(code)
        live = [row for row in rows if row.ended is None]
        if live:
            first = [row.first_codes[-1] for row in live]
            hidden = xp.stack([row.hidden for row in live])
            opening = xp.stack([hidden, self.embed(first)], 1)
            rest = self.predictor(opening, [row.random for row in live], rules.rest)
            for row, frame in zip(live, np.column_stack([first, rest]), strict=True):
                row.frames.append(frame)

    def _embed_last(self, rows: Sequence[Row]) -> Array:
        """Each row's last frame, with its next row of text."""
        text = self.xp.stack([row.text[min(len(row.first_codes), len(row.text)) - 1] for row in rows])
        return self.embed_frames(stepped.last_frames(rows)) + text
