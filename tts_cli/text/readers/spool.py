"""A copy on disk of an input whose index is at its end, so that it can come from a pipe."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from engines.errors import RequestError
from tts_cli.text.formats import InputFormat

# What reading a damaged ZIP archive raises.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, RuntimeError)


@contextmanager
def spooled(blocks: Iterable[bytes], row: InputFormat, name: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        copy(blocks, file, row, name)
        file.seek(0)
        yield file


def copy(blocks: Iterable[bytes], file: IO[bytes], row: InputFormat, name: str) -> None:
    for block in blocks:
        file.write(block)
        if row.limit and file.tell() > row.limit:
            raise RequestError(
                f"{name} is over {row.limit // 10**6:,} MB, the limit for {row.title}. Split it."
            )
