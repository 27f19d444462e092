"""What the commands print: results on stdout, and everything else on stderr."""

import codecs
import io
import json
import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from engines.errors import RequestError, TtsError
from tts_cli.output.failures import Outlet

if TYPE_CHECKING:
    from tts_cli.models.store import ModelStore

LOGGERS = ("tts_cli", "engines")
FAILED, WRONG_REQUEST = 1, 2


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"tts: {record.getMessage()}", err=True)


def start_logging(level: int = logging.INFO) -> logging.Logger:
    for log in map(logging.getLogger, LOGGERS):
        log.handlers = [_Stderr()]
        log.propagate = False
        log.setLevel(level)
    return logging.getLogger(LOGGERS[0])


def describe_failure(error: Exception) -> str:
    if isinstance(error, TtsError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or choose a smaller model from `tts models`."
    return f"{type(error).__name__}: {error} (--debug shows where)."


def exit_status(error: Exception) -> int:
    return WRONG_REQUEST if isinstance(error, RequestError) else FAILED


def model_store(context: click.Context | None = None) -> "ModelStore":
    """The one that `main.run` was given, or else this command's own. A warm call never needs it."""
    from tts_cli.models.store import ModelStore

    return (context or click.get_current_context()).find_root().ensure_object(ModelStore)


def widen_stdout() -> None:
    """A narrow encoding, such as Windows gives a redirected stdout, cannot hold every text."""
    if sys.platform == "win32" and sys.stdout and not sys.stdout.isatty():
        pipe = io.BufferedWriter(Outlet(sys.stdout.fileno(), "wb", closefd=False))
        sys.stdout = io.TextIOWrapper(pipe, "utf-8", "backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and codecs.lookup(sys.stdout.encoding).name != "utf-8":
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def shows_bars() -> bool:
    return sys.stderr.isatty() and logging.getLogger(LOGGERS[0]).isEnabledFor(logging.INFO)


@contextmanager
def private_stdout() -> Iterator[BinaryIO]:
    """The real stdout, while whatever a library prints, even from C, goes to stderr."""
    sys.stdout.flush()
    stream = io.BufferedWriter(Outlet(os.dup(1), "wb"))
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield stream
            stream.flush()
    finally:
        if sys.platform != "win32":
            import ctypes

            ctypes.CDLL(None).fflush(None)
        os.dup2(stream.fileno(), 1)
        with suppress(OSError):
            stream.close()


def print_json(row: Mapping[str, Any], *, err: bool = False) -> None:
    click.echo(json.dumps(row), err=err)


def print_rows(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], as_json: bool) -> None:
    """Every field as JSON, or the named columns as a table."""
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        table = [[name.replace("_", " ").upper() for name in columns]]
        table += [[_cell(row[name]) for name in columns] for row in rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for line in table:
            click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ",".join(value) or "-"
    return "-" if value is None else str(value)
