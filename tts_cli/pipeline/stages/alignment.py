"""When each written word of a take is said. The words are known, so no transcript is trusted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from engines.contract import Samples
from engines.recognition import Word
from tts_cli.audio.trim import onset
from tts_cli.models.listener import Listener
from tts_cli.pipeline.chunks import TimedWord
from tts_cli.pipeline.stages.script import Line
from tts_cli.pipeline.stages.synthesis import Take
from tts_cli.text.marks import Mark
from tts_cli.text.words import owners, plain_words, written_words


def aligned(
    items: Iterable[Take | Mark], listener: Listener, rate: int, *, trims: bool
) -> Iterator[Take | Mark]:
    """Each take is made whole first. If it will be trimmed, its words are timed from its first sound."""
    for item in items:
        if not isinstance(item, Take):
            yield item
            continue
        started = perf_counter()
        samples = np.concatenate([np.zeros(0, np.float32), *item.audio])
        first = onset(samples, rate) / rate if trims and len(samples) else 0.0
        words = _words(item.line, samples, rate, listener) if len(samples) else []
        yield replace(
            item,
            audio=iter([samples] if len(samples) else []),
            words=tuple(
                TimedWord(text, max(0, start - first), max(0, end - first)) for text, start, end in words
            ),
            cost=item.cost + perf_counter() - started,
        )


def _words(line: Line, samples: Samples, rate: int, listener: Listener) -> list[TimedWord]:
    role = line.part.role
    written = written_words(line.segment.written)
    spoken = [word for word in written_words(line.segment.spoken) if plain_words(word)]
    if not written:  # it is the rest of a long reading, such as an address
        return []
    timed = listener.align(samples, rate, spoken, role.language or "en")
    readings: list[list[Word]] = [[] for _ in written]
    for word, owner in zip(timed, owners(written, spoken, role.say), strict=True):
        readings[owner].append(word)
    return list(_spanning(written, readings, timed[0].start if timed else 0.0))


def _spanning(written: Sequence[str], readings: Sequence[Sequence[Word]], end: float) -> Iterator[TimedWord]:
    """A word with no reading, such as a dash, takes no time."""
    for text, reading in zip(written, readings, strict=True):
        start = reading[0].start if reading else end
        end = reading[-1].end if reading else end
        yield TimedWord(text, start, end)
