"""The channel on Linux and macOS. The socket's folder is what keeps other users out."""

import socket
import sys
from contextlib import ExitStack
from pathlib import Path

assert sys.platform != "win32"
Connection = socket.socket


def connect(path: Path, timeout: float) -> Connection:
    with ExitStack() as stack:
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(timeout)
        connection.connect(str(path))
        stack.pop_all()
    return connection


class Listener:
    def __init__(self, path: Path) -> None:
        with ExitStack() as stack:
            self.socket = stack.enter_context(socket.socket(socket.AF_UNIX))
            self.socket.bind(str(path))
            path.chmod(0o600)
            self.socket.listen(128)
            stack.pop_all()

    def accept(self) -> Connection:
        return self.socket.accept()[0]

    def close(self) -> None:
        self.socket.close()
