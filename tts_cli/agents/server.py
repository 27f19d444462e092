"""Serve the tools on stdin and stdout."""

import asyncio
import logging
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, redirect_stdout
from contextvars import copy_context
from importlib.metadata import version
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from tts_cli.agents.tools import Tools
from tts_cli.config.settings import Settings
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import MODELS, Worker
from tts_cli.server.catalogue import Catalogue

INSTRUCTIONS = "Speaks aloud on the user's own machine. Keep what you say short, and write it for the ear."
log = logging.getLogger(__name__)


def _load(tools: Tools, settings: Settings) -> None:
    """In the background, as a client gives up on a server that is slow to start."""
    store = ModelStore(settings.get("max_models", MODELS), Worker())
    try:
        catalogue = Catalogue(settings, store, bar=False)
        catalogue.load_default()
    except Exception as error:
        log.error("%s", error)
        tools.catalogue.set_exception(error)
    else:
        tools.catalogue.set_result(catalogue)


def serve(settings: Settings, folder: Path | None) -> None:
    """Until stdin ends."""
    tools = Tools(folder)

    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        """By now the SDK has the real stdout, and what C code prints goes to stderr."""
        with redirect_stdout(sys.stderr):
            threading.Thread(target=copy_context().run, args=(_load, tools, settings), daemon=True).start()
            yield

    server = MCPServer(
        "tts", instructions=INSTRUCTIONS, version=version("tts-cli"), log_level=None, lifespan=lifespan
    )
    local = ToolAnnotations(destructive_hint=False, open_world_hint=False)
    server.add_tool(tools.speak, annotations=local)
    server.add_tool(tools.stop, annotations=local)
    if folder:
        server.add_tool(tools.save, annotations=local)
    server.add_tool(
        tools.list_voices, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False)
    )

    # On a thread, as the SDK's wait for stdin cannot be interrupted, and a signal must end the process.
    serving = Future[None]()
    threading.Thread(target=copy_context().run, args=(_run, server, serving), daemon=True).start()
    try:
        serving.result()
    finally:
        tools.stop_all()


def _run(server: MCPServer[None], serving: Future[None]) -> None:
    try:
        asyncio.run(server.run_stdio_async())
        serving.set_result(None)
    except BaseException as error:
        serving.set_exception(error)
