from typing import Any

import click

from tts_cli.commands.flags import SPEECH, only_once, options
from tts_cli.commands.usage import Command


@click.command(cls=Command)
@only_once("-o", "--output", metavar="FILE", help="Keep a copy in this file.")
@click.option("--interrupt", is_flag=True, help="Cut off what is being spoken, instead of waiting.")
@click.option("--resume", is_flag=True, help="Go on from where this file or URL was left.")
@options("audio_device", *SPEECH)
def speak(**flags: Any) -> None:
    """Speak aloud, starting before the rest is made.

    \b
      tts speak "Dinner is ready."
      tts speak -f paper.pdf -v af_heart --speed 1.3
      tts speak -f paper.pdf --resume
      git log -1 --format=%B | tts speak

    The text is TEXT, the file after -f, or else stdin. `tts say` and `tts "Two words"` do the same.
    On a terminal, space pauses, the arrows move, and ? lists the keys. `tts player` does so from anywhere.
    """
    from tts_cli.commands.speaking import say

    say(flags, aloud=True)
