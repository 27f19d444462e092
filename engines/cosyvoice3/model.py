"""The language model: a Qwen2 that reads text, and draws 25 tokens of speech a second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engines.cosyvoice3.tokenizer import ADDED
from engines.nn.backends.arrays import Array
from engines.nn.generation import stepped
from engines.nn.generation.sampling import Sampler, marked
from engines.nn.layers.architectures import LLAMA, shape_of
from engines.nn.layers.linear import linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.weights.checkpoint import Weights

SOUNDS = 6561  # any token from here up ends the speech
START, TASK = SOUNDS, SOUNDS + 2
TOKENS = SOUNDS + 200
RECENT = 10  # tokens, among which a repeat is drawn again


@dataclass(eq=False)
class Row(stepped.Row):
    shortest: int  # frames. Until then its makers bar START, though not the token that really ends it


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        dim = config["hidden_size"]
        if config["model_type"] != "qwen2" or config["vocab_size"] <= max(ADDED.values()):
            raise ValueError("it is not of CosyVoice3's Qwen2")
        shape = shape_of({"head_dim": dim // config["num_attention_heads"]} | config)
        self.xp = weights.backend
        self.transformer = transformer(weights / "llm.model.model", shape, LLAMA)
        self.batch = stepped.batch_for(weights, self.transformer)
        self.words = weights.mapped("llm.model.model.embed_tokens.weight", config["vocab_size"], dim)
        self.sounds = weights.mapped("speech_embedding.weight", TOKENS, dim)
        self.head = linear(weights / "llm_decoder", dim, TOKENS, bias=False)
        weights.skip("llm.model.lm_head.")

    def embed_text(self, tokens: Sequence[int]) -> Array:
        return self.xp.floats(self.words[list(tokens)])

    def embed_speech(self, tokens: Sequence[int] | np.ndarray) -> Array:
        return self.xp.floats(self.sounds[list(tokens)])

    def step(self, rows: Sequence[Row], sampler: Sampler) -> None:
        hidden = stepped.advance(
            self.batch, rows, lambda begun: self.embed_speech(stepped.last_frames(begun))
        )
        uniforms = sampler.uniforms([row.random for row in rows], 2)
        seen = marked([row.frames[-RECENT:] for row in rows], TOKENS)
        barred = np.zeros_like(seen)
        for row, own in zip(rows, barred, strict=True):
            own[SOUNDS:] = not row.may_end
            own[START] |= len(row.frames) < row.shortest
        drawn = self.batch.draw(self._draw, sampler, hidden, uniforms, seen, barred)
        for row, token in zip(rows, drawn[:, 0].tolist(), strict=True):
            if token >= SOUNDS:
                row.ended = True
            else:
                row.add(token)

    def _draw(self, sampler: Sampler, hidden: Array, uniforms: Array, seen: Array, barred: Array) -> Array:
        return self.batch.sample(sampler, self.head(hidden), uniforms, seen, barred)
