"""Draw a token for each row of logits, on the device that made them. All the chance is in uniforms from the host."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engines.contract import Sampling
from engines.nn.backends.arrays import Array, Backend

NO_TOKEN = -1  # for logits that are not all numbers. As an index it is harmless
TINY = 1e-30  # the least temperature or top-p, so that neither is 0 in float32


def marked(tokens: Sequence[Sequence[int] | np.ndarray], size: int) -> np.ndarray:
    """[rows, size]: true at each row's tokens."""
    marks = np.zeros((len(tokens), size), bool)
    for row, own in zip(marks, tokens, strict=True):
        row[own] = True
    return marks


@dataclass(frozen=True)
class Sampler:
    temperature: float  # 0 is greedy
    top_k: int = 0  # 0 is no limit
    top_p: float = 1.0
    min_p: float = 0.0  # of the likeliest token's probability
    penalty: float = 1.0  # for repeats

    def __post_init__(self) -> None:
        """Our C kernels take these on trust."""
        if not (self.temperature >= 0 and 0 <= self.top_k < 2**31 and 0 < self.top_p <= 1):
            raise ValueError(f"{self} is out of range")

    @classmethod
    def of(cls, sampling: Sampling, temperature: float) -> Self:
        """For an engine whose `sampling_settings` have defaults. `temperature` is the model's own."""
        settings = sampling.settings
        sampler = cls(sampling.get("temperature", temperature), settings["top_k"], settings["top_p"])
        return replace(sampler, penalty=settings.get("repetition_penalty", 1.0))

    def uniforms(self, randoms: Sequence[np.random.Generator], count: int = 1) -> np.ndarray:
        """[rows, count], for so many draws. A greedy choice takes nothing from a generator."""
        if not self.temperature:
            return np.zeros((len(randoms), count))
        return np.array([random.random(count) for random in randoms])

    def __call__(
        self,
        xp: Backend,
        logits: Array,
        uniforms: Array,
        seen: Array | None = None,
        barred: Array | None = None,
    ) -> Array:
        """[rows, 1], from [rows, tokens] and [rows, 1]. Tokens that were `seen` are penalised."""
        are_numbers = xp.isfinite(logits).all(1)[:, None]
        if barred is not None:
            logits = xp.where(barred, -math.inf, logits)
        if self.temperature:
            tokens, weights = self.distribution(xp, logits, seen)
            totals = weights.cumsum(1)
            is_passed = (totals[:, :-1] < uniforms * totals[:, -1:]) & (weights[:, 1:] > 0)
            drawn = xp.gather(tokens, is_passed.sum(1)[:, None])
        else:
            drawn = self._penalised(xp, logits, seen).argmax(1)[:, None]
        return xp.where(are_numbers, drawn, NO_TOKEN)

    def distribution(self, xp: Backend, logits: Array, seen: Array | None = None) -> tuple[Array, Array]:
        """Tokens from the likeliest down, and their weights, which are 0 for those that are cut.

        The order is the penalty, temperature, top-k, min-p and top-p.
        """
        values, tokens = self._likeliest(xp, self._penalised(xp, logits, seen))
        weights = self._tempered(xp, values)
        if self.min_p:
            weights = weights * (weights >= self.min_p)
        if self.top_p < 1:
            totals = weights.cumsum(1)
            weights = weights * (totals - weights < max(self.top_p, TINY) * totals[:, -1:])
        return tokens, weights

    def _penalised(self, xp: Backend, logits: Array, seen: Array | None) -> Array:
        """Each token that was already drawn is made less likely, once however often it came."""
        if seen is None or self.penalty == 1:
            return logits
        return xp.where(seen, xp.where(logits < 0, logits * self.penalty, logits / self.penalty), logits)

    def _likeliest(self, xp: Backend, logits: Array) -> tuple[Array, Array]:
        return xp.top_k(logits, min(self.top_k or logits.shape[1], logits.shape[1]))

    def _tempered(self, xp: Backend, ranked: Array) -> Array:
        return xp.exp((xp.precise(ranked) - ranked[:, :1]) / max(self.temperature, TINY))


class CutFirstSampler(Sampler):
    """Top-k and top-p are judged before temperature, among all tokens. The one that crosses top-p is left out."""

    def distribution(self, xp: Backend, logits: Array, seen: Array | None = None) -> tuple[Array, Array]:
        logits = self._penalised(xp, logits, seen)
        values, tokens = self._likeliest(xp, logits)
        weights = self._tempered(xp, values)
        if self.top_p < 1:
            shares = xp.exp(xp.precise(logits) - values[:, :1])
            is_within = xp.gather(shares, tokens).cumsum(1) <= self.top_p * shares.sum(1)[:, None]
            weights = weights * (is_within | (tokens == tokens[:, :1]))
        return tokens, weights


class PenaltyLastSampler(Sampler):
    """The penalty comes after the cuts."""

    def distribution(self, xp: Backend, logits: Array, seen: Array | None = None) -> tuple[Array, Array]:
        tokens, weights = super().distribution(xp, logits)
        kept = xp.where(weights > 0, xp.gather(self._penalised(xp, logits, seen), tokens), -math.inf)
        values, order = xp.top_k(kept, kept.shape[1])
        return xp.gather(tokens, order), self._tempered(xp, values)


class RepetitionAwareSampler(Sampler):
    """VALL-E 2's. A token that was `seen` is barred, and another is drawn from all the rest, by a second uniform.

    Top-k and top-p are judged before temperature, among all tokens. The one that crosses top-p is kept.
    """

    def __call__(
        self,
        xp: Backend,
        logits: Array,
        uniforms: Array,
        seen: Array | None = None,
        barred: Array | None = None,
    ) -> Array:
        assert seen is not None and barred is not None
        first = super().__call__(xp, logits, uniforms[:, :1], barred=barred)
        is_first = xp.arange(0, logits.shape[1]) == first
        second = Sampler(self.temperature)(xp, logits, uniforms[:, 1:], barred=barred | is_first)
        return xp.where((seen & is_first).any(1)[:, None], second, first)

    def distribution(self, xp: Backend, logits: Array, seen: Array | None = None) -> tuple[Array, Array]:
        values, tokens = self._likeliest(xp, logits)
        shares = xp.exp(xp.precise(logits) - values[:, :1])
        own = xp.gather(shares, tokens)
        is_within = own.cumsum(1) - own < max(self.top_p, TINY) * shares.sum(1)[:, None]
        return tokens, self._tempered(xp, values) * is_within
