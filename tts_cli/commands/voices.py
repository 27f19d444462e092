import logging
from pathlib import Path
from typing import Any

import click

from engines.errors import RequestError
from engines.storage import derived
from tts_cli.commands.completion_hooks import completer
from tts_cli.commands.console import model_store, print_json, private_stdout, shows_bars
from tts_cli.commands.flags import CLONING, MODEL, check_auxiliaries, only_once, options, read_settings
from tts_cli.commands.usage import Command
from tts_cli.commands.voice_search import FILTERS, SearchingGroup, gender_option, print_voices, search_voices
from tts_cli.commands.voice_try import try_voices
from tts_cli.config.settings import Settings
from tts_cli.voices import saved

log = logging.getLogger(__name__)
force_option = click.option("--force", is_flag=True, help="Replace what is there.")


@click.group(
    cls=SearchingGroup, invoke_without_command=True, subcommand_metavar="[WORD... | COMMAND [ARGS]...]"
)
@gender_option
@options(*FILTERS, "all", "settings")
def voices(**flags: Any) -> None:
    """List, search or hear the voices, or save one of your own.

    A WORD is a language, an accent, a gender, an engine, or part of a name or note.

    \b
      tts voices british female
      tts voices try british female
    """
    command = click.get_current_context().invoked_subcommand
    if not command:
        print_voices((), flags)
    elif flags["gender"] and command not in ("search", "try"):
        raise RequestError(
            f"--gender chooses among voices, and `tts voices {command}` does not. Leave it out."
        )


voices.add_command(search_voices)
voices.add_command(try_voices)


@voices.command(cls=Command)
@click.argument("name", shell_complete=completer("files"))
@force_option
@options(*CLONING, "recognizer", "enhancer", "instruct", "lang", "engine", "model", *MODEL)
def add(name: str, force: bool, **flags: Any) -> None:
    """Save a voice, for use as --voice NAME.

    \b
      tts voices add me --speaker-file me.wav
      tts voices add sailor --instruct "An old sailor, hoarse and slow."

    Clone it from --speaker-file, which may also be a file from `tts voices export`, or design it from
    --instruct. A designed voice says a sentence of ours, or your --speaker-text, and is cloned from that.
    Parler cannot clone, so there the description itself is saved.
    """
    from tts_cli.models.fetch import Fetcher
    from tts_cli.pipeline import new_voice

    settings = read_settings(flags)
    check_auxiliaries(settings)
    with private_stdout():
        voice = new_voice.add(name, settings, model_store(), Fetcher(shows_bars()), force=force)
    row = {"name": voice.name, "engine": voice.engine, "model": voice.model, "path": str(voice.path)}
    if flags["transcribe"]:
        row["transcript"] = voice.transcript or ""
    _report(settings, row, f"Saved {voice.name}. Use it with --voice.")


@voices.command()
@click.argument("names", nargs=-1, required=True, shell_complete=completer("saved_voices"))
@options()
def remove(names: tuple[str, ...], **flags: Any) -> None:
    """Delete saved voices."""
    settings = read_settings(flags)
    for path in dict.fromkeys([saved.require(name) for name in names]):
        derived.forget(path)
        path.unlink()
        _report(settings, {"name": path.stem, "path": str(path)}, f"Removed {path.stem}.")


@voices.command()
@click.argument("name", shell_complete=completer("saved_voices"))
@only_once("-o", "--output", metavar="FILE", help="By default NAME.ttsvoice, or NAME.bin for an x-vector.")
@click.option("--xvector", is_flag=True, help="Write only the x-vector, as raw float32, for other tools.")
@force_option
@options()
def export(name: str, output: str | None, xvector: bool, force: bool, **flags: Any) -> None:
    """Write a saved voice to one file, which `tts voices add` takes on another machine."""
    from tts_cli.voices.export import export as write

    settings = read_settings(flags)
    name = saved.require(name).stem
    target = Path(output or name + (".bin" if xvector else saved.SUFFIX)).expanduser()
    write(name, target, xvector=xvector, force=force)
    _report(settings, {"name": name, "path": str(target)}, f"Wrote {target}.")


def _report(settings: Settings, row: dict[str, str], message: str) -> None:
    if settings.get("json"):
        print_json(row)
    else:
        log.info("%s", message)
