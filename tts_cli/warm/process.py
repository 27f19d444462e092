"""The warm process's channel: who holds it, and how that process is started and ended.

A lock, which the system lets go when its owner dies, says whether anyone is there. Files left behind mean nothing.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from engines.machine import folder
from engines.storage.atomic import hold
from tts_cli.config import channel
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.warm import install

CHANNEL = "socket"
if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": 0x08000200}  # CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
    ENDINGS = [signal.SIGTERM]  # which there is by force
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}
    ENDINGS = [signal.SIGTERM, signal.SIGKILL]


def owner() -> int | None:
    """The id of the process that holds the channel; 0 if it has only just begun."""
    with suppress(FileNotFoundError), ExitStack() as stack:
        lock = meeting_place(create=False) / "owner"
        try:
            hold(lock, stack, shared=True)
        except BlockingIOError:
            return int(lock.read_text() or 0)
    return None


def _until(happened: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not happened():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


@contextmanager
def claim(answer: Callable[[channel.Link], None]) -> Iterator[bool]:
    """Answer commands meanwhile, unless another process does. Yields whether this one does."""

    def locked() -> bool:
        with suppress(BlockingIOError):
            hold(lock, stack)
            return True
        return False

    lock = meeting_place() / "owner"
    lock.touch()
    with ExitStack() as stack:
        if not _until(locked, 0.1):  # a caller may be looking at the lock
            yield False
            return
        lock.write_text(str(os.getpid()))
        with channel.answering(CHANNEL, answer):
            yield True


def _listens() -> bool:
    with suppress(OSError):
        channel.call(CHANNEL, 1).close()
        return True
    return False


def start(idle_seconds: float) -> None:
    """Start a background process, unless there is one. It shares no descriptor, folder or session with us."""
    if owner() is not None:
        _until(_listens, 1)
        return
    import subprocess

    paths = install.variables()
    if os.environ.get("TTS_HOME"):
        paths["TTS_HOME"] = str(folder("config").absolute())
    command = [
        sys.executable,
        "-P",
        "-m",
        "tts_cli",
        "serve",
        "--no-config",
        "--background",
        str(idle_seconds),
    ]
    log = meeting_place() / "log"
    with log.open("wb") as errors:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd=Path(sys.executable).anchor,
            env=os.environ | paths,
            **DETACHED,
        )
    if not _until(lambda: _listens() or child.poll(), 20) or child.poll():
        raise OSError(f"it did not start; see {log}")


def stop() -> bool:
    """End the process, by force if it is hung. Return whether there was one."""
    _until(lambda: owner() != 0, 2)
    process = owner()
    if not process:
        return False
    for number in ENDINGS:
        with suppress(OSError if sys.platform == "win32" else ProcessLookupError):  # it has gone
            os.kill(process, number)
        if _until(lambda: owner() != process, 3):
            break
    return True
