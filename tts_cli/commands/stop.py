from typing import Any

import click

from tts_cli.commands.console import print_json
from tts_cli.commands.flags import options, read_settings


@click.command()
@options()
def stop(**flags: Any) -> None:
    """Stop talking.

    This ends each `tts speak` that is speaking, paused or waiting its turn.
    """
    from tts_cli.playback import queue

    settings = read_settings(flags)
    stopped = queue.stop_all()
    queue.wait_for_silence()
    if settings.get("json"):
        print_json({"stopped": stopped})
