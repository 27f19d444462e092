"""The terminal's keys, as the names of actions. While they are taken, Ctrl-C and Ctrl-Z stay signals."""

import os
import sys
from contextlib import suppress
from typing import Any, TextIO

KEYS = {
    " ": "toggle",
    "left": "back",
    "right": "next",
    "up": "back-paragraph",
    "down": "next-paragraph",
    "pageup": "back-chapter",
    "pagedown": "next-chapter",
    **dict.fromkeys("+=", "faster"),
    **dict.fromkeys("-_", "slower"),
    **dict.fromkeys("qQ", "quit"),
    "?": "help",
}
HELP = """\
Space: pause or play.
Left, Right: a sentence back or on.
Up, Down: a paragraph.
PgUp, PgDn: a chapter.
+ and -: faster and slower.
q: quit."""


def open_keyboard() -> "Keyboard | None":
    """None if the process has no terminal."""
    with suppress(OSError):
        return Keyboard(open("CONIN$" if sys.platform == "win32" else "/dev/tty", encoding="utf-8"))
    return None


class Keyboard:
    def __init__(self, terminal: TextIO) -> None:
        self.terminal = terminal
        self.modes: list[Any] | None = None  # the terminal's own, while the keys are taken
        self.is_taken = False
        self.input: Any = None

    @property
    def is_foreground(self) -> bool:
        with suppress(OSError):  # the terminal has gone
            return sys.platform == "win32" or os.tcgetpgrp(self.terminal.fileno()) == os.getpgrp()
        return False

    def prepare(self) -> None:
        """The import takes a tenth of a second, which is better spent before the sound starts."""
        if not self.input:
            from prompt_toolkit.input import create_input

            self.input = create_input(self.terminal)

    def take(self) -> None:
        if self.is_taken:
            return
        self.prepare()
        self.is_taken = True
        if sys.platform != "win32":  # where keys are read unechoed in any mode
            import termios
            import tty

            self.modes = termios.tcgetattr(self.terminal)
            tty.setcbreak(self.terminal, termios.TCSANOW)

    def give_back(self) -> None:
        """From the background that would stop the process, and the shell has set its own modes by then."""
        if sys.platform != "win32" and self.modes and self.is_foreground:
            import termios

            with suppress(termios.error):
                termios.tcsetattr(self.terminal, termios.TCSANOW, self.modes)
        self.modes = None
        self.is_taken = False

    def actions(self) -> list[str]:
        """Of the keys that have been pressed. It does not wait."""
        presses = self.input.read_keys() if self.is_taken else ()
        return [KEYS[press.key] for press in presses if press.key in KEYS]

    def close(self) -> None:
        self.give_back()
        self.terminal.close()
