"""/v1/audio/speech/stream."""

from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from tts_cli.server.access import BEARER
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.sockets import CONNECTIONS
from tts_cli.server.websocket.session import Session

PATH = "/v1/audio/speech/stream"
SOCKETS = CONNECTIONS // 2  # they last, and HTTP needs the rest


class SocketRoute:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.open = 0

    def check(self, scope: Scope) -> None:
        if scope["path"] != PATH:
            raise HTTPException(404, "Not Found")
        if self.open >= SOCKETS:
            raise HTTPException(503, f"The server is busy with {SOCKETS} sockets. Try again shortly.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.open += 1
        try:
            await receive()  # websocket.connect
            protocol = BEARER if BEARER in scope["subprotocols"] else None
            await send({"type": "websocket.accept", "subprotocol": protocol})
            await Session(self.catalogue, receive, send).run()
        finally:
            self.open -= 1
