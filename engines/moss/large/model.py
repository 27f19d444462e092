"""A Qwen3 with a head for each codebook. Codebook k runs k steps behind the first.

A position is a text token and a code for each codebook. In speech the token says whether to go on or to drain:
once it has said drain, one more codebook closes at each step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engines.moss.large.prompt import Markers
from engines.moss.model import Rules
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import joined, widen
from engines.nn.generation import stepped
from engines.nn.layers.architectures import QWEN3, shape_of
from engines.nn.layers.linear import of_matrix
from engines.nn.layers.matmul import Dense
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.weights.checkpoint import Weights


@dataclass(eq=False)
class Row(stepped.Row):
    """Its first "frame" is several if the answer opens with a clip: the clip's last few, then the first to be heard."""

    answer: list[np.ndarray]  # the positions after audio_start
    given: int  # how many of them the prompt gave
    seen: np.ndarray  # [2, codes]: those of the first codebook so far, and those of all the others
    closed: int = 0  # codebooks

    @property
    def has_begun(self) -> bool:
        return len(self.answer) > self.given


def unheard(given: int, books: int) -> range:
    """The frames, after a clip of `given`, that the model completes and its makers cut: up to its own first."""
    return range(max(0, given - books + 1), given + 1 if given else 0)


def _shape(config: dict[str, Any]) -> Shape:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ValueError(f"RoPE cannot be {rope}")
    return shape_of(config | rope)


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        if config["model_type"] != "moss_tts_delay":
            raise ValueError(f"{config['model_type']} is not MOSS-TTS")
        sizes = config["language_config"]
        dim = sizes["hidden_size"]
        self.xp = xp = weights.backend
        self.markers = Markers.of(config)
        self.books = config["n_vq"]
        self.size = config["audio_vocab_size"]  # and the code that pads
        self.backbone = transformer(weights / "language_model", _shape(sizes), QWEN3)
        self.batch = stepped.batch_for(weights, self.backbone)
        self.words = weights.mapped("language_model.embed_tokens.weight", sizes["vocab_size"], dim)
        self.tables = [weights.mapped(f"emb_ext.{i}.weight", self.size + 1, dim) for i in range(self.books)]
        if max(self.markers) >= len(self.words):
            raise ValueError(f"there is no token {max(self.markers)}")
        text_head = weights.mapped("lm_heads.0.weight", len(self.words), dim)
        self.ending = Dense(xp, xp.floats(text_head[[self.markers.go_on, self.markers.drain]]))
        heads = [
            weights.mapped(f"lm_heads.{i + 1}.weight", self.size + 1, dim)[:-1] for i in range(self.books)
        ]
        shape = self.books * self.size, dim
        self.heads = of_matrix(weights / "lm_heads", shape, lambda: xp.floats(joined(heads)), None)

    def embed(self, positions: np.ndarray) -> Array:
        """[positions, 1 + books] to a row each."""
        rows = (widen(table[codes]) for table, codes in zip(self.tables, positions.T[1:], strict=True))
        return self.xp.array(sum(rows, widen(self.words[positions[:, 0]])))

    def seen(self, positions: np.ndarray) -> np.ndarray:
        """For the penalty, in which its makers let all codebooks but the first share one history."""
        seen = np.zeros((2, self.size + 1), bool)
        seen[0, positions[:, 1]] = True
        seen[1, positions[:, 2:]] = True
        return seen[:, :-1]

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        hidden = stepped.advance(self.batch, rows, self._embed_last)
        opened = [slice(1 + row.closed, 2 + len(row.answer)) for row in rows]  # the codes that each draws
        uniforms = np.zeros((len(rows), 1 + self.books))
        for row, own, codes in zip(rows, uniforms, opened, strict=True):
            if not row.closed:
                own[:1] = rules.ending.uniforms([row.random])[0]
            own[codes] = rules.codes.uniforms([row.random], len(own[codes]))[0]
        barred = np.array([(False, not row.may_end or (row.given > 0 and not row.has_begun)) for row in rows])
        seen = np.stack([row.seen.repeat([1, self.books - 1], 0) for row in rows])
        drawn = self.batch.draw(self._draw, rules, hidden, uniforms, barred, seen)
        for row, own, codes in zip(rows, drawn, opened, strict=True):
            row.closed += bool(row.closed or own[0])
            position = np.full(1 + self.books, self.size)
            position[0] = self.markers.drain if row.closed else self.markers.go_on
            position[codes] = own[codes]
            row.answer.append(position)
            row.seen |= self.seen(position[None])
            self._gather(row)

    def _embed_last(self, rows: Sequence[Row]) -> Array:
        return self.embed(np.stack([row.answer[-1] for row in rows]))

    def _draw(self, rules: Rules, hidden: Array, uniforms: Array, barred: Array, seen: Array) -> Array:
        """For each row, 1 if it drains, and then a code for each codebook."""
        drains = self.batch.sample(rules.ending, self.ending.singly(hidden), uniforms[:, :1], barred=barred)
        logits = self.heads(hidden).reshape(-1, self.size)
        codes = self.batch.sample(
            rules.codes, logits, uniforms[:, 1:].reshape(-1, 1), seen.reshape(logits.shape)
        )
        return self.xp.concat([drains, codes.reshape(-1, self.books)], 1)

    def _gather(self, row: Row) -> None:
        """Undo the delay, for the frame that this step has completed."""
        last = len(row.answer) - self.books
        cut = unheard(row.given, self.books)
        if last >= cut.stop:
            frames = range(last if row.frames else cut.start, last + 1)
            row.add(np.array([[row.answer[t + k][1 + k] for k in range(self.books)] for t in frames]))
        if row.closed == self.books:
            row.ended = True
