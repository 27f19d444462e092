"""LFM's gated short convolution, which takes the place of attention in some of a transformer's layers.

Its state is a ring of its latest inputs, with position p in slot p % taps.
So a step can be run twice, as it is when a CUDA graph is made.
"""

from typing import Any, NamedTuple

from engines.nn.backends.arrays import Array, columns
from engines.nn.weights.checkpoint import Weights


class Ring(NamedTuple):
    """Where a pass lies in the rings. Each is an index into [sequences, slots]."""

    past: tuple[Any, Any]  # the taps - 1 positions before it, the oldest first
    latest: tuple[Any, Any]  # its own last positions, at most `taps` of them

    @classmethod
    def of(cls, position: int, count: int, taps: int) -> "Ring":
        """For sequences that are all at one position."""
        end = position + count
        past = [at % taps for at in range(position + 1 - taps, position)]
        latest = [at % taps for at in range(max(position, end - taps), end)]
        return cls((slice(None), past), (slice(None), latest))


class ShortConv:
    def __init__(self, weights: Weights, dim: int, taps: int) -> None:
        self.xp = weights.backend
        self.taps = self.xp.copy(weights.take("weight", dim, 1, taps)[:, 0].T)  # [taps, dim]

    def __call__(self, projected: Array, state: Array, ring: Ring) -> Array:
        """From [sequences * positions, 3 * dim] to [sequences * positions, dim]. `state` is [sequences, slots, dim]."""
        taps, dim = self.taps.shape
        in_gate, out_gate, x = columns(projected.reshape(len(state), -1, 3 * dim), 3)
        x = in_gate * x
        count = x.shape[1]
        padded = self.xp.concat([state[ring.past], x], 1)
        state[ring.latest] = x[:, -taps:]
        y = padded[:, :count] * self.taps[0]
        for tap in range(1, taps):
            y = self.xp.addcmul(y, padded[:, tap : tap + count], self.taps[tap])
        return (out_gate * y).reshape(-1, dim)
