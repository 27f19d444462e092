"""The matrices of Winograd's convolution, which makes eight outputs of seven taps from 17 products, not 56.

A convolution is the transpose of a product of polynomials, and that can be found from its values at a few points.
Eight points are real. More real ones would magnify rounding errors, so the rest lie on the unit circle. A complex
product takes three real ones, of its factors' parts along directions 60 degrees apart. Noise rises by 5 to 10 dB.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

RUN = 8  # outputs made together


class Transforms(NamedTuple):
    """outputs = gather @ ((taps @ weights) * (spread @ inputs))"""

    taps: np.ndarray  # [points, taps]
    spread: np.ndarray  # [points, RUN + taps - 1], then rows of zeros up to a multiple of four
    gather: np.ndarray  # [RUN, points]


def _evaluation(terms: int, pairs: int) -> np.ndarray:
    """[points, terms], from a polynomial's coefficients to its values. The first point is infinity."""
    powers = np.arange(terms)
    rows = [powers == terms - 1, *(point**powers for point in (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5))]
    rows += [np.cos(np.pi * (powers * (i + 1) / (pairs + 1) + j / 3)) for i in range(pairs) for j in range(3)]
    return np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)


@cache
def transforms(count: int) -> Transforms:
    """For an odd count of taps."""
    taps = _evaluation(count, count // 2)
    gather = _evaluation(RUN, count // 2).T
    wanted = np.eye(RUN + count - 1)[np.add.outer(range(RUN), range(count)).ravel()]
    spread = np.linalg.lstsq((gather[:, None] * taps.T).reshape(RUN * count, -1), wanted, rcond=None)[0]
    spread = np.pad(spread, ((0, -len(spread) % 4), (0, 0)))
    return Transforms(*(np.ascontiguousarray(each, np.float32) for each in (taps, spread, gather)))
