"""The one set of actions on a player, for keys and `tts player` alike."""

import threading
from collections.abc import Callable
from typing import Any

from engines.errors import RequestError, TtsError
from tts_cli.pipeline.chunks import Caption
from tts_cli.playback.outline import Outline
from tts_cli.playback.player import Player

STEP = 0.1  # of the speed
SPEEDS = 0.25, 4.0
FARTHEST = 20_000  # segments in one move, as a pipe may never end
UNITS: dict[str, Callable[[Caption], int]] = {
    "sentence": lambda caption: caption.sentence,
    "paragraph": lambda caption: caption.paragraph.first,
    "chapter": lambda caption: caption.chapter,
}


class Controls:
    def __init__(self, player: Player, outline: Outline | None, speed: float) -> None:
        """With no `outline` it cannot move. `speed` is the one that the speech is made at."""
        self.player = player
        self.outline = outline
        self.made_at = round(speed, 2)
        self.lock = threading.Lock()
        self.moving = threading.Lock()  # apart, so that a pause never waits for a long move

    @property
    def speed(self) -> float:
        return round(self.made_at * self.player.pace, 2)

    def answer(self, action: str) -> dict[str, Any]:
        """The status after the action, or why that could not be done."""
        try:
            self.do(action)
        except TtsError as error:
            return {"error": str(error)}
        return self.status()

    def status(self) -> dict[str, Any]:
        caption = self.player.caption
        return {
            "state": "paused" if self.player.is_paused else "playing",
            "index": caption.index if caption else 0,
            "written": caption.written if caption else "",
            "chapter": caption.chapter if caption else 1,
            "speed": self.speed,
        }

    def do(self, action: str) -> None:
        """Any thread may call it. A move can take seconds, the first time that it goes far into a book."""
        if action == "status":
            return
        direction, _, unit = action.partition("-")
        unit = unit or "sentence"
        if direction in ("next", "back") and unit in UNITS:
            self._move(unit, is_forward=direction == "next")
        else:
            with self.lock:
                self._set(action)

    def _set(self, action: str) -> None:
        player = self.player
        if action in ("pause", "play", "toggle"):
            player.steer(is_paused=not player.is_paused if action == "toggle" else action == "pause")
        elif action == "faster":
            self._set_speed(min(self.speed + STEP, SPEEDS[1]))
        elif action == "slower":
            self._set_speed(max(self.speed - STEP, SPEEDS[0]))
        else:
            raise RequestError(f"The player has no action {action!r}.")

    def _set_speed(self, speed: float) -> None:
        """Rounded, so that back at the first speed the audio is not stretched at all."""
        self.player.steer(pace=round(speed, 2) / self.made_at)

    def _move(self, unit: str, *, is_forward: bool) -> None:
        if not self.outline:
            raise TtsError(
                "It cannot move while it keeps a copy or plays a preview. Leave out -o and --preview."
            )
        with self.moving, self.player.tape.unsettled():
            here = self.player.caption
            if not here:
                raise TtsError("It has not begun to speak. Try again in a moment.")
            there = self._after(here, unit) if is_forward else self._before(here, unit)
            if not there:
                raise TtsError(f"There is no next {unit}.")
            self.player.steer(to=there)

    def _after(self, here: Caption, unit: str) -> Caption | None:
        key = UNITS[unit]
        for index in range(here.index + 1, here.index + FARTHEST):
            caption = self._caption(index)
            if not caption or key(caption) != key(here):
                return caption
        return None

    def _before(self, here: Caption, unit: str) -> Caption:
        """The start of the unit that holds the sentence before this one."""
        key = UNITS[unit]
        there = self._caption(max(0, here.sentence - 1)) or here
        if unit != "chapter":  # whose start a caption does not know
            return self._caption(key(there)) or there
        while there.index and (earlier := self._caption(there.index - 1)) and key(earlier) == key(there):
            there = earlier
        return there

    def _caption(self, index: int) -> Caption | None:
        tape = self.player.tape
        clip = tape.clips.get(index)
        if clip:
            return clip.caption
        assert self.outline
        return self.outline.get(index) if index < tape.end else None
