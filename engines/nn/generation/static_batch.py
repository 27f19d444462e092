"""A frame's two steps on torch, in fixed shapes, so that each can be a CUDA graph.

A library picks its kernels by shape, and they round differently. So a row's shapes never depend on the other rows: the
batch is always padded to its full width, and rows that need different sizes of cache are advanced apart.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from engines.nn.backends.cuda_graphs import Graph
from engines.nn.generation.batch import Batch, Draw
from engines.nn.generation.static_cache import StaticCache
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.short_conv import Ring
from engines.nn.layers.transformer import Span, Transformer
from engines.nn.weights.checkpoint import Weights

SMALLEST, SMALLEST_CROSS = 256, 64  # positions in a graph's cache. The larger sizes double
GRAIN = 16  # positions from one size to the next, without graphs
DRAWS_KEPT = 4  # graphs, as each set of rules has its own


class Size(NamedTuple):
    """How many positions a step attends to."""

    own: int
    cross: int


def _doubled(least: int, count: int) -> int:
    return max(least, 1 << (count - 1).bit_length()) if count else 0


def _step(transformer: Transformer, cache: StaticCache, size: Size, x: Tensor, places: Tensor) -> Tensor:
    """`places` has each row's slot to write, its position, and the last slot of its encoder's output."""

    def mask(count: int, last: Tensor, window: int | None = None) -> Tensor:
        slots = torch.arange(count, device=x.device)
        is_seen = slots <= last
        if window:
            is_seen = is_seen & (slots > last.clamp(max=count - 1) - window)
        return torch.where(is_seen, 0.0, -torch.inf)[:, None, None]

    shape = transformer.shape
    slot, position, last_cross = places.split(1, 1)
    rows = torch.arange(len(x), device=x.device)[:, None]
    span = Span(
        slots=(rows, slot),
        seen=slice(size.own),
        rotation=transformer.rotation(position.float()),
        mask=mask(size.own, slot),
        cross_mask=mask(size.cross, last_cross) if size.cross else None,
    )
    if "local" in shape.kinds:
        rotation = transformer.rotation(position.float(), is_local=True)
        local = span._replace(rotation=rotation, mask=mask(size.own, slot, shape.local_window))
        span = span._replace(local=local)
    if shape.conv_layers:
        past = (position + torch.arange(1, shape.taps, device=x.device)) % shape.taps
        latest = torch.where(slot == cache.capacity, shape.taps, position % shape.taps)
        span = span._replace(ring=Ring((rows, past), (rows, latest)))
    y = transformer.run_layers(x, cache.kv, span, cache.cross_kv[..., : size.cross, :], cache.rings)
    return transformer.norm(y) if transformer.norm else y


class StaticBatch(Batch):
    def __init__(self, weights: Weights, transformer: Transformer, context: int, caches_a_row: int) -> None:
        super().__init__(weights, transformer)
        assert not transformer.shape.window
        self.width = weights.width
        self.sequences = weights.width * caches_a_row
        self.captures = weights.captures
        self.context = context if self.captures else SMALLEST
        self.cache: StaticCache | None = None
        self.steps: dict[Size, Callable[..., Tensor]] = {}
        self.draws: dict[Hashable, Callable[..., Tensor]] = {}  # the least recently used first
        self.lock = Lock()  # on the cache

    def advance(self, x: Tensor, caches: Sequence[KVCache]) -> Tensor:
        parts = (slice(at, at + self.sequences) for at in range(0, len(caches), self.sequences))
        with self.lock:
            return torch.stack([y for part in parts for y in self._advance(x[part], caches[part])])

    def _advance(self, x: Tensor, caches: Sequence[KVCache]) -> list[Tensor]:
        sizes = [self._size(cache) for cache in caches]
        rows = self._with_room(Size(*map(max, zip(*sizes, strict=True))), caches[0]).rows_of(caches)
        sources = np.zeros(self.sequences, np.int64)
        sources[rows] = range(len(rows))
        x = x[self.xp.array(sources)]
        places = defaultdict[Size, np.ndarray](self._idle)
        for cache, row, size in zip(caches, rows, sizes, strict=True):
            last_cross = 0 if cache.cross_kv is None else cache.cross_kv.shape[3] - 1
            places[size][row] = cache.length, cache.start + cache.length, last_cross
        outputs = {size: self._run(size, x, each) for size, each in places.items()}
        for cache in caches:
            cache.length += 1
        return [outputs[size][row] for size, row in zip(sizes, rows, strict=True)]

    def _size(self, cache: KVCache) -> Size:
        own = cache.length + 1
        cross = 0 if cache.cross_kv is None else cache.cross_kv.shape[3]
        if self.captures:
            return Size(_doubled(SMALLEST, own), _doubled(SMALLEST_CROSS, cross))
        return Size(own + -own % GRAIN, cross + -cross % GRAIN)

    def _with_room(self, size: Size, like: KVCache) -> StaticCache:
        capacity = _doubled(self.context, size.own)
        cross_capacity = _doubled(SMALLEST_CROSS, size.cross)
        if self.cache:
            if size.own <= self.cache.capacity and size.cross <= self.cache.cross_capacity:
                return self.cache
            capacity = max(capacity, self.cache.capacity)
            cross_capacity = max(cross_capacity, self.cache.cross_capacity)
            self.cache.vacate()
            self.cache = None  # so that the old and the new are never in memory at once
            self.steps.clear()
        cross = 0 if like.cross_kv is None else like.cross_kv.shape[2], cross_capacity
        self.cache = StaticCache(self.xp, self.transformer.shape, self.sequences, capacity, cross)
        return self.cache

    def _idle(self) -> np.ndarray:
        """The places of rows that sit out a step. They see every slot, as a row that sees none gives NaN."""
        assert self.cache
        return np.array([(self.cache.capacity, 0, 0)] * self.sequences, np.int64)

    def _run(self, size: Size, x: Tensor, places: np.ndarray) -> Tensor:
        assert self.cache
        inputs = x, self.xp.array(places)
        if size not in self.steps:
            self.steps[size] = self._compiled(partial(_step, self.transformer, self.cache, size), inputs)
        return self.steps[size](*inputs)

    def _compiled(self, function: Callable[..., Tensor], inputs: Sequence[Tensor]) -> Callable[..., Tensor]:
        return Graph(function, inputs) if self.captures else function

    def capture(self) -> None:
        if not (self.captures and self.cache):
            return
        x = self.xp.zeros(self.sequences, self.transformer.shape.dim)
        with self.lock:
            for power in range(SMALLEST.bit_length() - 1, self.cache.capacity.bit_length()):
                self._run(Size(2**power, self.cache.cross_capacity), x, self._idle())

    def _draw(self, function: Draw, rules: Hashable, hidden: Tensor, inputs: Sequence[np.ndarray]) -> Tensor:
        count = len(hidden)
        if count % self.width:
            sources = np.arange(count + -count % self.width) % count
            hidden = hidden[self.xp.array(sources)]
            inputs = [each[sources] for each in inputs]
        parts = list(
            zip(*(each.split(self.width) for each in (hidden, *map(self.xp.array, inputs))), strict=True)
        )
        key = function, rules
        run = self.draws.pop(key, None) or self._compiled(partial(function, rules), parts[0])
        self.draws[key] = run
        if len(self.draws) > DRAWS_KEPT:
            del self.draws[next(iter(self.draws))]
        return torch.cat([run(*part) for part in parts])[:count]

    def can_stop(self, have_ended: Tensor) -> bool:
        """Never, as the host would have to read the device to know."""
        return False
