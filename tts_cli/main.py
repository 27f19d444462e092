"""The `tts` program: run a command, and turn how it ended into a message and an exit status."""

import gc
import logging
import os
import shlex
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from engines.errors import suggest
from engines.notices import Notices, to_log
from tts_cli.commands.completion_hooks import Group
from tts_cli.commands.console import describe_failure, exit_status, start_logging, widen_stdout

if TYPE_CHECKING:
    from tts_cli.models.store import ModelStore

INTERRUPTED, PIPE_CLOSED = 130, 141
COMMANDS = {  # with the first line of its help, so that --help need not import it
    "synth": "Write speech to a file or a pipe.",
    "speak": "Speak aloud, starting before the rest is made.",
    "player": "Pause, move or pace what is being spoken.",
    "stop": "Stop talking.",
    "sound": "Make a sound effect from a description.",
    "chapters": "List a document's chapters and their numbers.",
    "script": "Write a text as a play, to correct and then speak.",
    "words": "List the words that a voice would have to guess.",
    "batch": "Speak many rows into a folder, one file each.",
    "serve": "Serve OpenAI's speech API, and Home Assistant.",
    "mcp": "Give an agent a voice, as an MCP server on stdio.",
    "voices": "List, search or hear the voices, or save one of your own.",
    "models": "List the models, or download or delete one.",
    "engines": "List the engines, or one's languages and settings.",
    "doctor": "Check this install, and say how to mend what is lacking.",
    "completions": "Print the completion script for bash, zsh or fish.",
    "help": "Show a command's examples and flags.",
}


class _Commands(Group):
    """Only the command that runs is imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "speak" if cmd_name == "say" else cmd_name
        if name not in COMMANDS:
            if ctx.resilient_parsing:  # a line is being completed
                return None
            ctx.fail(f"No such command {name!r}.{suggest(name, COMMANDS)}{_advice(name)}")
        return getattr(import_module(f"tts_cli.commands.{name}"), name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`tts TEXT` speaks. It needs a space in TEXT, so that a mistyped command stays an error."""
        opens_with_flag = args and args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")
        command = next((arg for arg in args if arg in (*COMMANDS, "say")), None) if opens_with_flag else None
        if not command and any(len(arg.split()) > 1 for arg in (args if opens_with_flag else args[:1])):
            args = ["speak", *args]
        elif opens_with_flag and not ctx.resilient_parsing:
            ctx.fail(f"The command comes first, and then its flags: tts {command or 'speak'} {args[0]} ...")
        return super().parse_args(ctx, args)


def _advice(word: str) -> str:
    if os.path.isfile(word):
        return f" To hear that file, run: tts speak -f {shlex.quote(word)}"
    return ' To hear a text, put it in quotes: tts speak "Hello there."'


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="tts-cli", message="tts %(version)s")
def tts() -> None:
    """Turn text into speech on this machine.

    \b
      tts "Dinner is ready."
      tts speak -f paper.pdf
      tts synth -f chapter.txt -o chapter.mp3
      tts voices german
      tts help synth
    """


def run(arguments: Sequence[str], store: "ModelStore | None" = None) -> int:
    log = start_logging()
    try:
        with Notices(to_log).collecting(), tts.make_context("tts", list(arguments), obj=store) as context:
            tts.invoke(context)
        sys.stdout.flush()
        return 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        if log.isEnabledFor(logging.DEBUG):
            traceback.print_exc()
        log.error("%s", describe_failure(error))
        return exit_status(error)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt


def main() -> NoReturn:
    gc.set_threshold(200_000)  # by default, importing torch sets off hundreds of fruitless collections
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    widen_stdout()
    status = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    # Everything of ours is closed. A normal exit would spend a third of a second unloading torch,
    # and can abort if the synthesis thread is still inside it.
    os._exit(status)
