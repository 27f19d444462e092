"""Run a model that makes a frame at a time: one segment as it comes, or several side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

import torch
from torch import Tensor

from engines.contract import Stream


@dataclass(kw_only=True, eq=False)
class Progress:
    """One segment being spoken. Each step adds a frame, sets `ended`, or both."""

    frames: list[Tensor] = field(default_factory=list)
    ended: bool | None = None  # True if the model ended it, False at the cap


R = TypeVar("R", bound=Progress)


def side_by_side(rows: Iterable[R], step: Callable[[list[R]], None], width: int) -> Iterator[R]:
    """Yield the rows finished, in order. One that ends gives its place to the next."""
    rows, started = iter(rows), deque[R]()
    while True:
        started.extend(islice(rows, width - sum(row.ended is None for row in started)))
        if not started:
            return
        if live := [row for row in started if row.ended is None]:
            step(live)
        while started and started[0].ended is not None:
            yield started.popleft()


def decode_in_chunks(
    row: R, step: Callable[[list[R]], None], decode: Callable[[Tensor], Tensor], sizes: Sequence[int]
) -> Stream:
    """Decode `sizes[0]` frames, then `sizes[1]`, and so on, making them as needed. The last size repeats.

    Small chunks give the first sound early, and large ones make efficient matrix products.
    """
    done, plan = 0, iter(sizes)
    while True:
        wanted = done + next(plan, sizes[-1])
        while row.ended is None and len(row.frames) < wanted:
            step([row])
        if not (chunk := row.frames[done:wanted]):
            return bool(row.ended)
        yield decode(torch.stack(chunk)).cpu().numpy()
        done = wanted
