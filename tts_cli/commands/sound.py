from collections.abc import Callable
from typing import Any

import click

from engines.setting import Setting
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.flags import AUDIO, only_once, options
from tts_cli.commands.usage import Command

SECONDS = Setting("seconds", float, "The sound's length, up to 30; 10 by default.", bounds=(0.1, 3600))
STEPS = Setting("steps", int, "Fewer are faster and rougher; 100 by default.", bounds=(1, 1000))
GUIDANCE = Setting(
    "guidance",
    float,
    "How closely it follows the description; 4 by default. 1 halves the work.",
    bounds=(1, 20),
)


def _number(setting: Setting, metavar: str) -> Callable[[Any], Any]:
    def parse(context: click.Context, option: click.Parameter, given: str | None) -> Any:
        return None if given is None or context.resilient_parsing else setting.parse(given, option.opts[0])

    return click.option(f"--{setting.name}", metavar=metavar, callback=parse, help=setting.help)


@click.command(cls=Command)
@click.argument("description", nargs=-1)
@only_once("-o", "--output", metavar="FILE", help="The audio file, or - for stdout.")
@_number(SECONDS, "SECONDS")
@only_once("--negative", metavar="TEXT", help="A description of what the sound should not be like.")
@_number(STEPS, "N")
@_number(GUIDANCE, "X")
@click.option(
    "-m",
    "--model",
    metavar="NAME",
    shell_complete=completer("generators"),
    help="moss-soundeffect, or a local folder or hub repo in its layout.",
)
@click.option("--dry-run", is_flag=True, help="Show the download and the expected time; load nothing.")
@options("seed", "device", "precision", "threads", *AUDIO)
def sound(**flags: Any) -> None:
    """Make a sound effect from a description.

    \b
      tts sound "rain on a tin roof" --seconds 10 -o rain.wav
      tts sound "a door creaks open" --seconds 3 --steps 20 -o door.flac
      tts sound "distant thunder" --dry-run

    DESCRIPTION is in English or Chinese. This is a job for a GPU: a CPU can take an hour, however short the sound.
    """
    from tts_cli.commands.sounding import make_sound

    make_sound(flags)
