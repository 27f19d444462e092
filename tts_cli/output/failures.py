"""What a write that failed means."""

import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def broken_pipes() -> Iterator[None]:
    """For around a write: Windows says only "invalid argument" if the pipe's reader has gone."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
        raise


class Outlet(io.FileIO):
    """A descriptor that may be a pipe."""

    def write(self, data: Any, /) -> int:
        with broken_pipes():
            return super().write(data)


def cannot_write(name: object, error: OSError) -> str:
    remedy = "Close it" if error.errno == errno.EBUSY else "Make room"
    return f"Cannot write {name}: {error.strerror}. {remedy}, or choose another place."
