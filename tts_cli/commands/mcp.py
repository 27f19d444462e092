import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from engines.errors import RequestError, TtsError
from engines.extras import install_command
from tts_cli.commands.flags import ENHANCING, LISTENING, MODEL, READING, VOICE, options, read_settings
from tts_cli.commands.usage import Command


@click.command(cls=Command)
@click.option("--folder", metavar="DIR", help="Offer the tool `save`, which writes only there.")
@options(
    "allow_downloads",
    "max_models",
    "audio_device",
    "everything",
    *VOICE,
    *READING,
    *MODEL,
    *LISTENING,
    *ENHANCING,
)
def mcp(**flags: Any) -> None:
    """Give an agent a voice, as an MCP server on stdio.

    \b
      tts mcp
      tts mcp -v af_heart --folder ~/Music/speech

    The agent's program runs this command. The voice flags set the default voice.
    """
    from tts_cli.planning.others import check_cast
    from tts_cli.planning.plan import make_plan

    settings = read_settings(flags)
    folder = None if flags["folder"] is None else _folder(flags["folder"])
    check_cast(make_plan(settings))
    if not find_spec("mcp"):
        raise TtsError(f"`tts mcp` needs the protocol's SDK. Run: {install_command('mcp')}")
    from tts_cli.agents.server import serve

    serve(settings, folder)


def _folder(given: str) -> Path:
    folder = Path(given).expanduser().resolve()
    if not (given and folder.is_dir() and os.access(folder, os.W_OK)):
        raise RequestError(
            f"--folder {given!r} is not a folder that can be written in. Make it, or give another."
        )
    return folder
