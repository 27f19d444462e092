"""One preallocated cache for all the rows of a batch, so that its address never changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import ref

from engines.nn.backends.arrays import Array, Backend
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.shape import Shape


@dataclass(eq=False)
class _Slot:
    index: int
    kv: Array  # a view
    rings: Array  # likewise
    owner: "ref[KVCache] | None" = None

    @property
    def cache(self) -> KVCache | None:
        """Nothing, once its sequence has been dropped or has moved."""
        cache = self.owner and self.owner()
        return cache if cache and cache.kv is self.kv else None

    def vacate(self) -> None:
        cache = self.cache
        if cache:
            own = cache.fork(0)
            cache.kv = own.kv
            cache.rings = own.rings


class StaticCache:
    """A sequence moves in when it is first stepped, and its `KVCache` is then a view. It stays until its row is needed.

    One position lies past `capacity`, and one slot past each ring, for the writes of the rows that sit out a step.
    """

    def __init__(self, xp: Backend, shape: Shape, rows: int, capacity: int, cross: tuple[int, int]) -> None:
        """`cross` is the key heads and the capacity for an encoder's output, which may be 0."""
        self.capacity = capacity
        self.cross_capacity = cross[1]
        self.kv = xp.zeros(shape.kv_layers, 2, rows, shape.kv_heads, capacity + 1, shape.head_dim)
        self.cross_kv = xp.zeros(shape.layers, 2, rows, *cross, shape.head_dim)
        self.rings = xp.zeros(shape.conv_layers, rows, shape.taps + 1, shape.dim)
        self.slots = [  # the longest idle first
            _Slot(i, self.kv[:, :, i, :, :capacity], self.rings[:, i, :-1]) for i in range(rows)
        ]

    def rows_of(self, caches: Sequence[KVCache]) -> list[int]:
        held = {id(slot.cache): slot for slot in self.slots}
        wanted = set(map(id, caches))
        others = [slot for slot in self.slots if id(slot.cache) not in wanted]
        others.sort(key=lambda slot: slot.cache is not None)
        slots = [held.get(id(cache)) or self._move_in(cache, others.pop(0)) for cache in caches]
        self.slots = others + slots
        return [slot.index for slot in slots]

    def _move_in(self, cache: KVCache, slot: _Slot) -> _Slot:
        """What was there is wiped, as a mask does not hide NaN."""
        slot.vacate()
        slot.kv[..., : cache.length, :] = cache.kv[..., : cache.length, :]
        slot.kv[..., cache.length :, :] = 0
        if cache.cross_kv is not None:
            length = cache.cross_kv.shape[3]
            self.cross_kv[:, :, slot.index, :, :length] = cache.cross_kv
            self.cross_kv[:, :, slot.index, :, length:] = 0
        if cache.rings is not None:
            slot.rings[:] = cache.rings
            cache.rings = slot.rings
        cache.kv = slot.kv
        slot.owner = ref(cache)
        return slot

    def vacate(self) -> None:
        """Give each sequence memory of its own again."""
        for slot in self.slots:
            slot.vacate()
