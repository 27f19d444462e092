"""A second or so of speech on a device: how long it takes, and whether the CPU agrees with it."""

import math
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from engines.contract import Samples, Sampling, Segment, Speaker, Synthesizer, collect
from tts_cli.models.gpu.protocols import Comparable

TEXT = "The ferry leaves when the tide turns."
SEGMENT = Segment(TEXT, TEXT, seed=1)
LEAST_AGREEMENT = 0.8  # rounding leaves over 0.95, and unrelated results get under 0.3
LEAST_GAIN = 1.5  # times the CPU's speed
WINDOW = 1024  # samples
LEVEL_ERROR = 0.1  # of a window's power
QUIET = 1e-5  # a sample's power at -50 dB; errors below it are not heard


class Timing(NamedTuple):
    rtf: float
    first_audio: float  # seconds


class Verdict(NamedTuple):
    use_gpu: bool
    reason: str  # a clause


@dataclass
class Subject:
    """A loaded model, ready to say the trial's sentence."""

    model: Synthesizer
    voice: Any
    sampling: Sampling

    @classmethod
    def warmed(cls, model: Synthesizer, speaker: Speaker | None, sampling: Sampling) -> "Subject":
        """It has spoken once, and made its graphs. With no `speaker`, it takes its stand-in."""
        if not isinstance(model, Comparable):
            subject = cls(model, model.prepare(speaker or Speaker("en")), sampling)
            subject.audio()
            return subject
        voice = model.prepare(speaker or model.stand_in())
        cls(model, voice, _lasting(sampling, 2)).audio()
        model.capture()
        return cls(model, voice, _lasting(sampling, model.trial_frames))

    def audio(self) -> Samples:
        return collect(self.model.stream(SEGMENT, self.voice, self.sampling)).samples

    def timed(self) -> Timing:
        started = perf_counter()
        first = math.inf
        count = 0
        for samples in self.model.stream(SEGMENT, self.voice, self.sampling):
            if len(samples):
                first = min(first, perf_counter() - started)
            count += len(samples)
        seconds = perf_counter() - started
        return Timing(seconds * self.model.sample_rate / max(count, 1), min(first, seconds))

    def lead(self) -> tuple[Samples, Any]:
        if isinstance(self.model, Comparable):
            return self.model.lead(SEGMENT, self.voice, self.sampling)
        return self.audio(), None

    def agreement(self, samples: Samples, led: Any) -> float:
        """With what another's `lead` gave: the share of results that agreed, in the part that did worst."""
        if not isinstance(self.model, Comparable):
            return _alike(self.audio(), samples)
        own, share = self.model.follow(led, SEGMENT, self.voice, self.sampling)
        return min(share, _alike(own, samples))


def _lasting(sampling: Sampling, frames: int) -> Sampling:
    return replace(sampling, settings={**sampling.settings, "frames": frames}, live=True)


def _alike(own: Samples, other: Samples) -> float:
    """The share of moments at which two sounds have the same spectrum. Phases may drift with rounding."""
    length = min(len(own), len(other)) // WINDOW * WINDOW
    if not length or abs(len(own) - len(other)) > WINDOW:
        return 0.0
    windows = np.stack([own[:length], other[:length]]).reshape(2, -1, WINDOW) * np.hanning(WINDOW)
    ours, theirs = np.abs(np.fft.rfft(windows)) / WINDOW
    errors = np.square(ours - theirs).sum(1)
    return float(np.mean(errors <= LEVEL_ERROR * np.maximum(np.square(ours).sum(1), QUIET)))


def judge(agreement: float, on_gpu: Timing, on_cpu: Timing) -> Verdict:
    if agreement < LEAST_AGREEMENT:
        return Verdict(False, f"only {agreement:.0%} of the GPU's results agreed with the CPU's")
    gain = on_cpu.rtf / on_gpu.rtf
    if gain < LEAST_GAIN:
        return Verdict(False, f"the GPU was not clearly faster ({gain:.1f} times the CPU's speed)")
    return Verdict(True, f"the GPU agreed with the CPU, at {gain:.1f} times its speed")
