"""What a transformer keeps of a sequence from one pass to the next."""

from __future__ import annotations

from dataclasses import dataclass

from engines.nn.backends.arrays import Array, Backend


@dataclass
class KVCache:
    """One sequence's state. Slot 0 holds position `start`, which only a window moves."""

    xp: Backend
    kv: Array  # [kv_layers, 2, kv_heads, capacity, head_dim]
    length: int = 0
    start: int = 0
    cross_kv: Array | None = None  # from `Transformer.cross_kv`
    rings: Array | None = None  # [conv_layers, taps, dim], as in `short_conv.py`

    def fork(self, room: int) -> KVCache:
        """A copy with space for `room` more positions."""
        return self._tail(self.length, room)

    def reserve(self, room: int, window: int | None) -> None:
        if self.length + room > self.kv.shape[3]:
            keep = min(self.length, window or self.length)
            moved = self._tail(keep, room + keep)
            self.kv = moved.kv
            self.length = moved.length
            self.start = moved.start

    def _tail(self, keep: int, room: int) -> KVCache:
        kv = self.xp.empty(*self.kv.shape[:3], keep + room, self.kv.shape[4])
        kv[..., :keep, :] = self.kv[..., self.length - keep : self.length, :]
        rings = None if self.rings is None else self.xp.copy(self.rings)
        return KVCache(self.xp, kv, keep, self.start + self.length - keep, self.cross_kv, rings)
