from typing import Any

import click

from engines.errors import TtsError
from tts_cli.commands.console import print_json
from tts_cli.commands.flags import options, read_settings
from tts_cli.playback.actions import ACTIONS
from tts_cli.text.printable import printable


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Actions"):
            formatter.write_dl(list(ACTIONS.items()))
        super().format_options(ctx, formatter)


@click.command(cls=_Command)
@click.argument("action", type=click.Choice(list(ACTIONS)), metavar="ACTION")
@options()
def player(action: str, **flags: Any) -> None:
    """Pause, move or pace what is being spoken.

    \b
      tts player toggle
      tts player back
      tts player status --json

    It steers the `tts speak` that is sounding, or else the one that was paused last.
    """
    from tts_cli.playback.channel import ask

    settings = read_settings(flags)
    try:
        status = ask(action)
    except OSError as error:
        raise TtsError(f"Cannot reach the player: {error}.") from error
    if not status and action != "status":
        raise TtsError("Nothing is being spoken. Start with `tts speak`.")
    status = status or {"state": "idle"}
    if "error" in status:
        raise TtsError(status["error"])
    if settings.get("json"):
        print_json(status)
    elif action == "status":
        click.echo(": ".join(filter(None, (status["state"], printable(status.get("written", ""))))))
