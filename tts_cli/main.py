"""The `tts` program: run a command, and turn how it ended into a message and an exit status."""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from engines.errors import RequestError, TtsError, suggest
from engines.notices import Notices, to_log
from tts_cli.commands.completion_hooks import Group
from tts_cli.commands.console import start_logging, widen_stdout

FAILED, WRONG_REQUEST, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
COMMANDS = "synth speak stop chapters batch serve voices models engines doctor completions".split()


class _Commands(Group):
    """Only the command that runs is imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # a line is being completed
                return None
            ctx.fail(f"No such command {cmd_name!r}.{suggest(cmd_name, COMMANDS)}")
        return getattr(import_module(f"tts_cli.commands.{cmd_name}"), cmd_name)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="tts-cli", message="tts %(version)s")
def tts() -> None:
    """Turn text into speech on this machine.

    \b
      tts speak "Dinner is ready."
      tts synth -f chapter.txt -o chapter.mp3
      tts voices --lang de
    """


def run(arguments: Sequence[str]) -> int:
    log = start_logging()
    try:
        with Notices(to_log).collecting(), tts.make_context("tts", list(arguments)) as context:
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
        if isinstance(error, TtsError):
            log.error("%s", error)
        elif isinstance(error, MemoryError):
            log.error("Out of memory. Close other programs, or choose a smaller model from `tts models`.")
        else:
            log.error("%s: %s (--debug shows where).", type(error).__name__, error)
        return WRONG_REQUEST if isinstance(error, RequestError) else FAILED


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
