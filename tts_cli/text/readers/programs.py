"""Run an optional program that reads what we cannot. It gets no shell, and only so much time."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from engines.errors import RequestError


@dataclass(frozen=True)
class Program:
    name: str
    title: str
    debian: str  # its package
    homebrew: str
    winget: str
    folders: tuple[str, ...] = ()  # where its installers put it, off the PATH

    def find(self) -> str | None:
        return shutil.which(self.name) or shutil.which(self.name, path=os.pathsep.join(self.folders))

    @property
    def install_command(self) -> str:
        commands = {"darwin": f"brew install {self.homebrew}", "win32": f"winget install {self.winget}"}
        return commands.get(sys.platform, f"sudo apt install {self.debian}")

    def run(
        self,
        arguments: Sequence[str],
        subject: str,
        *,
        seconds: float,
        data: bytes = b"",
        variables: Mapping[str, str],
    ) -> subprocess.CompletedProcess[bytes]:
        """`subject` is what it reads, for messages. `data` is its stdin."""
        try:
            process = subprocess.Popen(
                [self.find() or self.name, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            raise RequestError(
                f"Cannot start {self.title} ({error.strerror}). Install it again: {self.install_command}"
            ) from error
        with process:
            try:
                output, errors = process.communicate(data, seconds)
            except subprocess.TimeoutExpired as error:
                raise RequestError(
                    f"{self.title} was stopped after {seconds:g} s on {subject}. "
                    "Get a fresh copy, or convert it yourself."
                ) from error
            finally:
                _stop(process)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With the workers that it started."""
    if process.returncode is not None:
        return
    if sys.platform == "win32":
        process.kill()
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def last_words(result: subprocess.CompletedProcess[bytes]) -> str:
    """What a program that failed gave as the cause."""
    lines = result.stderr.decode(errors="replace").strip().splitlines()
    return "".join(filter(str.isprintable, lines[-1]))[:200] if lines else f"status {result.returncode}"
