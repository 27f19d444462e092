"""What the listener sees: plain lines that scroll, with no colour and no redrawing, for a screen reader's sake."""

import shutil
import textwrap
from collections.abc import Callable

from tts_cli.pipeline.chunks import Caption
from tts_cli.playback.controls import Controls
from tts_cli.text.length import duration_text
from tts_cli.text.printable import printable
from tts_cli.text.replay import Replay

WIDEST = 80  # columns, as longer lines are hard to follow
HEADER_EVERY = 8  # segments
USUAL_SECONDS, USUAL_LETTERS = 15.0, 200  # the pace that is assumed until some speech has been made


class Screen:
    def __init__(self, controls: Controls, text: Replay, show: Callable[[str], object]) -> None:
        self.controls = controls
        self.text = text
        self.show = show
        self.caption: Caption | None = None  # the last that was shown
        self.cuts = 0  # the player's, by then
        self.moves = 0
        self.since_header = 0

    def update(self) -> None:
        player = self.controls.player
        caption = player.reached
        if not caption:
            return
        last = self.caption or caption
        is_new = not self.caption or caption.index != last.index or player.moves != self.moves
        is_due = is_new and self.since_header >= HEADER_EVERY
        if not self.caption or is_due or player.cuts != self.cuts or caption.chapter != last.chapter:
            self.show(self._header(caption))
            self.since_header = 0
        if is_new:
            width = min(WIDEST, shutil.get_terminal_size().columns - 1)
            self.show(textwrap.fill(printable(caption.written), max(width, 1), break_on_hyphens=False))
            self.since_header += 1
        self.caption = caption
        self.cuts = player.cuts
        self.moves = player.moves

    def _header(self, caption: Caption) -> str:
        controls = self.controls
        parts = ["Paused"] if controls.player.is_paused else []
        if caption.title or caption.chapter > 1:
            parts.append(printable(caption.title) or f"Chapter {caption.chapter}")
        parts.append(self._place(caption))
        if controls.speed != 1:
            parts.append(f"speed {controls.speed:g}")
        return f"[{' | '.join(parts)}]"

    def _place(self, caption: Caption) -> str:
        if not self.text.is_whole:
            return f"sentence {caption.index + 1}"
        player = self.controls.player
        total = max(1, len(self.text.letters()), caption.offset)
        seconds = player.tape.seconds + USUAL_SECONDS / self.controls.made_at
        seconds_a_letter = seconds / (player.tape.letters + USUAL_LETTERS) / player.pace
        left = duration_text((total - caption.offset) * seconds_a_letter)
        return f"{100 * caption.offset // total}% | {left} left"
