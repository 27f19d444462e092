"""From a description to the text encoder's states."""

import html
from collections.abc import Callable
from pathlib import Path

import ftfy
import numpy as np

from engines.effects import Effect
from engines.errors import ModelError, RequestError
from engines.nn.backends.arrays import Array
from engines.nn.layers.architectures import QWEN3
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.shape import Shape
from engines.nn.tokenizers.bpe import Bpe
from engines.nn.tokenizers.qwen2 import tokenizer_of
from engines.nn.weights.checkpoint import Weights
from engines.soundeffect.sizes import TEXT_ROWS


def cleaned(text: str) -> str:
    """As in training. Among other things, ftfy straightens quotes and narrows Chinese punctuation."""
    return " ".join(html.unescape(html.unescape(ftfy.fix_text(text))).split())


class Prompter:
    def __init__(self, tokenizer: Path) -> None:
        self.tokenize: Callable[[str], list[int]] = tokenizer_of(Bpe(tokenizer))

    def __call__(self, effect: Effect) -> list[list[int]]:
        """The description's tokens, and then the negative one's if there is guidance."""
        timed = f"{effect.description.strip()} duration: {effect.seconds:.1f}s"
        prompts = [self._tokens(timed, "The description")]
        if effect.guidance != 1:
            prompts.append(self._tokens(effect.negative, "The negative description"))
        return prompts

    def _tokens(self, text: str, what: str) -> list[int]:
        tokens = self.tokenize(cleaned(text))
        if len(tokens) > TEXT_ROWS:
            raise RequestError(
                f"{what} comes to {len(tokens)} tokens, and this model reads {TEXT_ROWS}. Shorten it."
            )
        return tokens


class TextEncoder:
    def __init__(self, weights: Weights, shape: Shape) -> None:
        weights.skip("lm_head.")
        at = weights / "model"
        self.xp = weights.backend
        self.path = weights.path
        self.table = at.mapped("embed_tokens.weight", at.shape("embed_tokens.weight")[0], shape.dim)
        self.transformer = transformer(at, shape, QWEN3)

    def __call__(self, tokens: list[int]) -> Array:
        """[tokens, dim]"""
        if not tokens:
            return self.xp.zeros(0, self.table.shape[1])
        if max(tokens) >= len(self.table):
            raise ModelError(f"{self.path} has no token {max(tokens)}, so the tokenizer is another model's.")
        return self.transformer.whole(self.xp.floats(self.table[np.array(tokens)]), 1)
