"""Bring a text's voices to one loudness. A text with one voice is left as it was made."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from engines.contract import Samples
from tts_cli.audio.loudness import measure
from tts_cli.pipeline.stages.cast import Role

TARGET = -21.0  # LUFS, which leaves room for the peaks of speech
SURE, ENOUGH = 3.0, 20.0  # seconds of a voice from which its loudness is judged: at least, and at most
MOST_GAIN = 20.0  # dB
KNEE = 0.8  # above this, samples are bent so that they stay below 1


def amplified(samples: Samples, decibels: float) -> Samples:
    if decibels == 0:
        return samples
    scaled = samples * np.float32(10 ** (decibels / 20))
    over = np.abs(scaled) - KNEE
    bent = np.sign(scaled) * (KNEE + (1 - KNEE) * np.tanh(over / (1 - KNEE)))
    return np.where(over > 0, bent, scaled).astype(np.float32)


def voice_of(role: Role) -> object:
    """The same in every language."""
    choice = role.plan.choice
    return choice.engine.name, choice.voice_name


@dataclass
class _Meter:
    """The start of what a voice has said."""

    chunks: list[Samples] = field(default_factory=list)
    seconds: float = 0.0
    loudness: float | None = None  # once it has been measured


class Leveller:
    """Each segment gets the gain that suits its voice so far, so a quiet line stays quieter than a loud one.

    If the second voice is a surprise, the first has been heard as it is, and the others are brought to it.
    """

    def __init__(self, rate: int, *, is_mixed: bool) -> None:
        self.rate = rate
        self.is_mixed = is_mixed
        self.meters: dict[object, _Meter] = defaultdict(_Meter)  # in order of appearance

    def level(self, role: Role, audio: Iterator[Samples]) -> Iterator[Samples]:
        own = self.meters[voice_of(role)]
        first = next(iter(self.meters.values()))
        if own is first and not self.is_mixed:
            yield from self._metered(own, audio)
            return
        is_sure = own.seconds >= SURE
        audio = self._metered(own, audio)
        if not is_sure:
            audio = iter(list(audio))
        target = TARGET if self.is_mixed else self._loudness(first)
        gain = target - self._loudness(own)
        gain = min(gain, MOST_GAIN) if math.isfinite(gain) else 0.0
        for samples in audio:
            yield amplified(samples, gain)

    def _metered(self, meter: _Meter, audio: Iterator[Samples]) -> Iterator[Samples]:
        wants_more = meter.seconds < ENOUGH
        for samples in audio:
            if wants_more:
                meter.chunks.append(samples.copy())  # an engine may reuse its buffer
                meter.seconds += len(samples) / self.rate
                meter.loudness = None
            yield samples

    def _loudness(self, meter: _Meter) -> float:
        if meter.loudness is None:
            meter.loudness = measure(meter.chunks, self.rate)
        return meter.loudness
