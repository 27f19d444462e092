"""Follow a run's chunks, and tell where in the recording each segment and its words were heard."""

from collections.abc import Iterator
from dataclasses import dataclass

from tts_cli.audio.trim import LEAD, TAIL
from tts_cli.pipeline.chunks import Caption, Chunk, TimedWord


@dataclass(frozen=True)
class Placed:
    caption: Caption
    start: float  # seconds, at its first sound
    end: float  # and at its last
    words: list[TimedWord]  # if they were timed


class Placer:
    def __init__(self, rate: int, *, trimmed: bool) -> None:
        self.rate = rate
        self.head_margin = LEAD if trimmed else 0.0
        self.tail_margin = TAIL if trimmed else 0.0
        self.position = 0  # in samples
        self.start = 0
        self.open: Caption | None = None

    def add(self, chunk: Chunk) -> Iterator[Placed]:
        self.position += len(chunk.samples)
        if isinstance(chunk.begins, Caption):
            self.open = chunk.begins
            self.start = self.position
        elif chunk.finishes:
            yield from self.close(is_whole=True)

    def close(self, *, is_whole: bool = False) -> Iterator[Placed]:
        """A segment that is cut off, as by --preview, keeps the words that were begun."""
        caption = self.open
        self.open = None
        origin = self.start / self.rate
        start = origin + self.head_margin
        end = self.position / self.rate - self.tail_margin
        if not caption or not caption.written or end <= start:
            return
        words = [
            TimedWord(word.text, min(origin + word.start, end), min(origin + word.end, end))
            for word in caption.words
            if is_whole or origin + word.start < end
        ]
        yield Placed(caption, start, end, words)
