"""What a write that failed means."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def broken_pipes() -> Iterator[None]:
    """Windows calls a write to a pipe whose reader has gone an invalid argument. Here it is a BrokenPipeError."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not (error.filename or error.winerror):
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
        raise


def cannot_write(name: object, error: OSError) -> str:
    remedy = "Close it" if error.errno == errno.EBUSY else "Make room"
    return f"Cannot write {name}: {error.strerror}. {remedy}, or choose another place."
