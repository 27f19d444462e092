"""How many frames go to a codec at once."""

from collections.abc import Callable, Generator, Sequence
from itertools import chain, repeat

import torch
from torch import Tensor

from engines.contract import Stream


def decode_in_chunks(
    frames: Generator[Tensor, None, bool], decode: Callable[[Tensor], Tensor], sizes: Sequence[int]
) -> Stream:
    """Decode `sizes[0]` frames, then `sizes[1]`, and so on; the last size repeats.

    Small chunks give the first sound early, and large ones make efficient matrix products.
    """
    ended = None
    for size in chain(sizes, repeat(sizes[-1])):
        chunk: list[Tensor] = []
        try:
            while len(chunk) < size:
                chunk.append(next(frames))
        except StopIteration as stop:
            ended = stop.value
        if chunk:
            yield decode(torch.stack(chunk)).cpu().numpy()
        if ended is not None:
            break
    return bool(ended)
