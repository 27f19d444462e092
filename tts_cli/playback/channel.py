"""How `tts player` reaches a `tts speak`: an action's name goes one way, and JSON comes back.

It is a socket in the user's private folder. On Windows it is a named pipe, to which by default no other user may write.
"""

import json
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Listener
from typing import Any

from engines.errors import TtsError
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.playback import queue

Answer = dict[str, Any]
LONGEST_ACTION = 64  # bytes
REQUEST_WAIT = 1.0  # seconds
ANSWER_WAIT = 10.0  # seconds; a move through a long book takes a few


def _address(name: str) -> str:
    return (
        rf"\\.\pipe\tts-player-{name}" if sys.platform == "win32" else str(meeting_place() / f"player-{name}")
    )


def ask(action: str) -> Answer | None:
    """Of the player that is sounding, or else the one that was paused last. None if there is neither."""
    for name in queue.names():
        with (
            suppress(OSError, EOFError),
            Client(_address(name)) as connection,
        ):  # it may be starting or ending
            connection.send_bytes(action.encode())
            if not connection.poll(ANSWER_WAIT):
                raise TtsError("The player does not answer. If it is suspended, bring it back with `fg`.")
            return json.loads(connection.recv_bytes())
    return None


@contextmanager
def answering(name: str, answer: Callable[[str], Answer]) -> Iterator[None]:
    """`name` is that of the call's ticket. Raises OSError if the channel cannot be opened."""
    _sweep()
    closed = threading.Event()
    with Listener(_address(name), backlog=16) as listener:
        threading.Thread(target=_accept, args=(listener, closed, answer), daemon=True).start()
        try:
            yield
        finally:
            closed.set()
            with suppress(OSError):
                Client(listener.address).close()  # wakes the thread


def _sweep() -> None:
    """Delete the sockets of players that were killed. A ticket is older than its socket, so those are listed first."""
    sockets = list(meeting_place().glob("player-*"))
    living = queue.names()
    for path in sockets:
        if path.name.removeprefix("player-") not in living:
            path.unlink(missing_ok=True)


def _accept(listener: Listener, closed: threading.Event, answer: Callable[[str], Answer]) -> None:
    def serve(connection: Any) -> None:
        with suppress(OSError, EOFError), connection:
            if connection.poll(REQUEST_WAIT):
                action = connection.recv_bytes(LONGEST_ACTION).decode(errors="replace")
                connection.send_bytes(json.dumps(answer(action)).encode())

    while not closed.is_set():
        try:
            threading.Thread(target=serve, args=(listener.accept(),), daemon=True).start()
        except OSError:
            closed.wait(queue.POLL)
