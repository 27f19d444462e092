from collections.abc import Iterable
from dataclasses import asdict
from types import ModuleType
from typing import Any

import click

from engines.errors import RequestError, TtsError
from tts_cli.commands.console import print_json, print_rows, private_stdout
from tts_cli.commands.flags import options, read_settings
from tts_cli.config.options import flag


@click.command()
@click.option("--listen", is_flag=True, help="Have every model on disk speak, and count its word errors.")
@click.option(
    "--speed", is_flag=True, help="Time every model on disk on each device, and compare their results."
)
@options("engine", "model", "recognizer")
def doctor(listen: bool, speed: bool, **flags: Any) -> None:
    """Check this install, and say how to mend what is lacking."""
    from tts_cli.commands.checks import examine

    if flags["recognizer"] and not listen:
        raise RequestError("--recognizer is for --listen. Add that, or leave it out.")
    for name in () if listen or speed else ("engine", "model"):
        if flags[name]:
            raise RequestError(f"{flag(name)} is for --listen or --speed. Add one, or leave it out.")
    tables: list[tuple[ModuleType, Iterable[dict[str, Any]]]] = []
    if speed:
        from tts_cli.commands import speed as timing

        tables.append((timing, timing.rows(read_settings(flags))))
    if listen:
        from tts_cli.commands import listen as hearing

        tables.append((hearing, hearing.rows(read_settings(flags))))
    problems = 0
    for finding in examine(lambda: read_settings(flags), offline=bool(flags["offline"])):
        if finding.status == "problem":
            problems += 1
        if flags["json"]:
            print_json(asdict(finding))
        elif finding.remedy or not flags["quiet"]:
            click.echo(f"{finding.status:8} {finding.check:13} {finding.detail}")
            if finding.remedy:
                click.echo(f"{'':22} {finding.remedy}")
    for table, trials in tables:
        with private_stdout():
            rows = list(trials)
        problems += sum(row["status"] == "problem" for row in rows)
        _show(table, rows, as_json=bool(flags["json"]))
    if problems:
        raise TtsError(f"{problems} of the checks found a problem. Each is listed with its remedy.")


def _show(table: ModuleType, rows: list[dict[str, Any]], *, as_json: bool) -> None:
    if not as_json:
        click.echo()
        rows = [row | table.readable(row) for row in rows]
    print_rows(rows, table.COLUMNS, as_json)
    for remedy in () if as_json else {row["remedy"] for row in rows if row["remedy"]}:
        click.echo(remedy)
