from typing import Any

import click

from tts_cli.commands.flags import SPEECH, only_once, options
from tts_cli.commands.speaking import say


@click.command()
@only_once("-o", "--output", metavar="FILE", help="Keep a copy in this file.")
@click.option("--interrupt", is_flag=True, help="Cut off what is being spoken, instead of waiting.")
@options("audio_device", *SPEECH)
def speak(**flags: Any) -> None:
    """Speak aloud, starting before the rest is made.

    The text is TEXT, the file after -f, or else stdin.
    """
    say(flags, aloud=True)
