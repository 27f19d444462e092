"""What was said, sentence by sentence, and where in its audio file any word begins."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from engines import languages
from engines.contract import Samples
from tts_cli.audio.pauses import BELOW_PEAK, FRAME, levels
from tts_cli.output.captions import Placed, Placer
from tts_cli.output.readalong.words import WORD
from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.text.sentences import sentences
from tts_cli.text.words import counterparts, written_words

EARLY = 0.1  # seconds of a pause that go with the words after it
SHORTEST_PAUSE = 0.06  # seconds
PULL = 0.25  # seconds that a pause must last for each second of speech between it and a guess


@dataclass(frozen=True)
class Narrated:
    """One segment."""

    placed: Placed
    file: int  # which of the audio files holds it
    pauses: list[tuple[float, float]]  # within it: each one's start and end in the file

    def time_at(self, offset: int) -> float:
        """When to turn to the word at this place in the written text."""
        placed = self.placed
        written = written_words(placed.caption.written)
        size = len("".join(placed.caption.written[:offset].split()))
        index = sum(end <= size for end in accumulate(map(len, written)))
        if not index:
            return placed.start - EARLY
        if index < len(placed.words):
            return max(placed.words[index].start - EARLY, placed.words[index - 1].end)
        spoken = written_words(placed.caption.spoken)
        owned = zip(spoken, counterparts(written, spoken), strict=True)
        before = sum(len(word) + 1 for word, owner in owned if owner < index)
        return self._after(before / sum(len(word) + 1 for word in spoken))

    def _after(self, share: float) -> float:
        """The pause that is likeliest to follow this share of the speech, or else that moment itself."""
        start, end = self.placed.start, self.placed.end
        guess = share * (end - start - sum(b - a for a, b in self.pauses))  # in seconds of speech
        best = 0.0, start + guess
        paused = 0.0
        for begin, finish in self.pauses:
            spoken = begin - start - paused
            paused += finish - begin
            score = finish - begin - PULL * abs(spoken - guess)
            if score > best[0]:
                best = score, max(finish - EARLY, (begin + finish) / 2)
            elif not best[0] and spoken < guess:
                best = 0.0, start + guess + paused
        return best[1]


@dataclass(frozen=True)
class Sentence:
    """Or as much of one as a segment holds."""

    segment: Narrated
    offset: int  # in the segment's written text
    text: str

    def goes_on_from(self, before: "Sentence") -> bool:
        is_one = len(_split(f"{before.text} {self.text}", self.segment.placed.caption)) == 1
        return is_one and before.segment.file == self.segment.file


def _split(text: str, caption: Caption) -> list[str]:
    return [each for each in sentences([text], languages.family(caption.who.lang)) if isinstance(each, str)]


class Narration:
    def __init__(self, rate: int, *, trimmed: bool) -> None:
        self.rate = rate
        self.trimmed = trimmed
        self.sentences: list[Sentence] = []
        self.lengths: list[float] = []  # of the audio files, in seconds

    def follow(self, chunks: Iterable[Chunk]) -> Iterator[Samples]:
        """The samples of one more file."""
        placer = Placer(self.rate, trimmed=self.trimmed)
        held: list[Samples] = []  # of the present segment
        for chunk in chunks:
            if placer.open:
                held.append(chunk.samples.copy())  # an engine may reuse its buffer
            for placed in placer.add(chunk):
                self._add(placed, held, placer.start / self.rate)
            if not placer.open:
                held = []
            yield chunk.samples
        for placed in placer.close():
            self._add(placed, held, placer.start / self.rate)
        self.lengths.append(placer.position / self.rate)

    def _add(self, placed: Placed, audio: list[Samples], origin: float) -> None:
        pauses = [(origin + start, origin + end) for start, end in _pauses(np.concatenate(audio), self.rate)]
        segment = Narrated(placed, len(self.lengths), pauses)
        written = placed.caption.written
        offset = 0
        for text in _split(written, placed.caption):
            offset = max(offset, written.find(text.split()[0], offset))
            if WORD.search(text):
                self.sentences.append(Sentence(segment, offset, text))
            offset += len(text)


def _pauses(samples: Samples, rate: int) -> Iterator[tuple[float, float]]:
    frames = levels(samples, rate)
    sounding = np.flatnonzero(frames > frames.max(initial=-np.inf) - BELOW_PEAK)
    seconds = round(FRAME * rate) / rate
    for at in np.flatnonzero((np.diff(sounding) - 1) * FRAME >= SHORTEST_PAUSE):
        yield float(sounding[at] + 1) * seconds, float(sounding[at + 1]) * seconds
