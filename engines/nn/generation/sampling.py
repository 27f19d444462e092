"""Draw a token from logits."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engines.contract import Sampling
from engines.errors import ModelError

Logits = NDArray[np.float32]


def finite(logits: Logits, path: object) -> Logits:
    if not np.isfinite(logits).all():
        raise damaged(path)
    return logits


def damaged(path: object) -> ModelError:
    return ModelError(f"{path} gave NaN, so it may be damaged.")


def _likeliest(logits: Logits, count: int) -> NDArray[np.intp]:
    """So many tokens, or all of them for 0, from the likeliest down."""
    count = min(count or len(logits), len(logits))
    tokens = np.argpartition(logits, -count)[-count:]
    return tokens[np.lexsort((tokens, -logits[tokens]))]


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

    def penalise(self, logits: Logits, seen: list[int] | np.ndarray) -> None:
        """Make each token that was already drawn less likely, in place, once however often it came."""
        values = logits[seen]
        logits[seen] = np.where(values < 0, values * self.penalty, values / self.penalty)

    def distribution(self, logits: Logits) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The tokens left after temperature, top-k, min-p and top-p, in that order, and their probabilities."""
        tokens = _likeliest(logits, self.top_k)
        weights = np.exp((logits[tokens].astype(np.float64) - logits[tokens[0]]) / self.temperature)
        if self.min_p:
            tokens = tokens[weights >= self.min_p]
            weights = weights[: len(tokens)]
        if self.top_p < 1:
            keep = np.searchsorted(weights.cumsum(), self.top_p * weights.sum()) + 1
            tokens = tokens[:keep]
            weights = weights[:keep]
        return tokens, weights / weights.sum()

    def __call__(self, logits: Logits, random: np.random.Generator) -> int:
        if not self.temperature:
            return int(logits.argmax())
        tokens, probabilities = self.distribution(logits)
        cumulative = probabilities.cumsum()
        drawn = int(cumulative.searchsorted(random.random() * cumulative[-1]))
        return int(tokens[min(drawn, len(tokens) - 1)])


class CutFirstSampler(Sampler):
    """Top-k and top-p are judged before temperature, among all tokens. The one that crosses top-p is left out."""

    def distribution(self, logits: Logits) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        tokens = _likeliest(logits, self.top_k)
        weights = np.exp(logits.astype(np.float64) - logits[tokens[0]])
        if self.top_p < 1:
            keep = np.searchsorted(weights[tokens].cumsum(), self.top_p * weights.sum(), "right")
            tokens = tokens[: max(int(keep), 1)]
        weights = weights[tokens] ** (1 / self.temperature)
        return tokens, weights / weights.sum()
