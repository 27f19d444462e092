"""Overlapping `tts speak` calls take turns.

Each holds a locked ticket, named by the time it came. A byte written into a ticket tells its owner to stop.
"""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from engines import notices
from engines.storage.atomic import discard_if_abandoned, hold
from tts_cli.config.runtime_dir import meeting_place

POLL = 0.02  # seconds
GRACE = 1.0  # seconds that a call which was told to stop is waited for


def _tickets() -> list[Path]:
    return [path for path in sorted(meeting_place().glob("turn-*")) if not discard_if_abandoned(path)]


def _blocks(ticket: Path) -> bool:
    with suppress(FileNotFoundError):
        found = ticket.stat()
        return not found.st_size or time.time() - found.st_mtime < GRACE
    return False


def stop_all() -> int:
    """Stop the call that is speaking and those that are waiting. Return how many there were."""
    tickets = _tickets()
    for ticket in reversed(tickets):  # so that none starts when the one before it ends
        with suppress(FileNotFoundError), ticket.open("rb+") as file:
            file.write(b"!")
    return len(tickets)


def wait_for_silence() -> None:
    """Until the calls that were told to stop have gone."""
    deadline = time.monotonic() + GRACE
    while time.monotonic() < deadline and _tickets():
        time.sleep(POLL)


def _take_ticket(stack: ExitStack) -> Path:
    while True:  # another call may clear a ticket away in the moment before it is locked
        ticket = meeting_place() / f"turn-{time.time_ns():020}-{os.getpid()}"
        ticket.touch()
        stack.callback(discard_if_abandoned, ticket)
        with suppress(BlockingIOError, FileNotFoundError):
            hold(ticket, stack)
            if ticket.exists():
                return ticket


def _watch(ticket: Path, done: threading.Event) -> None:
    with suppress(OSError):
        while not done.wait(POLL):
            if ticket.stat().st_size:
                if sys.platform == "win32":
                    _thread.interrupt_main(signal.SIGTERM)
                else:
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
                return


@contextmanager
def queued(*, interrupt: bool) -> Iterator[Callable[[], None]]:
    """Join the queue. Yields a function that returns when it is this call's turn."""

    def wait() -> None:
        waited = 0
        while any(other < ticket and _blocks(other) for other in _tickets()):
            waited += 1
            if waited == round(3 / POLL):
                notices.inform("setup", "Waiting for another `tts speak` to finish. --interrupt cuts it off.")
            time.sleep(POLL)

    with ExitStack() as stack:
        try:
            if interrupt:
                stop_all()
            ticket = _take_ticket(stack)
        except OSError as error:
            notices.warn(
                "setup", f"Cannot take turns with other calls, and `tts stop` will not work: {error}."
            )
        else:
            done = threading.Event()
            stack.callback(done.set)
            threading.Thread(target=_watch, args=(ticket, done), daemon=True).start()
            yield wait
            return
        yield lambda: None
