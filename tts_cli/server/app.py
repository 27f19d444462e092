"""The routes on TCP, and OpenAI's form of error."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from engines.errors import RequestError, TtsError
from tts_cli.models.worker import BusyError
from tts_cli.server.access import Access
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.controls import describe
from tts_cli.server.failures import log_failure
from tts_cli.server.page import page
from tts_cli.server.speech import HEADERS, SpeechRoute, error_body

CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


async def _refusal(request: Request, error: Exception) -> Response:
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
            message += ". Speech is at POST /v1/audio/speech, so the base URL ends in /v1."
    elif not isinstance(error, (TtsError, ClientDisconnect)):
        log_failure("A request failed", error)
        message = f"The server failed with {type(error).__name__}. Its log says more."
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

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            access.check(request)
        except HTTPException as error:
            response = await _refusal(request, error)
            await response(scope, receive, send)
        else:
            await app(scope, receive, send)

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
