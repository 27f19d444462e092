"""A job's speech, for asyncio."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from tts_cli.pipeline.run import carried

T = TypeVar("T")
POLL = 0.02  # seconds


class Threaded(AsyncIterator[T]):
    """A generator on a thread of its own, so that it holds up nobody else. It makes a part when asked."""

    def __init__(self, parts: Generator[T, None, None], cancelled: Event) -> None:
        """`cancelled` is that of the job which makes the parts."""
        self.parts = carried(parts)
        self.cancelled = cancelled
        self.thread = ThreadPoolExecutor(1)

    async def __anext__(self) -> T:
        part = await asyncio.wrap_future(self.thread.submit(next, self.parts, None))
        if part is None:
            raise StopAsyncIteration
        return part

    async def aclose(self) -> None:
        """Waits for the part that is being made to be given up."""
        self.cancelled.set()
        closed = self.thread.submit(self.parts.close)
        self.thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))


def blocking(items: AsyncIterable[T], cancelled: Event) -> Iterator[T]:
    """Call it in the event loop, and read the result on another thread. It ends when the job is cancelled."""
    loop = asyncio.get_running_loop()
    iterator = aiter(items)

    async def following() -> list[T]:
        async for item in iterator:
            return [item]
        return []

    def each() -> Iterator[T]:
        while not cancelled.is_set():
            awaited = asyncio.run_coroutine_threadsafe(following(), loop)
            while not (cancelled.is_set() or wait([awaited], POLL).done):
                pass
            if awaited.cancel() or not awaited.result():
                return
            yield from awaited.result()

    return each()
