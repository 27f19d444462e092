"""How one tts process calls another, on a channel that only this user can open: a Unix socket, or a named pipe.

A message is JSON and some bytes, so nothing that a peer sends is run. A warm call imports this, so it is light.
"""

import json
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from tts_cli.config.runtime_dir import meeting_place

if sys.platform == "win32":
    from tts_cli.config.channel.named_pipe import Connection, Listener, connect
else:
    from tts_cli.config.channel.unix_socket import Connection, Listener, connect

LENGTHS = struct.Struct("<II")  # of a message's JSON and of its bytes, which follow
BLOCK = 1 << 18  # bytes that are read at a time, at most


class Message(NamedTuple):
    kind: str
    content: Any
    data: bytes


class Link:
    """Messages over a connection. Several threads may send. Whatever goes wrong is an OSError."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.sending = threading.Lock()

    def set_timeout(self, seconds: float) -> None:
        self.connection.settimeout(seconds)

    def send(self, kind: str, content: Any = None, data: bytes = b"") -> None:
        text = json.dumps([kind, content]).encode()
        with self.sending:
            self.connection.sendall(LENGTHS.pack(len(text), len(data)) + text + data)

    def receive(self) -> Message:
        text_length, data_length = LENGTHS.unpack(self._read(LENGTHS.size))
        try:
            kind, content = json.loads(self._read(text_length))
        except (TypeError, ValueError) as error:
            raise ConnectionError("what it sent is not a message") from error
        return Message(str(kind), content, self._read(data_length))

    def _read(self, length: int) -> bytes:
        blocks = []
        while length:
            block = self.connection.recv(min(length, BLOCK))
            if not block:
                raise ConnectionError("it stopped before the end")
            blocks.append(block)
            length -= len(block)
        return b"".join(blocks)

    def close(self) -> None:
        self.connection.close()


def address(name: str) -> Path:
    """The socket, or the file that names the pipe. A process that is killed leaves it behind."""
    return meeting_place(create=False) / name


def call(name: str, timeout: float) -> Link:
    """The timeout, in seconds, is also the link's."""
    return Link(connect(address(name), timeout))


@contextmanager
def answering(name: str, answer: Callable[[Link], None]) -> Iterator[None]:
    """Meanwhile each call is answered on a thread of its own, and then closed. The name must be ours alone."""
    path = meeting_place() / name
    path.unlink(missing_ok=True)
    closed = threading.Event()
    threading.Thread(target=_accept, args=(Listener(path), closed, answer), daemon=True).start()
    try:
        yield
    finally:
        closed.set()
        with suppress(OSError):
            connect(path, 1).close()  # wakes the thread
        with suppress(OSError):  # on Windows, a caller has it open
            path.unlink()


def _accept(listener: Listener, closed: threading.Event, answer: Callable[[Link], None]) -> None:
    def serve(link: Link) -> None:
        with suppress(OSError), closing(link):
            if not closed.is_set():
                answer(link)

    with closing(listener):
        while not closed.is_set():
            try:
                link = Link(listener.accept())
            except OSError:  # there are no descriptors left for now
                closed.wait(0.1)
            else:
                threading.Thread(target=serve, args=(link,), daemon=True).start()
