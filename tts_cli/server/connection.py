"""Connections that are closed if their client sends no request, or reads nothing. uvicorn would hold them for good."""

import asyncio
import logging
import socket
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from tts_cli.server.relay import STALL

HEADER_SECONDS = 10.0
SEND_BUFFER = 1 << 16  # bytes. What the system has taken cannot be cancelled, and it would take megabytes
UNREAD_PONGS = 1000
log = logging.getLogger(__name__)


class Connection(H11Protocol):
    waiting: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.waiting = self.loop.call_later(HEADER_SECONDS, self._close_unless_answering)

    def on_response_complete(self) -> None:
        self.waiting.cancel()
        self.waiting = self.loop.call_later(HEADER_SECONDS, self._close_unless_answering)
        super().on_response_complete()  # last, as the next request may be waiting, and be an upgrade

    def handle_websocket_upgrade(self, event: Any) -> None:
        self.waiting.cancel()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self.waiting.cancel()
        super().connection_lost(exc)

    def _close_unless_answering(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


class SocketConnection(WebSocketsSansIOProtocol):
    stalled: asyncio.TimerHandle | None = None
    unread_pongs = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.transport.set_write_buffer_limits(0)  # so that any byte which waits starts the timer
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)

    def pause_writing(self) -> None:
        super().pause_writing()
        self.stalled = self.loop.call_later(STALL, self._drop)

    def resume_writing(self) -> None:
        self._stop_timer()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def handle_ping(self) -> None:
        """Unlike our own messages, the answers do not wait for room."""
        super().handle_ping()
        self.unread_pongs += bool(self.stalled)
        if self.unread_pongs == UNREAD_PONGS:
            self._drop()

    def _stop_timer(self) -> None:
        if self.stalled:
            self.stalled.cancel()
        self.stalled = None
        self.unread_pongs = 0

    def _drop(self) -> None:
        log.warning("A reply was cut off: its client stopped reading.")
        self.transport.abort()
