"""bfloat16, which numpy lacks, and the conversions of stored tensors."""

from collections.abc import Sequence

import numpy as np

# numpy has no such type. As a record it can be indexed and reshaped, but not mistaken for a number.
BFLOAT16 = np.dtype([("bfloat16", "<u2")])


def widen(stored: np.ndarray) -> np.ndarray:
    """To float32. What is float32 already is not copied."""
    if stored.dtype == BFLOAT16:
        return np.left_shift(stored.view(np.uint16), 16, dtype=np.uint32).view(np.float32)
    return stored.astype(np.float32, copy=False)


def to_bfloat16(stored: np.ndarray) -> np.ndarray:
    """To the nearest, with ties to even."""
    if stored.dtype == BFLOAT16:
        return stored
    floats = widen(stored)
    bits = floats.view(np.uint32)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(floats), 0x7FC0, rounded).astype(np.uint16).view(BFLOAT16)


def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    """One above another, as stored if they are stored alike: widening each first would scatter the heap."""
    if len(parts) == 1:
        return parts[0]
    is_alike = len({part.dtype for part in parts}) == 1
    return np.concatenate(parts if is_alike else [widen(part) for part in parts])
