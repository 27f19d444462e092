"""Accept Wyoming's clients."""

import asyncio
import socket

from tts_cli.models.worker import BusyError
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.sockets import CONNECTIONS, url
from tts_cli.server.wyoming.events import EVENT_BYTES
from tts_cli.server.wyoming.session import Session


class Wyoming:
    def __init__(self, listener: socket.socket, catalogue: Catalogue) -> None:
        self.listener = listener
        self.catalogue = catalogue
        self.uri = url("tcp", *listener.getsockname()[:2])
        self.sessions: set[asyncio.Task[None]] = set()
        self.refusals: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        """It serves until the event loop ends."""
        self.server = await asyncio.start_server(
            self._accept, sock=self.listener, limit=EVENT_BYTES, backlog=CONNECTIONS
        )

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = Session(reader, writer, self.catalogue)
        if len(self.sessions) < CONNECTIONS:
            _keep(asyncio.create_task(session.run()), self.sessions)
        elif len(self.refusals) < CONNECTIONS:
            busy = BusyError(f"The server is busy with {CONNECTIONS} connections. Try again shortly.")
            _keep(asyncio.create_task(session.refuse(busy)), self.refusals)
        else:
            writer.transport.abort()


def _keep(task: asyncio.Task[None], running: set[asyncio.Task[None]]) -> None:
    running.add(task)
    task.add_done_callback(running.discard)
