"""What a streaming decoder carries from one chunk to the next."""

from __future__ import annotations

from dataclasses import dataclass, field

from engines.nn.layers.conv import History
from engines.nn.layers.kv_cache import KVCache


@dataclass
class DecoderState:
    cache: KVCache
    history: History = field(default_factory=dict)

    def fork(self) -> DecoderState:
        return DecoderState(self.cache.fork(0), dict(self.history))
