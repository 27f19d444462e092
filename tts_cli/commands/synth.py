from typing import Any

import click

from tts_cli.commands.flags import SPEECH, only_once, options
from tts_cli.commands.usage import Command


@click.command(cls=Command)
@only_once(
    "-o", "--output", metavar="FILE", help="An audio file, DIR/ for a file a chapter, or - for stdout."
)
@click.option("--resume", is_flag=True, help="Reuse what an unfinished run left in OUTPUT.partial/.")
@click.option(
    "--keep", is_flag=True, help="Keep the takes in OUTPUT.takes/, so that later runs make only what changed."
)
@click.option(
    "--redo",
    metavar="TIME|TEXT",
    multiple=True,
    help="Make a new take of the kept segment at this time, or with these words. Repeatable.",
)
@options(*SPEECH)
def synth(**flags: Any) -> None:
    """Write speech to a file or a pipe.

    \b
      tts synth "Hello there." -o hello.mp3
      tts synth -f book.epub -v af_heart -o book.m4b
      tts synth -f talk.srt --speaker-file me.wav -o dub.wav

    The text is TEXT, the file after -f, or else stdin.
    """
    from tts_cli.commands.speaking import say

    say(flags, aloud=False)
