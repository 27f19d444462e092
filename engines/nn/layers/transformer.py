"""The one transformer: pre-norm, rotary positions, grouped KV heads, an optional window, and LFM's convolutions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from engines.nn.backends.arrays import Array, columns, split
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.norms import Norm
from engines.nn.layers.shape import Architecture, Shape
from engines.nn.layers.short_conv import Ring
from engines.nn.layers.transformer_layer import Layer
from engines.nn.weights.checkpoint import Weights


class Span(NamedTuple):
    """Where a pass lies in each of its sequences."""

    slots: tuple[Any, Any]  # indexes [sequences, capacity]: where its keys and values go
    seen: slice  # the slots that it attends to
    rotation: tuple[Array, Array] | None  # from `Transformer.rotation`
    mask: Array | None = None  # of the slots that are seen
    cross_mask: Array | None = None
    local: Span | None = None  # the same for the local layers
    ring: Ring | None = None


class Transformer:
    def __init__(self, weights: Weights, shape: Shape, architecture: Architecture) -> None:
        self.shape = shape
        self.architecture = architecture
        self.xp = weights.backend
        self.layers = [
            Layer(weights / architecture.stack / i, shape, architecture, shape.kind(i))
            for i in range(shape.layers)
        ]
        self.norm = None
        if architecture.final_norm:
            self.norm = Norm(weights / architecture.final_norm, shape.dim, shape.eps, rms=architecture.rms)
        steps = self.xp.arange(0, shape.head_dim, 2) / shape.head_dim
        self.frequencies = 1 / shape.theta**steps
        if shape.rope_scaling:
            factor, context, slow, fast = shape.rope_scaling
            kept = ((self.frequencies * context / math.tau - slow) / (fast - slow)).clip(0, 1)
            self.frequencies = self.frequencies * (kept + (1 - kept) / factor)
        self.frequencies[int(shape.partial_rotary * shape.head_dim) // 2 :] = 0
        self.local_frequencies = 1 / shape.local_theta**steps if "local" in shape.kinds else None

    def cache(self, room: int = 0, cross_kv: Array | None = None) -> KVCache:
        s = self.shape
        assert (cross_kv is not None) == bool(self.architecture.cross)
        kv = self.xp.empty(s.kv_layers, 2, s.kv_heads, room, s.head_dim)
        rings = self.xp.zeros(s.conv_layers, s.taps, s.dim) if s.conv_layers else None
        return KVCache(self.xp, kv, cross_kv=cross_kv, rings=rings)

    def cross_kv(self, encoded: Array) -> Array:
        """Each layer's keys and values of an encoder's output: [layers, 2, key heads, positions, head_dim]."""
        parts = [project(encoded) for layer in self.layers if layer.cross for project in layer.cross.kv]
        cross_kv = self.xp.stack(parts).reshape(self.shape.layers, 2, len(encoded), -1, self.shape.head_dim)
        return self.xp.copy(cross_kv.swapaxes(2, 3))

    def step(self, x: Array, caches: Sequence[KVCache]) -> Array:
        """Advance several sequences by as many positions each, and return each one's last output.

        x is [sequences * positions, dim], one sequence after another.
        """
        positions = len(x) // len(caches)
        last = self._forward(x, caches)[positions - 1 :: positions]
        return self.norm(last) if self.norm else last

    def prefill(self, x: Array, cache: KVCache) -> Array:
        """Advance one sequence by several positions: x is [positions, dim]."""
        y = self._forward(x, [cache])
        return self.norm(y) if self.norm else y

    def whole(self, x: Array, sequences: int) -> Array:
        """Every output of so many whole sequences of one length, with nothing kept. All its layers are attention."""
        s = self.shape
        count = len(x) // sequences
        kv = self.xp.empty(s.layers, 2, sequences, s.kv_heads, count, s.head_dim)
        y = self.run_layers(x, kv, self._span(0, count, self.rotation(self.xp.arange(0, count)), s.window))
        return self.norm(y) if self.norm else y

    def lockstep(self, sequences: int, room: int) -> Callable[[Array], Array]:
        """A `step` for so many new sequences, which always advance together, by `room` positions in all."""
        s = self.shape
        kv = self.xp.empty(s.layers, 2, sequences, s.kv_heads, room, s.head_dim)
        table = self.rotation(self.xp.arange(0, room))
        end = 0

        def step(x: Array) -> Array:
            nonlocal end
            count = len(x) // sequences
            begin, end = end, end + count
            rotation = table and (table[0][begin:end], table[1][begin:end])
            last = self.run_layers(x, kv, self._span(begin, count, rotation, s.window))[count - 1 :: count]
            return self.norm(last) if self.norm else last

        return step

    def _forward(self, x: Array, caches: Sequence[KVCache]) -> Array:
        """For prompts and codecs. A frame's rows go side by side, in `generation/batch.py`."""
        outputs = []
        count = len(x) // len(caches)
        for rows, cache in zip(split(x, count), caches, strict=True):
            cache.reserve(count, self.shape.window)
            cross_kv = None if cache.cross_kv is None else cache.cross_kv[:, :, None]
            rings = None if cache.rings is None else cache.rings[:, None]
            outputs.append(
                self.run_layers(rows, cache.kv[:, :, None], self._next(cache, count), cross_kv, rings)
            )
            cache.length += count
        return self.xp.concat(outputs)

    def run_layers(
        self, x: Array, kv: Array, span: Span, cross_kv: Array | None = None, rings: Array | None = None
    ) -> Array:
        """x is [sequences * positions, dim], and kv is [kv_layers, 2, sequences, kv_heads, capacity, head_dim].

        `rings` is [conv_layers, sequences, slots, dim].
        """
        by_head = kv.shape[2], len(x) // kv.shape[2], -1, self.shape.head_dim
        caches = zip(kv[:, 0], kv[:, 1], strict=True)
        states = iter(() if rings is None else rings)
        for i, layer in enumerate(self.layers):
            projected = layer.qkv(layer.norms[0](x))
            if layer.conv:
                assert span.ring
                mixed = layer.conv(projected, next(states), span.ring)
            else:
                own = span.local if layer.kind == "local" else span
                assert own
                mixed = self._self_attend(layer, projected, *next(caches), own)
            x = layer.added(x, 0, layer.out(mixed))
            if layer.cross and cross_kv is not None:
                queries = layer.cross.query(layer.cross.norm(x)).reshape(by_head)
                x = x + layer.cross.out(
                    self._attend(queries, cross_kv[i, 0], cross_kv[i, 1], span.cross_mask)
                )
            x = layer.added(x, 1, layer.down(self._activate(layer.up(layer.norms[1](x)))))
        return x

    def _self_attend(self, layer: Layer, projected: Array, keys: Array, values: Array, span: Span) -> Array:
        """`keys` and `values` are the layer's cache: [sequences, kv_heads, capacity, head_dim]."""
        s = self.shape
        width = (s.heads + 2 * s.kv_heads) * s.head_dim
        qkv = projected[:, :width].reshape(len(keys), len(projected) // len(keys), -1, s.head_dim)
        qk = qkv[:, :, : -s.kv_heads]
        if layer.qk_norms:
            q_norm, k_norm = layer.qk_norms
            qk = self.xp.concat([q_norm(qk[:, :, : s.heads]), k_norm(qk[:, :, s.heads :])], 2)
        if span.rotation:
            qk = self._rotate(qk, *span.rotation)
        keys.swapaxes(1, 2)[span.slots] = qk[:, :, s.heads :]
        values.swapaxes(1, 2)[span.slots] = qkv[:, :, -s.kv_heads :]
        mixed = self._attend(qk[:, :, : s.heads], keys[:, :, span.seen], values[:, :, span.seen], span.mask)
        if not self.architecture.gate:
            return mixed
        gates = projected[:, width : width + s.heads, None]
        divisors = 1 + self.xp.exp(-gates.clip(-80, None))  # a sigmoid's
        return (mixed.reshape(len(mixed), s.heads, -1) / divisors).reshape(mixed.shape)

    def _attend(self, queries: Array, keys: Array, values: Array, mask: Array | None) -> Array:
        """From queries of [sequences, positions, heads, head_dim] to a row for each position."""
        mixed = self.xp.attention(queries.swapaxes(1, 2), keys, values, mask)
        return mixed.swapaxes(1, 2).reshape(-1, self.shape.heads * self.shape.head_dim)

    def _next(self, cache: KVCache, count: int) -> Span:
        s = self.shape
        first = cache.start + cache.length
        positions = self.xp.arange(first, first + count)
        span = self._span(cache.length, count, self.rotation(positions), s.window)
        if "local" in s.kinds:
            rotation = self.rotation(positions, is_local=True)
            span = span._replace(local=self._span(cache.length, count, rotation, s.local_window))
        return span._replace(ring=Ring.of(first, count, s.taps)) if s.conv_layers else span

    def _span(self, begin: int, count: int, rotation: tuple[Array, Array] | None, window: int | None) -> Span:
        """For sequences that all have `begin` positions so far."""
        first = max(0, begin + 1 - window) if window else 0
        mask = self._mask(begin - first, count, window) if count > 1 and self.architecture.is_causal else None
        return Span(np.s_[:, begin : begin + count], slice(first, begin + count), rotation, mask)

    def rotation(self, positions: Array, *, is_local: bool = False) -> tuple[Array, Array] | None:
        """The cosines and sines for [positions], or for [sequences, positions]."""
        if not self.architecture.rope:
            return None
        xp = self.xp
        angles = positions[..., None, None] * (self.local_frequencies if is_local else self.frequencies)
        axis = -1 if self.architecture.adjacent_pairs else -2
        cos, sin = xp.cos(angles), xp.sin(angles)
        if self.architecture.rope == "bfloat16":
            cos, sin = xp.round_to_bf16(cos), xp.round_to_bf16(sin)
        return xp.stack([cos], axis), xp.stack([-sin, sin], axis)

    def _rotate(self, x: Array, cos: Array, sin: Array) -> Array:
        axis = -1 if self.architecture.adjacent_pairs else -2
        pairs = x.reshape(*x.shape[:-1], *sin.shape[-2:])
        return self.xp.addcmul(pairs * cos, self.xp.flip(pairs, axis), sin).reshape(x.shape)

    def _mask(self, past: int, count: int, window: int | None) -> Array:
        queries = self.xp.arange(past, past + count)[:, None]
        keys = self.xp.arange(0, past + count)
        mask = keys <= queries
        return mask & (keys > queries - window) if window else mask

    def _activate(self, x: Array) -> Array:
        if self.architecture.activation == "swiglu":
            gate, up = columns(x, 2)
            return self.xp.silu(gate) * up
        return self.xp.gelu(x, tanh=self.architecture.activation == "gelu_tanh")
