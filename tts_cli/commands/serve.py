import json
import logging
from contextlib import ExitStack
from typing import Any, BinaryIO

import click

from tts_cli.commands.console import print_json, private_stdout, shows_bars
from tts_cli.commands.flags import ENHANCING, LISTENING, MODEL, READING, VOICE, options, read_settings
from tts_cli.commands.usage import Command
from tts_cli.config.settings import Settings
from tts_cli.warm import process

log = logging.getLogger(__name__)


@click.command(cls=Command)
@click.option("--stop", is_flag=True, help="End the warm process or server that is running.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name by which clients reach this server."
)
@click.option(
    "--allow-origin",
    multiple=True,
    metavar="URL",
    help="A site whose pages may call this server, or * for all.",
)
@click.option("--background", type=float, hidden=True)  # how --keep-warm starts its process
@options(
    "host",
    "port",
    "api_key",
    "wyoming",
    "wyoming_host",
    "allow_downloads",
    "max_models",
    "input_format",
    "everything",
    *VOICE,
    *READING,
    *MODEL,
    *LISTENING,
    *ENHANCING,
)
def serve(**flags: Any) -> None:
    """Serve OpenAI's speech API, and Home Assistant.

    \b
      tts serve
      tts serve -v af_heart --port 9000 --wyoming 10200

    The voice flags set the default voice. A page for trying voices is at /.
    """
    settings = read_settings(flags)
    if flags["stop"]:
        stopped = process.stop()
        if settings.get("json"):
            print_json({"stopped": stopped})
        else:
            log.info("Stopped." if stopped else "Nothing was running.")
        return

    from tts_cli.warm import service

    with private_stdout() as stdout:
        if flags["background"]:
            service.stay_warm(flags["background"])
        else:
            _serve(settings, flags, stdout)


def _serve(settings: Settings, flags: dict[str, Any], stdout: BinaryIO) -> None:
    """Over TCP, and to this user's commands, from the same models."""
    from tts_cli.models.store import ModelStore
    from tts_cli.models.worker import MODELS, Worker
    from tts_cli.server.run import Server
    from tts_cli.warm.service import Service

    store = ModelStore(settings.get("max_models", MODELS), Worker())
    with ExitStack() as stack:
        server = Server(settings, flags["allow_host"], flags["allow_origin"], store, bar=shows_bars())
        try:
            stack.enter_context(process.claim(Service(store).answer))
        except OSError as error:
            log.warning("Commands cannot use this server's models: %s.", error)
        choice = server.catalogue.default.choice
        log.info("Serving %s at %s. The API's base URL is %s/v1.", choice, server.url, server.url)
        about = {"engine": choice.engine.name, "model": choice.model.name, "voice": choice.voice_name}
        if server.wyoming:
            about["wyoming"] = server.wyoming.uri
            log.info("Wyoming, for Home Assistant, is at %s.", server.wyoming.uri)
        if settings.get("json"):
            click.echo(json.dumps({"url": server.url, **about}).encode(), stdout)
        server.run()
