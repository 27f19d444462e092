"""Skip the middle of each stretch in which a signal does not change.

Wherever nothing is voiced, Kokoro's harmonic source is one constant, so every layer that reads only the source gives
the same row again and again. One of those rows can stand for the rest.
"""

import numpy as np

from engines.contract import Samples
from engines.native.convolution import moments


class Shortened:
    """The times of x[time, channels] that layers need, if together they see `reach` times to each side."""

    def __init__(self, x: Samples, reach: int) -> None:
        changes = np.cumsum((x[1:] != x[:-1]).any(axis=1))
        span = 2 * reach  # a time is skipped if nothing changes in all that it and the time before it see
        is_skipped = np.zeros(len(x), bool)
        is_steady = changes[span:] == np.append(0, changes)[: max(0, len(changes) - span)]
        is_skipped[reach + 1 : reach + 1 + len(is_steady)] = is_steady
        self.times = np.flatnonzero(~is_skipped)
        self.rows = np.cumsum(~is_skipped) - 1  # for each time, the row that stands for it
        repeats = np.bincount(self.rows) - 1
        self.repeated = np.flatnonzero(repeats)
        self.repeats = repeats[self.repeated, None]

    def moments(self, x: Samples) -> Samples:
        """Those of the whole signal, of which these are the kept rows."""
        mean, variance = moments(x)
        apart = x[self.repeated] - mean
        shift = (self.repeats * apart).sum(axis=0) / len(self.rows)
        squares = (len(x) * variance + (self.repeats * apart**2).sum(axis=0)) / len(self.rows)
        return np.array([mean + shift, squares - shift**2], np.float32)
