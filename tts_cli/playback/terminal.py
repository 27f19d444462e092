"""A player's terminal: when its keys are taken and its screen is shown, and Ctrl-Z."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from queue import SimpleQueue

from engines.errors import TtsError
from tts_cli.playback.controls import Controls
from tts_cli.playback.keys import HELP, Keyboard
from tts_cli.playback.screen import Screen
from tts_cli.text.replay import Replay

REMARK = (
    100  # letters. Less is over before a key is found, and what is typed meanwhile is meant for the shell
)


class Terminal:
    def __init__(
        self,
        keyboard: Keyboard,
        controls: Controls,
        text: Replay,
        show: Callable[[str], object] | None,
        away: Callable[[], AbstractContextManager[None]],
        *,
        is_document: bool,
    ) -> None:
        """With no `show`, only a key that asks for it prints anything. `away` surrounds a suspension."""
        self.away = away
        self.keyboard = keyboard
        self.controls = controls
        self.player = controls.player
        self.text = text
        self.screen = Screen(controls, text, show) if show else None
        self.is_document = is_document
        self.moves = SimpleQueue[str | None]()
        self.replies = SimpleQueue[str]()
        self.is_to_suspend = False
        self.was_playing = False  # until then
        self.has_shown = False

    @contextmanager
    def attached(self) -> Iterator[None]:
        if self._wants_keys():
            self.keyboard.prepare()
        self.player.watchers.append(self._update)
        threading.Thread(target=self._make_moves, daemon=True).start()
        try:
            with _on_suspend(self._note_suspend):
                yield
        finally:
            self.moves.put(None)
            self.keyboard.close()

    def _wants_keys(self) -> bool:
        """The program that writes to a pipe may read the terminal too, so it has the keys whenever we wait for it."""
        if self.text.is_whole:
            return self.is_document or len(self.text.letters()) >= REMARK
        if self.player.is_starved:
            return False
        caption = self.player.caption
        return (
            self.keyboard.is_taken or len(self.text.letters()) - (caption.offset if caption else 0) >= REMARK
        )

    def _update(self) -> None:
        if self.is_to_suspend:
            self._suspend()
            return
        if not self.keyboard.is_foreground:
            self.keyboard.give_back()
            return
        if self._wants_keys():
            self.keyboard.take()
        else:
            self.keyboard.give_back()
        for action in self.keyboard.actions():
            self._do(action)
        self._show()

    def _show(self) -> None:
        is_worth_it = self.keyboard.is_taken and (self.player.cuts or len(self.text.letters()) >= REMARK)
        if self.screen and is_worth_it and not self.has_shown:
            self.has_shown = True
            self.screen.show("[Space pauses, q quits, and ? lists the keys]")
        if self.screen and self.has_shown:
            self.screen.update()
        while self.screen and not self.replies.empty():
            self.screen.show(f"[{self.replies.get()}]")

    def _do(self, action: str) -> None:
        if action == "quit":
            raise KeyboardInterrupt
        if action == "help":
            print(HELP, file=sys.stderr)
        elif action.startswith(("next", "back")):
            self.moves.put(action)
        else:
            self.controls.do(action)

    def _make_moves(self) -> None:
        """Off the playing thread, as the sound goes on until a move's end is found."""
        for action in iter(self.moves.get, None):
            try:
                self.controls.do(action)
            except TtsError as error:
                if self.moves.empty():  # of a key that is held down, only the last
                    self.replies.put(str(error))

    def _note_suspend(self) -> None:
        self.is_to_suspend = True

    def _suspend(self) -> None:
        """It pauses first, so that the place is exact and no other call is held up."""
        if not self.player.is_silent:
            self.was_playing = self.was_playing or not self.player.is_paused
            self.player.steer(is_paused=True)
            return
        self.keyboard.give_back()
        with self.away(), _on_suspend(None):
            os.kill(os.getpid(), signal.SIGTSTP)
        self.player.steer(is_paused=not self.was_playing)
        self.is_to_suspend = self.was_playing = False


@contextmanager
def _on_suspend(handle: Callable[[], None] | None) -> Iterator[None]:
    """None is the system's own way, which stops the process."""
    if sys.platform == "win32":
        yield
        return
    before = signal.signal(signal.SIGTSTP, (lambda *_: handle()) if handle else signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, before)
