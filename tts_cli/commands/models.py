import logging
from typing import Any

import click

from engines import machine
from engines.storage.hub import size_text
from tts_cli.commands import overview
from tts_cli.commands.completion_hooks import Group, completer
from tts_cli.commands.console import print_json, print_rows, shows_bars
from tts_cli.commands.flags import options, read_settings, with_group_flags
from tts_cli.models import downloads, listings
from tts_cli.models.fetch import Fetcher

log = logging.getLogger(__name__)


@click.group(cls=Group, invoke_without_command=True)
@options("engine", "lang", "on_disk", "all")
def models(**flags: Any) -> None:
    """List the models, or download or delete one."""
    if not click.get_current_context().invoked_subcommand:
        _print(flags)


@models.command("list")
@options("engine", "lang", "on_disk", "all")
def list_models(**flags: Any) -> None:
    """List the models. `list` may be left out."""
    _print(with_group_flags(flags))


def _print(flags: dict[str, Any]) -> None:
    settings = read_settings(flags)
    rows = [row for row in listings.all_models(settings.typed) if row["on_disk"] or not flags["on_disk"]]
    if not settings.get("json"):
        rows = [row | _readable(row) for row in rows]
    if overview.is_wanted(flags, settings):
        return overview.print_models(rows)
    columns = "name", "engine", "size", "memory", "fits", "on_disk", "licence", "languages"
    print_rows(rows, columns, settings.get("json"))


def _readable(row: listings.Row) -> listings.Row:
    lacking = " and ".join(name for name in ("memory", "disk") if not row[f"fits_{name}"])
    sizes = {"size": size_text(row["bytes"]), "memory": size_text(row["memory_bytes"])}
    to_clone = row["clone_memory_bytes"] or 0
    if to_clone > row["memory_bytes"]:
        sizes["memory"] += f", {size_text(to_clone)} to clone"
    if lacking:
        return sizes | {"fits": f"no: {lacking}"}
    return sizes | {"fits": "not to clone" if to_clone > machine.memory() else "yes"}


@models.command()
@click.argument("names", nargs=-1, required=True, shell_complete=completer("downloads"))
@click.option("--all-voices", is_flag=True, help="Fetch every voice, not only the default.")
@options("engine", "voice")
def pull(names: tuple[str, ...], **flags: Any) -> None:
    """Download models, for use offline."""
    settings = read_settings(flags)
    for name in names:
        downloads.find(name, settings.typed)  # so that a wrong name is refused before any download
    for name in names:
        choice = downloads.pull(
            name,
            settings.typed,
            all_voices=flags["all_voices"],
            offline=settings.get("offline"),
            fetcher=Fetcher(shows_bars()),
        )
        if settings.get("json"):
            print_json(listings.model(choice))
        else:
            log.info("%s is on disk.", choice)


@models.command()
@click.argument("names", nargs=-1, required=True, shell_complete=completer("downloads"))
@options("engine")
def remove(names: tuple[str, ...], **flags: Any) -> None:
    """Delete downloaded models."""
    settings = read_settings(flags)
    for choice in [downloads.find(name, settings.typed) for name in names]:
        freed = downloads.remove(choice)
        if settings.get("json"):
            print_json(listings.model(choice) | {"freed_bytes": freed})
        else:
            log.info("%s is not on disk now; %s freed.", choice, size_text(freed) if freed else "nothing was")
