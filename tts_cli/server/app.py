"""The routes on TCP, and OpenAI's form of error."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from engines.errors import RequestError, TtsError
from tts_cli.models.worker import BusyError
from tts_cli.server.access import Access
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.controls import describe
from tts_cli.server.failures import log_failure, unexpected
from tts_cli.server.page import page
from tts_cli.server.speech import HEADERS, SpeechRoute, error_body
from tts_cli.server.websocket.route import PATH, SocketRoute
from tts_cli.server.wording import Wording

CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


async def _refusal(request: HTTPConnection, error: Exception) -> Response:
    if isinstance(error, BusyError):
        error = HTTPException(429, str(error), {"retry-after": "1"})
    status = 400 if isinstance(error, RequestError) else 500
    message = str(error)
    headers = {"x-should-retry": "false"}
    if isinstance(error, HTTPException):
        status = error.status_code
        message = error.detail
        headers = dict(error.headers or {})
        if status in (404, 405):
            message += (
                f". Speech is at POST /v1/audio/speech, so the base URL ends in /v1. {PATH} is a WebSocket."
            )
    elif not isinstance(error, (TtsError, ClientDisconnect)):
        log_failure("A request failed", error)
        message = unexpected(error)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    message = message.encode(errors="replace").decode()
    return JSONResponse(
        error_body(message, kind, getattr(error, "param", None), CODES.get(status)), status, headers
    )


def make_app(catalogue: Catalogue, access: Access) -> ASGIApp:
    release = version("tts-cli")

    def get(path: str, content: Callable[[], Any]) -> Route:
        return Route(path, lambda request: JSONResponse(content()))

    def health() -> dict[str, Any]:
        return {"status": "ok", "version": release, "active_requests": catalogue.worker.active}

    def voices(request: Request) -> Response:
        return JSONResponse({"voices": catalogue.voices(request.query_params.get("search", ""))})

    def voice(request: Request) -> Response:
        wording = Wording(catalogue.settings, "input")
        wording.learn({"voice": request.path_params["id"]}, {})
        with wording.of_errors():
            return JSONResponse(describe(catalogue, request.path_params["id"]))

    routes = [
        Route("/v1/audio/speech", SpeechRoute(catalogue), methods=["POST"]),
        Route("/v1/audio/voices", voices),
        Route("/v1/audio/voices/{id:path}", voice),
        get("/v1/audio/models", lambda: {"models": catalogue.models()}),
        get("/v1/models", lambda: {"object": "list", "data": catalogue.models()}),
        get("/v1/health", health),
        get("/health", health),
        Route("/", lambda request: page()),
    ]
    app = Starlette(
        routes=routes, exception_handlers=dict.fromkeys((HTTPException, TtsError, Exception), _refusal)
    )

    sockets = SocketRoute(catalogue)

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        is_socket = scope["type"] == "websocket"
        try:
            access.check(request)
            if is_socket:
                sockets.check(scope)
        except HTTPException as error:
            response = await _refusal(request, error)
            await response(scope, receive, send)
        else:
            await (sockets if is_socket else app)(scope, receive, send)

    if not access.origins:
        return checked
    return CORSMiddleware(  # outside the check, as a browser's preflight carries no key
        checked,
        allow_origins=access.origins,
        allow_methods=("GET", "POST"),
        allow_headers=("*",),
        allow_private_network=True,
        expose_headers=(*HEADERS, "x-should-retry", "retry-after"),
    )
