from typing import Any

import click

from engines import registry
from engines.storage.hub import size_text
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import print_rows
from tts_cli.commands.flags import options, read_settings
from tts_cli.commands.overview import recommendations
from tts_cli.models import listings

LEGEND = "\nSize and RTF are of each engine's first model. RTF is seconds of work for a second of speech, on two cores."


@click.command()
@click.argument("name", required=False, shell_complete=completer("engines"))
@options()
def engines(name: str | None, **flags: Any) -> None:
    """List the engines, or one's languages and settings."""
    name = None if name == "list" else name
    as_json = read_settings(flags).get("json")
    rows = [listings.engine(each) for each in ([registry.get(name)] if name else registry.installed())]
    if as_json:
        print_rows(rows, (), as_json)
        return
    if not name:
        rows = [row | {"size": size_text(row["bytes"]) if row["bytes"] else None} for row in rows]
        print_rows(rows, ("name", "size", "rtf", "verified", "summary"), False)
        click.echo(LEGEND, err=True)
        for use, engine, model in recommendations():
            flags_for_it = " ".join(
                ["-e", engine.name, *(["--speaker-file CLIP"] if model.requires == "speaker_file" else [])]
            )
            click.echo(f"For {use}, take {engine.name}: {flags_for_it}", err=True)
        return
    (row,) = rows
    click.echo(f"{row['name']}: {row['summary']}\n")
    for field in ("languages", "flags", "devices", "precisions"):
        click.echo(f"{field + ':':12}{' '.join(row[field])}")
    if row["settings"]:
        click.echo("\nSettings, for --set NAME=VALUE (a default of - is the model's own):\n")
        print_rows(row["settings"], ("name", "default", "allowed", "help"), False)
