"""T3, the language model of speech tokens. Nano's and Turbo's is a GPT-2, and Multilingual's a guided Llama."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engines.nn.backends.arrays import Array, columns, split
from engines.nn.generation.batch import Batch
from engines.nn.generation.frames import Frames
from engines.nn.generation.sampling import Sampler, marked
from engines.nn.generation.stepped import batch_for
from engines.nn.layers.architectures import GPT2, LLAMA
from engines.nn.layers.attention import Kernel, attention, by_head
from engines.nn.layers.conv import Taps, fused, of_taps, pointwise
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.norms import Norm
from engines.nn.layers.shape import RopeScaling, Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

START, STOP = 6561, 6562  # the tokens below them are sound
HEAD_DIM = 64
EPS = 1e-5


@dataclass(eq=False)
class Row(Frames):
    caches: list[KVCache]  # the guided one, and then any unguided one
    hidden: Array  # [caches, dim]
    random: np.random.Generator
    limit: int  # tokens
    may_end: bool
    drawn: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Rules:
    sampler: Sampler
    guidance: float


class T3(ABC):
    transformer: Transformer
    batch: Batch
    prompt_seconds: int  # seconds of a clip that it is given

    def __init__(self, weights: Weights) -> None:
        self.xp = weights.backend
        self.words = weights.mapped("text_emb.weight", *weights.shape("text_emb.weight"))
        self.dim = dim = self.words.shape[1]
        size = max(weights.shape("speech_emb.weight")[0], STOP + 1)
        self.sounds = weights.mapped("speech_emb.weight", size, dim)
        self.speaker = pointwise(weights / "cond_enc.spkr_enc", 256, dim)
        # Small errors in the head are heard, so it is not int8. Its rows past the end token were never trained.
        head = weights.mapped("speech_head.weight", size, dim)[: STOP + 1]
        bias = weights.take("speech_head.bias", size)[: STOP + 1] if "speech_head.bias" in weights else None
        self.head = of_taps(weights / "speech_head", Taps((1, dim, 1, len(head)), lambda: head.T), bias)
        weights.skip("text_head.", "tfmr.wte.", "tfmr.embed_tokens.")

    @abstractmethod
    def prefill_voice(self, speaker: np.ndarray, tokens: np.ndarray) -> KVCache:
        """The part of the prompt that is the voice's."""

    @abstractmethod
    def prompts(self, text: Sequence[int], place: int, exaggeration: float, is_guided: bool) -> list[Array]:
        """The rest, which starts at `place`: the guided prompt, and any unguided one."""

    @abstractmethod
    def embed(self, row: Row) -> Array:
        """[dim], for the token that the row drew last."""

    @abstractmethod
    def seen(self, row: Row) -> list[int]:
        """The tokens that are penalised."""

    def logits(self, hidden: Array) -> Array:
        """Of one sequence's one or two rows, so that they do not depend on other sequences."""
        return self.head(hidden, {})

    def step(self, rows: Sequence[Row], rules: Rules) -> None:
        """The guided and unguided rows of every sequence share one read of the weights."""
        begun = [row for row in rows if row.drawn]
        if begun:
            x = self.xp.stack([self.embed(row) for row in begun for _ in row.caches])
            hidden = self.batch.advance(x, [cache for row in begun for cache in row.caches])
            for row, own in zip(begun, split(hidden, len(begun[0].caches)), strict=True):
                row.hidden = own
        hidden = self.xp.stack([row.hidden for row in rows])
        uniforms = rules.sampler.uniforms([row.random for row in rows])
        seen = marked([self.seen(row) for row in rows], STOP + 1)
        barred = marked([[] if row.may_end else [START, STOP] for row in rows], STOP + 1)
        tokens = self.batch.draw(self._draw, rules, hidden, uniforms, seen, barred)
        for row, (token,) in zip(rows, tokens.tolist(), strict=True):
            row.drawn.append(token)
            if token < START:
                row.frames.append(token)
            if token == STOP:
                row.ended = True
            elif len(row.drawn) == row.limit:
                row.ended = not row.may_end

    def _draw(self, rules: Rules, hidden: Array, uniforms: Array, seen: Array, barred: Array) -> Array:
        both = self.xp.stack([self.logits(own) for own in hidden])
        logits = both[:, 0] + rules.guidance * (both[:, 0] - both[:, -1])
        return self.batch.sample(rules.sampler, logits, uniforms, seen, barred)


