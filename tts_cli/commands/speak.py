from typing import Any

import click

from tts_cli.commands.flags import SPEECH, only_once, options
from tts_cli.commands.usage import Command


@click.command(cls=Command)
@only_once("-o", "--output", metavar="FILE", help="Keep a copy in this file.")
@click.option("--interrupt", is_flag=True, help="Cut off what is being spoken, instead of waiting.")
@options("audio_device", *SPEECH)
def speak(**flags: Any) -> None:
    """Speak aloud, starting before the rest is made.

    \b
      tts speak "Dinner is ready."
      tts speak -f paper.pdf -v af_heart --speed 1.3
      git log -1 --format=%B | tts speak

    The text is TEXT, the file after -f, or else stdin. `tts say` and `tts "Two words"` do the same.
    """
    from tts_cli.commands.speaking import say

    say(flags, aloud=True)
