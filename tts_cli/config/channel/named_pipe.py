"""The channel on Windows. multiprocessing's pipes will not do: by default, everyone may read a pipe.

All users' pipes are in one list, where a name goes to whoever asks first. So ours has a random name, kept in a
file of the private folder. Another user could still take that name once we have gone, so a caller checks who owns
the pipe before it sends anything.
"""

import _winapi
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tts_cli.config import windows_access

assert sys.platform == "win32"
PREFIX = "\\\\.\\pipe\\tts-"
BUFFER = 1 << 16  # bytes, each way
WAKE = 20  # milliseconds. A signal, such as Ctrl-C or `tts stop`, does not end a wait
PIPE_REJECT_REMOTE_CLIENTS = 0x8
NO_IMPERSONATION = 0x110000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION


class Connection:
    """One end of a pipe, with a socket's methods. It is overlapped, so that a read does not hold up a write."""

    def __init__(self, handle: int) -> None:
        self.handle: int | None = handle
        self.timeout = math.inf
        self.lock = threading.Lock()  # a closed handle's number is soon another's

    def settimeout(self, seconds: float) -> None:
        self.timeout = seconds

    def recv(self, size: int) -> bytes:
        try:
            return self._complete(_winapi.ReadFile, size).getbuffer()
        except BrokenPipeError:
            return b""

    def sendall(self, data: bytes) -> None:
        self._complete(_winapi.WriteFile, data)

    def _complete(self, begin: Callable[..., Any], argument: object) -> Any:
        deadline = time.monotonic() + self.timeout
        with self.lock:
            if self.handle is None:
                raise ConnectionError("the pipe is closed")
            operation, _ = begin(self.handle, argument, overlapped=True)
        try:
            while _winapi.WaitForSingleObject(operation.event, WAKE) == _winapi.WAIT_TIMEOUT:
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
        except BaseException:
            with self.lock, suppress(OSError):
                if self.handle is not None:
                    operation.cancel()
                operation.GetOverlappedResult(True)
            raise
        if operation.GetOverlappedResult(True)[1]:
            raise ConnectionError("the pipe is closed")
        return operation

    def close(self) -> None:
        with self.lock:
            if self.handle is not None:
                _winapi.CloseHandle(self.handle)
            self.handle = None


def connect(path: Path, timeout: float) -> Connection:
    token = path.read_bytes()
    if not token.isalnum():
        raise ConnectionRefusedError(f"{path} names no pipe")
    handle = _open(PREFIX + token.decode(), timeout)
    if not windows_access.owns_handle(handle):
        _winapi.CloseHandle(handle)
        raise PermissionError(f"the pipe that {path} names is another user's")
    connection = Connection(handle)
    connection.settimeout(timeout)
    return connection


def _open(name: str, timeout: float) -> int:
    deadline = time.monotonic() + timeout
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | NO_IMPERSONATION
    while time.monotonic() < deadline:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        with suppress(OSError):  # another caller has just taken the instance that was waiting
            _winapi.WaitNamedPipe(name, WAKE)
    raise TimeoutError("timed out")


class Listener:
    def __init__(self, path: Path) -> None:
        token = os.urandom(16).hex()
        self.name = PREFIX + token
        self.waiting = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        try:
            path.write_text(token)
        except OSError:
            self.close()
            raise

    def _instance(self, flags: int = 0) -> int:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        sizes = _winapi.PIPE_UNLIMITED_INSTANCES, BUFFER, BUFFER
        with windows_access.private() as attributes:
            return _winapi.CreateNamedPipe(
                self.name, flags, PIPE_REJECT_REMOTE_CLIENTS, *sizes, 0, attributes
            )

    def accept(self) -> Connection:
        with suppress(BrokenPipeError):  # the caller has already left, which the first read will find
            _winapi.ConnectNamedPipe(self.waiting, overlapped=True).GetOverlappedResult(True)
        connected, self.waiting = self.waiting, self._instance()  # so the name is never free
        return Connection(connected)

    def close(self) -> None:
        _winapi.CloseHandle(self.waiting)
