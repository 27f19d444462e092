"""Compare two copies of a model by teacher forcing: one leads, and the other is fed the frames that it drew.

Left to themselves the two would part at the first token that rounding changes, and say nothing about each other.
"""

from dataclasses import dataclass, field

import numpy as np

NEAR = 0.25  # standard deviations of the logits, within which two tokens are as good as each other
CLOSE = 10 ** (-15 / 10)  # the power of an error, 15 dB under its signal's


def _is_close(own: np.ndarray, led: np.ndarray) -> bool:
    return bool(np.square(own - led).sum() <= CLOSE * np.square(own).sum())


@dataclass
class Teacher:
    """For one row. It notes each frame, until it is set to force those on another copy."""

    frames: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)  # each one's state and result
    forces: bool = False
    states: list[bool] = field(default_factory=list)  # whether each agreed
    draws: list[bool] = field(default_factory=list)
    column: int = 0  # of the frame being forced

    @property
    def agreement(self) -> float:
        """The share of the transformer's outputs that agreed, or of the draws if that is less."""
        return float(min(np.mean(self.states), np.mean(self.draws)))

    def tokens(self, logits: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The leader's, in place of those that the same uniforms drew here."""
        led = self.frames[len(self.states)][1][0, self.column : self.column + len(own), None]
        self.column += len(own)
        gaps = np.take_along_axis(logits, own, 1) - np.take_along_axis(logits, led, 1)
        self.draws.extend(np.abs(gaps[:, 0]) <= NEAR * logits.std(1))
        return led

    def frame(self, hidden: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        if not self.forces:
            self.frames.append((hidden.copy(), drawn.copy()))
            return drawn
        led_hidden, led = self.frames[len(self.states)]
        self.states.append(_is_close(hidden, led_hidden))
        if not self.column:  # a latent, and no tokens
            self.draws.append(_is_close(drawn[:, :-1], led[:, :-1]))
        self.column = 0
        return led.copy()
