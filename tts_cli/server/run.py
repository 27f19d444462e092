"""Listen on TCP until stopped."""

import asyncio
import logging
import signal
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import uvicorn

from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.server.access import Access
from tts_cli.server.app import make_app
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.connection import Connection, SocketConnection
from tts_cli.server.fields import BODY_BYTES
from tts_cli.server.sockets import CONNECTIONS, HOST, listen, resolve, url

if TYPE_CHECKING:
    from tts_cli.server.wyoming.service import Wyoming

PORT = 8000
log = logging.getLogger(__name__)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would wait for every reply to end


def _http_listener(settings: Settings) -> socket.socket:
    host = settings.get("host", HOST)
    address = resolve(host, settings.get("port", PORT), "--host")
    if not settings.get("api_key") and not address.is_loopback:
        raise RequestError(
            f"--host {host} lets other machines in, so it needs --api-key KEY (or TTS_API_KEY)."
        )
    return listen(address, "--port or --host")


def _wyoming_listener(settings: Settings) -> socket.socket | None:
    """Wyoming has no keys, so only its own flag opens it to other machines."""
    port = settings.get("wyoming")
    if port is None:
        if "wyoming_host" in settings.typed:
            raise RequestError("--wyoming-host is the address for --wyoming. Add --wyoming 10200.")
        return None
    address = resolve(settings.get("wyoming_host", HOST), port, "--wyoming-host")
    listener = listen(address, "--wyoming port or --wyoming-host")
    if not address.is_loopback:
        log.warning("Wyoming has no keys: any machine that reaches %s can use every voice.", address.host)
    return listener


class Server:
    def __init__(
        self,
        settings: Settings,
        names: Iterable[str],
        origins: Iterable[str],
        store: ModelStore,
        *,
        bar: bool,
    ) -> None:
        """Takes the ports, and fetches and loads the default voice."""
        host = settings.get("host", HOST)
        access = Access([host, *names], origins, settings.get("api_key"))
        self.listener = _http_listener(settings)
        wyoming_listener = _wyoming_listener(settings)
        self.url = url("http", host, self.listener.getsockname()[1])
        self.catalogue = Catalogue(settings, store, bar=bar)
        self.catalogue.load_default()
        self.app = make_app(self.catalogue, access)
        self.wyoming: Wyoming | None = None
        if wyoming_listener:
            from tts_cli.server.wyoming import service

            self.wyoming = service.Wyoming(wyoming_listener, self.catalogue)

    def run(self) -> None:
        """Until a signal, which is then raised as KeyboardInterrupt."""
        signals: list[int] = []
        config = uvicorn.Config(
            self.app,
            http=Connection,
            ws=SocketConnection,
            ws_max_size=BODY_BYTES,
            ws_ping_interval=None,  # a client that plays as it reads may be minutes from a ping
            ws_per_message_deflate=False,
            lifespan="off",
            interface="asgi3",
            proxy_headers=False,
            limit_concurrency=CONNECTIONS,
            log_config=None,
            log_level=logging.ERROR if log.isEnabledFor(logging.DEBUG) else logging.CRITICAL,
        )

        async def main() -> None:
            if self.wyoming:
                await self.wyoming.start()
            serving = asyncio.create_task(_Uvicorn(config).serve([self.listener]))
            while not signals and not serving.done():
                await asyncio.wait([serving], timeout=0.1)
            if serving.done():
                serving.result()

        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda number, frame: signals.append(number))
        asyncio.run(main())
        raise KeyboardInterrupt
