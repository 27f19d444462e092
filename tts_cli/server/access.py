"""Who may call over TCP. The Host and Origin checks keep other sites' pages from using the server."""

import re
import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote_to_bytes, urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from engines.errors import RequestError

OPEN = ("/", "/health", "/v1/health")  # need no key
BEARER = "bearer"  # as a WebSocket's subprotocol, it says that the next is the key


def _origin(given: str) -> str:
    """As a browser sends it."""
    origin = given.strip().lower().removesuffix("/")
    if origin not in ("*", "null") and not re.fullmatch(r"[a-z][a-z\d+.-]*://[^\s/*,?#]+", origin):
        raise RequestError(
            f"--allow-origin takes a site with no path, such as http://localhost:3000, or *; not {given!r}."
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


class Access:
    def __init__(self, names: Iterable[str], origins: Iterable[str], key: str | None) -> None:
        self.names = {
            name.lower() for name in ("localhost", "127.0.0.1", "::1", socket.gethostname(), *names)
        }
        self.origins = set(map(_origin, origins))
        self.key = key

    def check(self, request: HTTPConnection) -> None:
        host, name = request.headers.get("host", ""), None
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        if name not in self.names and name != request.scope["server"][0]:
            raise HTTPException(
                403, f"The Host {host[:80]!r} is not this server's. If it is, add --allow-host NAME."
            )
        origin = request.headers.get("origin")
        is_foreign = origin is not None and origin.lower().partition("://")[2] != host.lower()
        if origin is not None and is_foreign and not self.origins & {"*", origin}:
            raise HTTPException(
                403, f"The Origin {origin[:80]!r} is another site. If you trust it, add --allow-origin URL."
            )
        is_open = not self.key or request.scope["path"] in OPEN
        if not is_open and not secrets.compare_digest(_key(request), str(self.key).encode()):
            message = "The API key is missing or wrong. Send `Authorization: Bearer KEY`."
            raise HTTPException(401, message, {"www-authenticate": "Bearer"})


def _key(request: HTTPConnection) -> bytes:
    """A browser can set no header on a WebSocket but its subprotocols, and a URL would be logged."""
    offered = request.scope.get("subprotocols", [])
    if BEARER in offered[:-1]:
        return unquote_to_bytes(offered[offered.index(BEARER) + 1])
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip().encode("latin-1") if scheme.lower() == BEARER else b""
