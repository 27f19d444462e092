"""A screenful of a long listing, for a terminal: what is on disk, what we recommend, and how to see the rest."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from engines import registry
from engines.contract import Engine, Model
from tts_cli.commands.console import print_rows
from tts_cli.config.settings import Settings
from tts_cli.models.listings import Row

MOST_ON_DISK = 10  # rows, beside those that we recommend
VOICES_A_MODEL = 3


def is_wanted(flags: Mapping[str, Any], settings: Settings) -> bool:
    """A pipe, --json and any filter get every row."""
    is_filtered = any(flags.get(name) for name in ("all", "engine", "model", "lang", "gender", "on_disk"))
    return sys.stdout.isatty() and not settings.get("json") and not is_filtered


def recommendations() -> Iterator[tuple[str, Engine, Model]]:
    """What each is good for, with its engine and model."""
    for engine in registry.installed():
        models = {model.name: model for model in engine.models()}
        for use, name in engine.recommended.items():
            yield use, engine, models[name]


def print_voices(rows: Sequence[Row]) -> None:
    uses = {
        (engine.name, voice.name): use
        for use, engine, model in recommendations()
        for voice in model.voices[:VOICES_A_MODEL]
    }
    _print(rows, uses, ("name", "engine", "language", "gender"), "voices")
    click.echo("Search with `tts voices german female`, and listen with `tts voices try NAME`.")


def print_models(rows: Sequence[Row]) -> None:
    uses = {(engine.name, model.name): use for use, engine, model in recommendations()}
    _print(rows, uses, ("name", "engine", "size", "fits"), "models")
    click.echo("Narrow it with -e ENGINE or --lang LANG. `tts models pull NAME` downloads one.")


def _print(
    rows: Sequence[Row], uses: Mapping[tuple[str, str], str], columns: Sequence[str], noun: str
) -> None:
    marked = [row | {"good_for": uses.get((row["engine"], row["name"]), "")} for row in rows]
    own = [row for row in marked if row["on_disk"] and not row["good_for"]]
    shown = own[:MOST_ON_DISK] + [row for row in marked if row["good_for"]]
    print_rows(
        sorted(shown, key=lambda row: not row["on_disk"]), (*columns, "on_disk", "good_for"), as_json=False
    )
    more = (
        f" --on-disk shows {len(own) - MOST_ON_DISK} more that you have." if len(own) > MOST_ON_DISK else ""
    )
    click.echo(f"\n`tts {noun} --all` lists all {len(rows)}.{more}")
