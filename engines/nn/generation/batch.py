"""A language model's rows, side by side. A frame is two steps: `advance` the transformer, then `draw` from it."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias

import numpy as np

from engines.errors import ModelError
from engines.nn.backends.arrays import Array
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.teacher import Teacher
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

# From the rules, the transformer's outputs and further arrays, each with a row for each row, to one such array.
# It may become a CUDA graph, so it keeps to the terms in `backends/cuda_graphs.py`.
Draw: TypeAlias = Callable[..., Array]


class Batch:
    """Of any size, for our kernels, which give a row the same result whatever its neighbours."""

    def __init__(self, weights: Weights, transformer: Transformer) -> None:
        self.xp = weights.backend
        self.path = weights.path
        self.transformer = transformer
        self.teacher: Teacher | None = None  # only while two devices are compared

    def advance(self, x: Array, caches: Sequence[KVCache]) -> Array:
        """Each sequence by one position."""
        return self.transformer.step(x, caches)

    def draw(self, function: Draw, rules: Hashable, hidden: Array, *inputs: np.ndarray) -> np.ndarray:
        """What the function gives, which is all that the host reads of a frame."""
        drawn = self.xp.numpy(self._draw(function, rules, hidden, inputs))
        if drawn.dtype.kind == "i" and drawn.min() < 0:
            raise ModelError(f"{self.path} gave NaN, so it may be damaged.")
        return self.teacher.frame(self.xp.numpy(hidden), drawn) if self.teacher else drawn

    def _draw(self, function: Draw, rules: Hashable, hidden: Array, inputs: Sequence[np.ndarray]) -> Array:
        with np.errstate(invalid="ignore"):  # `draw` reports it
            return function(rules, hidden, *map(self.xp.array, inputs))

    @property
    def is_forced(self) -> bool:
        return self.teacher is not None and self.teacher.forces

    def sample(
        self,
        sampler: Sampler,
        logits: Array,
        uniforms: Array,
        seen: Array | None = None,
        barred: Array | None = None,
    ) -> Array:
        """For a `Draw`, whose result must be all that it got here, in order."""
        tokens = sampler(self.xp, logits, uniforms, seen, barred)
        if self.teacher and self.is_forced:
            return self.xp.array(self.teacher.tokens(self.xp.numpy(logits), self.xp.numpy(tokens)))
        return tokens

    def can_stop(self, have_ended: Array) -> bool:
        """For a `Draw`: whether it may leave out the rest of a frame that no row wants."""
        return bool(have_ended.all())

    def capture(self) -> None:
        """Make now the graphs that longer sequences would need."""
