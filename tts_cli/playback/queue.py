"""Overlapping `tts speak` calls take turns.

Each holds a locked ticket, named KIND-TIME-NAME. The oldest of the kind `turn` may sound, and one that is `paused`
holds up no other. A byte written into a ticket tells its owner to stop.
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
PATIENCE = 3.0  # seconds of waiting before that is mentioned
TURN, PAUSED = "turn", "paused"
# Windows refuses access to a file while it is being deleted.
GONE = (FileNotFoundError, PermissionError) if sys.platform == "win32" else (FileNotFoundError,)


def _tickets(kind: str) -> list[Path]:
    return [path for path in sorted(meeting_place().glob(f"{kind}-*")) if not discard_if_abandoned(path)]


def names() -> list[str]:
    """Of the call that is sounding, then those that wait, then those that are paused, the latest first."""
    return [ticket.name.rpartition("-")[2] for ticket in (*_tickets(TURN), *reversed(_tickets(PAUSED)))]


def _next_time(kind: str) -> int:
    """Later than any in the queue, though Windows' clock may tick only every 16 ms."""
    times = (ticket.name.split("-")[1] for ticket in meeting_place().glob(f"{kind}-*"))
    return max([time.time_ns(), *(int(each) + 1 for each in times if each.isdecimal())])


def _blocks(ticket: Path) -> bool:
    with suppress(*GONE):
        found = ticket.stat()
        return not found.st_size or time.time() - found.st_mtime < GRACE
    return False


def stop_all(kinds: tuple[str, ...] = (TURN, PAUSED)) -> int:
    """Return how many there were."""
    tickets = [ticket for kind in kinds for ticket in _tickets(kind)]
    for ticket in reversed(tickets):  # so that none starts when the one before it ends
        with suppress(*GONE), ticket.open("rb+") as file:
            file.write(b"!")
    return len(tickets)


def wait_for_silence() -> None:
    """Until the calls that were told to stop have gone."""
    deadline = time.monotonic() + GRACE
    while time.monotonic() < deadline and names():
        time.sleep(POLL)


class Ticket:
    def __init__(self) -> None:
        """It stands in no queue, and so always has its turn, until it joins."""
        self.name = os.urandom(4).hex()
        self.path: Path | None = None
        self.held = ExitStack()
        self.lock = threading.Lock()
        self.since = time.monotonic()

    def join(self, kind: str) -> None:
        """At the back."""
        with self.lock:
            if self._is_marked():
                return
            with self.held:
                self.held = ExitStack()
                self.path = self._take(kind)
            self.since = time.monotonic()

    def _take(self, kind: str) -> Path:
        while True:  # another call may clear a ticket away in the moment before it is locked
            path = meeting_place() / f"{kind}-{_next_time(kind):020}-{self.name}"
            path.touch()
            self.held.callback(discard_if_abandoned, path)
            with suppress(BlockingIOError, *GONE):
                hold(path, self.held)
                if path.exists():
                    return path

    def set_paused(self, is_paused: bool) -> None:
        kind = PAUSED if is_paused else TURN
        if self.path and not self.path.name.startswith(kind):
            self.join(kind)

    def has_turn(self) -> bool:
        if not (self.path and any(other < self.path and _blocks(other) for other in _tickets(TURN))):
            return True
        if time.monotonic() > self.since + PATIENCE:
            notices.inform("setup", "Waiting for another `tts speak` to finish. --interrupt cuts it off.")
        return False

    def wait(self) -> None:
        self.since = time.monotonic()
        while not self.has_turn():
            time.sleep(POLL)

    def is_stopped(self) -> bool:
        with self.lock:
            return self._is_marked()

    def _is_marked(self) -> bool:
        with suppress(OSError):
            return bool(self.path and self.path.stat().st_size)
        return False


def interrupt_main() -> None:
    """As SIGTERM would."""
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _watch(ticket: Ticket, done: threading.Event, stop: Callable[[], object]) -> None:
    while not done.wait(POLL):
        if ticket.is_stopped():
            stop()
            return


@contextmanager
def queued(*, interrupt: bool, stop: Callable[[], object] = interrupt_main) -> Iterator[Ticket]:
    """Join the queue. `stop` is called, on another thread, if this call is told to."""
    ticket = Ticket()
    done = threading.Event()
    try:
        try:
            if interrupt:
                stop_all((TURN,))
            ticket.join(TURN)
        except OSError as error:
            message = f"Cannot take turns with other calls, and `tts stop` will not work: {error}."
            notices.warn("setup", message)
        threading.Thread(target=_watch, args=(ticket, done, stop), daemon=True).start()
        yield ticket
    finally:
        done.set()
        ticket.held.close()
