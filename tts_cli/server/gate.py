"""Who may call over TCP. The Host and Origin checks keep other sites' pages from using the server."""

import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

OPEN = ("/", "/health", "/v1/health")  # need no key


class Gate:
    def __init__(self, names: Iterable[str], key: str | None) -> None:
        self.names = {
            name.lower() for name in ("localhost", "127.0.0.1", "::1", socket.gethostname(), *names)
        }
        self.key = key

    def check(self, request: Request) -> None:
        host, name = request.headers.get("host", ""), None
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        if name not in self.names and name != request.scope["server"][0]:
            raise HTTPException(
                403, f"The Host {host[:80]!r} is not this server's. If it is, add --allow-host NAME."
            )
        origin = request.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != host.lower():
            raise HTTPException(
                403, f"The Origin {origin[:80]!r} is another site. Call from a program instead."
            )
        if self.key and request.scope["path"] not in OPEN:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if not (
                secrets.compare_digest(key.strip().encode("latin-1"), self.key.encode())
                and scheme.lower() == "bearer"
            ):
                message = "The API key is missing or wrong. Send `Authorization: Bearer KEY`."
                raise HTTPException(401, message, {"www-authenticate": "Bearer"})
