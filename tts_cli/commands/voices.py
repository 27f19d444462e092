from typing import Any

import click

from tts_cli import listings
from tts_cli.commands.console import print_rows
from tts_cli.commands.flags import options, read_settings


@click.command()
@options("engine", "model", "lang", "on_disk", "settings")
def voices(**flags: Any) -> None:
    """List the voices, or those of one engine, model or language."""
    settings = read_settings(flags)
    rows = [row for row in listings.voices(settings.typed) if row["on_disk"] or not flags["on_disk"]]
    print_rows(rows, ("name", "engine", "language", "licence", "on_disk", "note"), settings.get("json"))
