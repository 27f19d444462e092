"""Lay takes out in time: pace, volume, pauses, chapters, and subtitle cues at their places."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from engines import notices
from engines.contract import Samples
from tts_cli.audio.stretch import stretch
from tts_cli.audio.trim import LEAD, TAIL, trim
from tts_cli.config.request import Request
from tts_cli.pipeline.chunks import Chunk, TimedWord
from tts_cli.pipeline.stages.levels import amplified
from tts_cli.pipeline.stages.synthesis import Take
from tts_cli.text.marks import Break, Chapter, Cue, Mark, Pause
from tts_cli.text.segments import CLAUSE_PAUSE, PARAGRAPH_PAUSE

SQUEEZE = 1.5  # the most that a cue is sped up to fit
SECTION_GAP = 2  # paragraphs' pauses, before a chapter or a scene
SPEEDS = 0.25, 4.0  # what the pace is kept within when a text's rate is added to --speed
NOTHING = np.zeros(0, np.float32)


@dataclass
class _CueContent:
    """Made ahead, as it may have to be laid out twice."""

    cue: Cue
    items: list[tuple[Take | Mark, list[Samples]]] = field(default_factory=list)
    cost: float = 0.0

    def add(self, item: Take | Mark) -> None:
        started = time.perf_counter()
        self.items.append((item, list(item.audio) if isinstance(item, Take) else []))
        self.cost += time.perf_counter() - started

    def replay(self) -> Iterator[Take | Mark]:
        for item, audio in self.items:
            yield replace(item, audio=iter(audio)) if isinstance(item, Take) else item


class Timeline:
    def __init__(
        self, request: Request, rate: int, *, trims: bool, has_tail: bool = False, is_excerpt: bool = False
    ) -> None:
        """If it `has_tail`, a text of chapters ends in the pause that follows each of the others.

        So does one that `is_excerpt`, though it be only the first chapter.
        """
        self.has_tail = has_tail
        self.is_excerpt = is_excerpt
        self.speed = request.speed
        self.decibels = 20 * math.log10(request.volume) if request.volume else -math.inf
        self.paragraph_pause = request.paragraph_pause
        self.rate = rate
        self.trims = trims
        self.head_margin = LEAD if trims else 0.0
        self.tail_margin = TAIL if trims else 0.0
        self.position = 0  # in samples

    def arrange(self, items: Iterable[Take | Mark], *, is_midway: bool = False) -> Iterator[Chunk]:
        """Speech that opens midway does not wait for its first cue."""
        items = iter(items)
        first = next(items, None)
        if first is None:
            return
        if is_midway and isinstance(first, Cue):
            self.position = round((first.start - LEAD) * self.rate)
        self.has_tail = self.has_tail and not isinstance(first, Cue)
        lay_out = self._cues if isinstance(first, Cue) else self._prose
        for chunk in lay_out(chain([first], items)):
            self.position += len(chunk.samples)
            yield chunk

    def _silence(self, seconds: float) -> Iterator[Chunk]:
        for left in range(round(seconds * self.rate), 0, -self.rate):
            yield Chunk(np.zeros(min(left, self.rate), np.float32), is_pause=True)

    def _prose(self, items: Iterable[Take | Mark], squeeze: float = 1.0) -> Iterator[Chunk]:
        """A pause that was asked for replaces the natural one, and is kept at either end too."""
        natural = 0.0
        asked = None
        chapter = None
        is_new_scene = False
        has_chapters = self.is_excerpt
        has_begun = False
        previous = None  # the last line, if no mark has come since
        for item in items:
            if item is Break.PARAGRAPH or isinstance(item, Chapter):
                natural = self._paragraph_gap(natural)
                chapter = item if isinstance(item, Chapter) else chapter
            elif item is Break.SCENE:
                natural = self._paragraph_gap(natural)
                is_new_scene = True
            elif isinstance(item, Pause):
                asked = (asked or 0) + item.seconds
            elif isinstance(item, Take):
                if previous and previous.part != item.line.part and previous.sentence == item.line.sentence:
                    natural = min(natural, CLAUSE_PAUSE / self.speed)
                if asked is not None:
                    gap = asked
                elif has_begun:
                    gap = natural * (SECTION_GAP if chapter or is_new_scene else 1) / squeeze
                else:
                    gap = 0.0
                yield from self._silence(gap - self.head_margin - (self.tail_margin if has_begun else 0))
                if chapter:
                    has_chapters = has_chapters or chapter.number > 1
                    yield Chunk(NOTHING, begins=chapter)
                yield from self._take(item, squeeze)
                natural = item.line.segment.pause
                asked = chapter = None
                is_new_scene = False
                has_begun = True
            previous = item.line if isinstance(item, Take) else None
        if asked is None and has_chapters and self.has_tail:
            asked = self._paragraph_gap(natural) * SECTION_GAP - self.head_margin
        yield from self._silence((asked or 0) - self.tail_margin)

    def _paragraph_gap(self, sentence_gap: float) -> float:
        if self.paragraph_pause is not None:
            return self.paragraph_pause
        return max(sentence_gap, PARAGRAPH_PAUSE / self.speed)

    def _take(self, take: Take, squeeze: float) -> Iterator[Chunk]:
        caption = take.line.caption
        prosody = take.line.part.prosody
        speed = min(max(self.speed * prosody.rate, SPEEDS[0]), SPEEDS[1])
        speed *= squeeze / take.line.segment.speed  # what the model has not done itself
        words = (
            TimedWord(text, self.head_margin + start / speed, self.head_margin + end / speed)
            for text, start, end in take.words
        )
        yield Chunk(NOTHING, take.cost, begins=replace(caption, words=tuple(words)))
        audio = stretch(take.audio, speed, self.rate)
        started = time.perf_counter()
        for samples in trim(audio, self.rate) if self.trims else audio:
            yield Chunk(amplified(samples, self.decibels + prosody.decibels), time.perf_counter() - started)
            started = time.perf_counter()
        cost = time.perf_counter() - started
        end = Chunk(NOTHING, cost, finishes=caption, failure=take.failure, is_remade=take.is_remade)
        yield replace(end, take=take.id, is_reused=take.is_reused)

    def _cues(self, items: Iterable[Take | Mark]) -> Iterator[Chunk]:
        content = None
        for item in items:
            if isinstance(item, Cue):
                if content:
                    yield from self._cue(content)
                content = _CueContent(item)
            elif content:
                content.add(item)
        if content:
            yield from self._cue(content)
            yield from self._silence(content.cue.end - self.position / self.rate)

    def _cue(self, content: _CueContent) -> Iterator[Chunk]:
        def render(squeeze: float) -> tuple[list[Chunk], float]:
            chunks = list(self._prose(content.replay(), squeeze))
            return chunks, sum(len(chunk.samples) for chunk in chunks) / self.rate - LEAD - TAIL

        cue = content.cue
        texts = [item.line.segment.written for item, _ in content.items if isinstance(item, Take)]
        if not texts:
            return
        yield from self._silence(cue.start - LEAD - self.position / self.rate)
        start = self.position / self.rate + LEAD
        chunks, length = render(1)
        if start + length > cue.end:
            chunks, length = render(min(SQUEEZE, 1.02 * length / max(cue.end - start, 0.01)))
        over = start + length - cue.end
        if over > 0.05:
            notices.warn(
                "timing",
                f"The cue at {time.strftime('%H:%M:%S', time.gmtime(cue.start))} does not fit: "
                f"it runs {over:.1f} s over, even at {SQUEEZE:g} times the speed. Shorten {' '.join(texts)[:80]!r}.",
            )
        yield Chunk(NOTHING, content.cost)
        yield from chunks
