from typing import Any

import click

from engines.errors import RequestError
from tts_cli.commands.flags import SPEECH, only_once, options
from tts_cli.commands.speaking import say


@click.command()
@only_once(
    "-o", "--output", metavar="FILE", help="An audio file, DIR/ for a file a chapter, or - for stdout."
)
@click.option("--resume", is_flag=True, help="Reuse what an unfinished run left in OUTPUT.partial/.")
@options(*SPEECH)
def synth(**flags: Any) -> None:
    """Write speech to a file or a pipe.

    The text is TEXT, the file after -f, or else stdin.
    """
    if flags["output"] is None and not flags["dry_run"]:
        raise RequestError("synth needs -o FILE, or -o - for stdout. To listen instead, use `tts speak`.")
    say(flags, aloud=False)
