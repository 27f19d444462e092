"""What `synth` and `speak` tell a program: --events as they happen, or the result with --json."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import click

from engines import notices
from engines.errors import RequestError
from tts_cli.commands.console import describe_failure, exit_status, start_logging
from tts_cli.output.deliveries import RuleError
from tts_cli.output.failures import Outlet
from tts_cli.output.formats import STDOUT
from tts_cli.pipeline.events import Events


class Report:
    def __init__(self, stream: BinaryIO, path: str | None, *, with_events: bool) -> None:
        self.stream = stream
        self.path = path
        self.with_events = with_events
        self.as_json = False
        self.events = Events(notices.current(), self._print) if with_events else Events(notices.current())

    def end(self, status: str, result: Mapping[str, Any]) -> None:
        """A file that was not finished is not there. Of a failure, --json prints nothing."""
        path = self.path if status == "done" or self.path in STDOUT else None
        whole = self.events.end(status, {"path": path, **result})
        if self.as_json and not self.with_events and status != "failed":
            self._print(whole)

    def _print(self, row: Mapping[str, Any]) -> None:
        self.stream.write(json.dumps(row).encode() + b"\n")


@contextmanager
def reporting(flags: Mapping[str, Any]) -> Iterator[Report]:
    """The caller ends the report when all has gone well. Events that take stderr have it to themselves."""
    if flags["events"] and flags["dry_run"]:
        raise RequestError("--dry-run speaks nothing, so it has no --events. For its segments, add --json.")
    takes_stderr = flags["output"] in STDOUT
    is_alone = takes_stderr and flags["events"]
    if is_alone:
        start_logging(logging.ERROR)
    with Outlet(os.dup(2 if takes_stderr else 1), "wb") as stream:  # as 1 is redirected meanwhile
        report = Report(stream, flags["output"], with_events=flags["events"])
        try:
            yield report
        except (KeyboardInterrupt, BrokenPipeError):
            with suppress(OSError):
                report.end("interrupted", {})
            raise
        except Exception as error:
            measured = error.report if isinstance(error, RuleError) else {}
            with suppress(OSError):
                report.end("failed", {"error": describe_failure(error), **measured})
            if is_alone:
                raise click.exceptions.Exit(exit_status(error)) from error
            raise
