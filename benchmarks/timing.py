"""What the benchmarks share: their sentence, their rounds, and the rows of their table."""

import compileall
import statistics
from typing import NamedTuple

SENTENCE = "The quick brown fox jumps over the lazy dog today."
FRAMES = 75
FRAME_SECONDS = 0.08


class Row(NamedTuple):
    work: str
    measure: str
    ours: str
    other: str = ""
    ratio: str = ""


class Measure(NamedTuple):
    key: str
    label: str
    form: str
    scale: float = 1

    def text(self, result):
        return self.form.format(result[self.key] * self.scale)

    def row(self, work, ours, theirs=None, other="", *, is_alike=True):
        """There is a ratio only if both sides did the same work. Above 1, ours took less."""
        if theirs is None:
            return Row(work, self.label, self.text(ours))
        ratio = f"{theirs[self.key] / ours[self.key]:.2f}x" if is_alike else ""
        return Row(work, self.label, self.text(ours), f"{self.text(theirs)} ({other})", ratio)


RTF = Measure("rtf", "RTF", "{:.3f}")
TIME = Measure("wall", "time", "{:.2f} s")
FIRST_AUDIO = Measure("first", "first audio", "{:.0f} ms", 1e3)
PEAK_MEMORY = Measure("peak", "peak memory", "{:.0f} MB", 1e-6)
START_DELAY = Measure("delay", "start delay for no gap", "{:.2f} s")


def _medians(results):
    return {key: statistics.median(result[key] for result in results) for key in results[0]}


def repeat(rounds, side):
    return _medians([side() for _ in range(rounds)])


def alternate(rounds, ours, theirs):
    """Each side's medians. If `theirs` is None, so is its result."""
    if theirs is None:
        return repeat(rounds, ours), None
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return [_medians(results) for results in zip(*pairs, strict=True)]


def compile_source(checkout):
    """As an install does. Where Python may not write bytecode, each start would otherwise compile it."""
    for package in ("tts_cli", "engines"):
        compileall.compile_dir(checkout / package, quiet=1)
