"""Open a job's speech in the middle of its text, and make nothing that comes before."""

from collections.abc import Callable, Iterable, Iterator

from tts_cli.pipeline.job import Seek
from tts_cli.pipeline.stages.cast import Role
from tts_cli.pipeline.stages.script import Item, Line
from tts_cli.pipeline.stages.synthesis import Take
from tts_cli.text.letters import letters
from tts_cli.text.marks import Chapter, Cue, Mark


class Seeker:
    def __init__(self, seek: Seek, is_needed: Callable[[Role], bool] = lambda role: False) -> None:
        """An earlier line is made only if its role `is_needed`, as a designed voice's opening is."""
        self.seek = seek
        self.is_needed = is_needed
        self.muted: list[Line] = []

    def lines(self, items: Iterable[Item]) -> Iterator[Item]:
        items = iter(items)
        cue = None
        chapter = None
        held: list[Line] = []  # the sentence so far
        for item in items:
            cue = item if isinstance(item, Cue) else cue
            chapter = item if isinstance(item, Chapter) else chapter
            if not isinstance(item, Line):
                continue
            if item.sentence == item.index or self.seek.index is not None:
                yield from self._passed(held)
                held = []
            held.append(item)
            if self._is_sought(item):
                yield from filter(None, (cue, chapter, *held))
                yield from items

    def takes(self, items: Iterable[Take | Mark]) -> Iterator[Take | Mark]:
        """Without those that were only needed."""
        for item in items:
            if isinstance(item, Take) and item.line in self.muted:
                list(item.audio)
            else:
                yield item

    def _passed(self, lines: list[Line]) -> Iterator[Line]:
        for line in lines:
            if self.is_needed(line.part.role):
                self.muted.append(line)
                yield line

    def _is_sought(self, line: Line) -> bool:
        if self.seek.index is not None:
            return line.index >= self.seek.index
        return line.offset + max(1, len(letters(line.segment.written))) > self.seek.offset
