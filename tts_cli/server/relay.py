"""Send a reply's body as another thread makes it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Generator, Mapping

from starlette.types import Receive, Send

from tts_cli.pipeline.threaded import Threaded
from tts_cli.server.failures import log_failure

STALL = 60.0  # seconds that a client may take nothing
Body = Generator[bytes, None, None]
log = logging.getLogger(__name__)


async def relay(parts: Threaded[bytes], headers: Mapping[str, str], receive: Receive, send: Send) -> None:
    """Until the parts end or the client leaves.

    Nothing is made before the last part is taken. The headers go with the first bytes, so a failure until
    then is raised and can be an error reply. A later one leaves the reply unfinished, so a client can tell.
    """
    sending = asyncio.ensure_future(_send(parts, headers, send))
    leaving = asyncio.ensure_future(_left(receive))
    try:
        await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
        if sending.done():
            sending.result()
    finally:
        sending.cancel()
        leaving.cancel()
        await parts.aclose()


async def _send(parts: AsyncIterator[bytes], headers: Mapping[str, str], send: Send) -> None:
    has_begun = False

    async def emit(part: bytes, more: bool) -> None:
        nonlocal has_begun
        if not has_begun:
            has_begun = True
            raw = [(name.encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": 200, "headers": raw})
        async with asyncio.timeout(STALL):
            await send({"type": "http.response.body", "body": part, "more_body": more})

    try:
        async for part in parts:
            if part:
                await emit(part, more=True)
        await emit(b"", more=False)
    except Exception as error:
        if not has_begun:
            raise
        if isinstance(error, TimeoutError):
            log.warning("A reply was cut off: its client stopped reading.")
        else:
            log_failure("A reply was cut off", error)


async def _left(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
