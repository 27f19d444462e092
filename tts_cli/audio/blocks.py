"""Cut a stream of samples anew, so that work on it takes flat memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from engines.contract import Samples


def rows(chunks: Iterable[Samples], size: int) -> Iterator[Samples]:
    """[rows, size] at a time. The last row is padded."""
    held = np.zeros(0, np.float32)
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        whole = len(held) // size * size
        if whole:
            yield held[:whole].reshape(-1, size)
            held = held[whole:]
    if len(held):
        yield np.pad(held, (0, size - len(held)))[None]


def with_context(chunks: Iterable[Samples], size: int, context: int) -> Iterator[Samples]:
    """Blocks of `size`, or less at the end, each with `context` more on both sides. Beyond the ends is silence."""
    held = np.zeros(context, np.float32)
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        while len(held) >= size + 2 * context:
            yield held[: size + 2 * context]
            held = held[size:]
    if len(held) > context:
        yield np.pad(held, (0, context))
