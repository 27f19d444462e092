"""Run a model that makes a frame at a time: one segment as it comes, or several side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import TypeVar

from engines import native
from engines.contract import Samples, Stream
from engines.nn.backends.arrays import Array


@dataclass(kw_only=True, eq=False)
class Frames:
    """One segment being spoken. Each step adds a frame, sets `ended`, or both."""

    frames: list[Array] = field(default_factory=list)
    ended: bool | None = None  # True if the model ended it, False at the cap


R = TypeVar("R", bound=Frames)


def _beside(work: Callable[[], Samples], other: Callable[[], bool]) -> Samples:
    """Do `work` on one core, while the rest call `other` until it has no more to do. Then all cores join in.

    A step waits on memory and a codec on arithmetic, so together they take less time than in turn.
    """
    kernels = native.library()
    with ThreadPoolExecutor(1, initializer=kernels.tts_stand_aside) as thread:
        loan = Lock()  # taken by whichever side is done first

        def repay(_: object = None) -> None:
            if loan.acquire(blocking=False):
                kernels.tts_lend_cores(-1)

        try:
            kernels.tts_lend_cores(1)
            result = thread.submit(work)
            result.add_done_callback(repay)
            while not result.done() and other():
                pass
        finally:
            repay()
        return result.result()


def decode_in_chunks(
    row: R,
    step: Callable[[list[R]], None],
    decode: Callable[[list[Array]], Samples],
    sizes: Sequence[int],
    overlap: bool,
) -> Stream:
    """Decode `sizes[0]` frames, then `sizes[1]`, and so on, making them as needed. The last size repeats.

    Small chunks give the first sound early, and large ones make efficient matrix products. With `overlap`, which
    needs our own kernels throughout, later frames are made while a chunk is decoded.
    """

    def advance(until: int) -> bool:
        is_short = row.ended is None and len(row.frames) < until
        if is_short:
            step([row])
        return is_short

    done = 0
    plan = iter(sizes)
    while True:
        wanted = done + next(plan, sizes[-1])
        while advance(wanted):
            pass
        chunk = row.frames[done:wanted]
        if not chunk:
            return bool(row.ended)
        work = partial(decode, chunk)
        is_shared = overlap and done and row.ended is None
        yield _beside(work, partial(advance, wanted + sizes[-1])) if is_shared else work()
        done = wanted