class EnglishT3(T3):
    prompt_seconds = 15

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        at = weights / "tfmr"
        dim = self.dim
        shape = Shape((at / "h").count(), dim, 4 * dim, dim // HEAD_DIM, dim // HEAD_DIM, HEAD_DIM, eps=EPS)
        self.transformer = transformer(at, shape, GPT2)
        self.batch = batch_for(weights, self.transformer)
        self.places = at.mapped("wpe.weight", at.shape("wpe.weight")[0], dim)

    def _placed(self, x: Array, place: int) -> Array:
        return x + self.xp.floats(self.places[place : place + len(x)])

    def prefill_voice(self, speaker: np.ndarray, tokens: np.ndarray) -> KVCache:
        xp = self.xp
        cache = self.transformer.cache()
        x = xp.concat([self.speaker(xp.floats(speaker[None]), {}), xp.floats(self.sounds[tokens])])
        self.transformer.step(self._placed(x, 0), [cache])
        return cache

    def prompts(self, text: Sequence[int], place: int, exaggeration: float, is_guided: bool) -> list[Array]:
        rows = self.xp.floats(self.words[list(text)]), self.xp.floats(self.sounds[[START]])
        return [self._placed(self.xp.concat(rows), place)]

    def embed(self, row: Row) -> Array:
        return self._placed(self.xp.floats(self.sounds[row.drawn[-1:]]), row.caches[0].length)[0]

    def seen(self, row: Row) -> list[int]:
        return row.drawn or [START]


class Perceiver:
    """Any number of rows to 32: learnt queries attend to them, and then to each other, with the same weights."""

    def __init__(self, weights: Weights, dim: int) -> None:
        at = weights / "attn"
        self.xp = weights.backend
        self.queries = weights.take("pre_attention_query", 1, 32, dim)[0]
        self.norm = Norm(at / "norm", dim, EPS)
        self.query = pointwise(at / "to_q", dim, dim)
        self.key_and_value = fused([at / "to_k", at / "to_v"], dim, dim)
        self.kernel: Kernel = "int16" if weights.is_all_native else None
        self.out = pointwise(at / "proj_out", dim, dim)

    def _attended(self, x: Array, to: Array) -> Array:
        parts = self.query(self.norm(x), {}), *columns(self.key_and_value(self.norm(to), {}), 2)
        mixed = attention(self.xp, *(by_head(part, x.shape[1] // 4) for part in parts), kernel=self.kernel)
        return x + self.out(mixed, {})

    def __call__(self, x: Array) -> Array:
        x = self._attended(self.queries, x)
        return self._attended(x, x)


class MultilingualT3(T3):
    prompt_seconds = 6

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        at = weights / "tfmr"
        dim = self.dim
        heads = dim // HEAD_DIM
        rope_scaling = RopeScaling(factor=8, context=8192, slow=1, fast=4)
        shape = Shape(
            (at / "layers").count(), dim, 4 * dim, heads, heads, HEAD_DIM, None, 500_000, EPS, rope_scaling
        )
        self.transformer = transformer(at, shape, LLAMA)
        self.batch = batch_for(weights, self.transformer, caches_a_row=2)
        self.word_places = weights.mapped("text_pos_emb.emb.weight", 2050, dim)
        self.sound_places = weights.mapped("speech_pos_emb.emb.weight", 4100, dim)
        self.perceiver = Perceiver(weights / "cond_enc.perceiver", dim)
        self.intensity = weights.take("cond_enc.emotion_adv_fc.weight", dim, 1).T

    def _sounds(self, tokens: Sequence[int] | np.ndarray, place: int) -> Array:
        return self.xp.floats(self.sounds[tokens]) + self.xp.floats(self.sound_places[place:][: len(tokens)])

    def prefill_voice(self, speaker: np.ndarray, tokens: np.ndarray) -> KVCache:
        cache = self.transformer.cache()
        rows = [self.speaker(self.xp.floats(speaker[None]), {}), self.perceiver(self._sounds(tokens, 0))]
        self.transformer.step(self.xp.concat(rows), [cache])
        return cache

    def prompts(self, text: Sequence[int], place: int, exaggeration: float, is_guided: bool) -> list[Array]:
        """The unguided one keeps the text's places. The start comes twice, as in the makers' code."""
        xp = self.xp
        places = xp.floats(self.word_places[: len(text)])
        texts = [xp.floats(self.words[list(text)]) + places, places][: 2 if is_guided else 1]
        start = self._sounds([START], 0)
        return [xp.concat([exaggeration * self.intensity, each, start, start]) for each in texts]

    def embed(self, row: Row) -> Array:
        return self._sounds(row.drawn[-1:], len(row.drawn))[0]

    def seen(self, row: Row) -> list[int]:
        return [START, *row.drawn]
