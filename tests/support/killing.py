"""Run a command that is killed just before its Nth change to the working folder."""

import multiprocessing
import os
import signal
import sys

from tests.support.programs import require_posix

MODULES = "main", "commands.speaking", "pipeline.runner", "pipeline.stages.chain", "output.recording"
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")


def was_killed(changes, *arguments):
    """False if it succeeded with fewer changes than that."""
    require_posix("fork")
    server = multiprocessing.get_context("forkserver")  # so that tts is imported once
    server.set_forkserver_preload(["filelock", "soundfile", *(f"tts_cli.{name}" for name in MODULES)])
    child = server.Process(target=_run, args=(changes, list(map(str, arguments)), dict(os.environ)))
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


def _run(left, arguments, environment):
    from tts_cli.main import run

    def count(event, details):
        nonlocal left
        is_change = event in CHANGES or (event == "open" and details[2] & os.O_CREAT)
        if is_change and not isinstance(details[0], int) and os.path.abspath(details[0]).startswith(here):
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)
            left -= 1

    here = os.getcwd() + os.sep
    os.environ.clear()
    os.environ.update(environment)
    sys.addaudithook(count)
    sys.exit(run(arguments))
