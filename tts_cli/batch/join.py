"""--join: the rows' files as one recording. They are read back, as a skipped row exists nowhere else."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engines.contract import Samples
from engines.storage.atomic import sweep
from tts_cli.audio.loudness import CEILING, measure
from tts_cli.audio.resample import Resampler
from tts_cli.audio.trim import LEAD, TAIL
from tts_cli.batch.read_back import read_back
from tts_cli.batch.tasks import Task
from tts_cli.output.formats import Output
from tts_cli.output.sinks import open_sink
from tts_cli.output.tags import Tags
from tts_cli.text.segments import PARAGRAPH_PAUSE

VoiceKey = tuple[str | None, ...]


@dataclass(frozen=True)
class MadeRow:
    """A row whose file is there."""

    task: Task
    path: Path
    encoding: Output
    result: Mapping[str, Any]  # what --json reported

    @property
    def voice(self) -> VoiceKey:
        """A voice with no name is known by its clip or its description."""
        named = self.result["engine"], self.result["model"], self.result["voice"]
        if self.result["voice"]:
            return named
        cells = self.task.row.cells
        return *named, cells.get("speaker_file"), cells.get("instruct")

    def read(self, rate: int) -> Iterator[Samples]:
        own_rate = self.result["sample_rate"]
        resampler = Resampler(own_rate, rate)
        for samples in read_back(self.path, self.encoding, own_rate, self.result["audio_seconds"]):
            yield resampler(samples)
        yield resampler.flush()


def join(
    parts: Sequence[MadeRow],
    output: Output,
    paragraph_pause: float | None,
    check: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    """Write the recording, and describe it. `check` is called once the rows have been read, and may refuse."""
    assert output.path
    rate = output.rate_for(max(part.result["sample_rate"] for part in parts))
    gains = _gains(parts, rate)
    has_chapters = any(part.task.row.document for part in parts)
    tags = Tags()
    position = 0  # in samples
    previous = None
    target = output.path.resolve()
    sweep(target.parent, [target.name])
    with open_sink(output, rate, tags=tags, instead=lambda draft: check()) as write:
        for part in parts:
            row = part.task.row
            if previous:
                pause = PARAGRAPH_PAUSE / previous.speed if paragraph_pause is None else paragraph_pause
                gap = max(0, round((pause - TAIL - LEAD) * rate))  # the rows bring these margins of quiet
                write(np.zeros(gap, np.float32))
                position += gap
            if has_chapters and (not previous or previous.row.input != row.input):
                tags.chapters.append((position / rate, Path(row.input).stem))
            for samples in part.read(rate):
                write(samples * gains.get(part.voice, 1.0))
                position += len(samples)
            previous = part.task
    return {"path": str(output.path), "sample_rate": rate, "audio_seconds": round(position / rate, 3)}


def _gains(parts: Sequence[MadeRow], rate: int) -> dict[VoiceKey, float]:
    """One for each voice, so that its loud and soft rows stay so.

    All come to the loudest voice's level, or as near as the one with least headroom can without clipping.
    """
    by_voice = defaultdict(list)
    for part in parts:
        by_voice[part.voice].append(part)
    if len(by_voice) < 2:
        return {}
    levels = {}  # in LUFS
    limits = []
    for voice, own in by_voice.items():
        level, peak = _level_and_peak(own, rate)
        if level > -math.inf:
            levels[voice] = level
            limits.append(level + 20 * math.log10(CEILING / peak))
    if not levels:
        return {}
    target = min(max(levels.values()), *limits)
    return {voice: 10 ** ((target - level) / 20) for voice, level in levels.items()}


def _level_and_peak(parts: Iterable[MadeRow], rate: int) -> tuple[float, float]:
    peak = 0.0

    def watched() -> Iterator[Samples]:
        nonlocal peak
        for part in parts:
            for samples in part.read(rate):
                peak = max(peak, float(np.abs(samples).max(initial=0)))
                yield samples

    level = measure(watched(), rate)
    return level, peak
