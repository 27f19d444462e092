"""An interactive shell on a pseudo-terminal, with job control, as a user has."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.processes import PROGRAM, until

if sys.platform != "win32":
    import termios

LEFT, RIGHT, UP, DOWN = "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
PAGE_UP, PAGE_DOWN, CTRL_C, CTRL_Z = "\x1b[5~", "\x1b[6~", "\x03", "\x1a"


class Terminal:
    """The shell is dash, which edits no lines, and so never sets or mends the terminal's modes itself."""

    def __init__(self):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.first_modes = self.modes()
        self.output = b""
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        self.shell = subprocess.Popen(
            ["/bin/dash", "-i"], env=os.environ | {"PS1": "ready> ", "PATH": path}, preexec_fn=self._log_in
        )
        threading.Thread(target=self._read, daemon=True).start()
        self.shows("ready> ")

    def _log_in(self):
        for number in (signal.SIGINT, signal.SIGTSTP, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        os.login_tty(self.slave)

    def _read(self):
        with suppress(OSError):
            while data := os.read(self.master, 4096):
                self.output += data

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if os.getsid(int(stat.parent.name)) == self.shell.pid:
                    os.kill(int(stat.parent.name), signal.SIGKILL)
        self.shell.wait()
        os.close(self.slave)
        os.close(self.master)

    @property
    def text(self):
        """Without what the tone engine prints."""
        text = self.output.decode(errors="replace").replace("\r\n", "\n")
        return re.sub(r"chatter from (Python|C)\n?", "", text)

    @property
    def job(self):
        """The process group in the foreground."""
        return os.tcgetpgrp(self.master)

    def modes(self):
        return termios.tcgetattr(self.slave)

    def has_lent_keys(self):
        return self.modes() != self.first_modes

    def press(self, keys):
        """What was shown before is forgotten."""
        self.output = b""
        os.write(self.master, keys.encode())

    def run(self, line):
        self.press(line + "\n")

    def shows(self, text):
        try:
            return until(lambda: text in self.text)
        except AssertionError:
            raise AssertionError(f"{text!r} never came after {self.text!r}") from None

    def status(self):
        """Of the command, once it has ended."""
        self.shows("ready> ")
        self.run("echo status=$?")
        return int(until(lambda: re.search(r"status=(\d+)\nready> ", self.text))[1])
