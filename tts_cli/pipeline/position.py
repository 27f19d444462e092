"""A place in a text's chunks, so that a second run can take over from the first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tts_cli.pipeline.chunks import Chunk


@dataclass
class Position:
    segments: int = 0  # that have finished
    beginnings: int = 0  # since the last of those
    samples: int = 0  # the same

    def add(self, chunk: Chunk) -> None:
        self.samples += len(chunk.samples)
        self.beginnings += bool(chunk.begins)
        if chunk.finishes:
            self.segments += 1
            self.beginnings = self.samples = 0

    def remaining(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """Of the second run's chunks, what the first did not give."""
        left = replace(self)
        for chunk in chunks:
            if left.segments:
                left.segments -= bool(chunk.finishes)
            elif chunk.begins and left.beginnings:
                left.beginnings -= 1
            else:
                yield replace(chunk, samples=chunk.samples[left.samples :])
                left.samples = 0 if chunk.finishes else max(0, left.samples - len(chunk.samples))
