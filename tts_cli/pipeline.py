"""The one pass from text to audio: source -> segments -> engine -> checks -> audio stages."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, tee
from typing import Any

import numpy as np

from engines.contract import Samples, Sampling, Segment
from engines.errors import TtsError
from tts_cli import loader
from tts_cli.audio.stretch import stretch
from tts_cli.choose import parse_settings
from tts_cli.plan import Plan, cloning_plan, fetch
from tts_cli.text.segments import split
from tts_cli.text.sources import Source


@dataclass(frozen=True)
class Chunk:
    samples: Samples
    cost: float = 0.0  # seconds of work that went into it
    finishes: Segment | None = None  # set on the empty chunk that follows a segment's audio


def segment_seed(run_seed: int, spoken: str, attempt: int = 0) -> int:
    """Not the position: a sentence sounds the same wherever it stands."""
    digest = hashlib.sha256(f"{run_seed}\0{attempt}\0{spoken}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


class Speech:
    """One run. Making it fetches and loads the model; `chunks` then speaks the text."""

    def __init__(self, plan: Plan, source: Source, *, bar: bool = False) -> None:
        clip = loader.clip_of(plan)
        self.plan = fetch(plan, bar=bar)
        self.segments, self.cloning = split(source, self.plan), None
        if self.plan.choice.designs:
            self.segments, ahead = tee(self.segments)
            if any(islice((segment.spoken for segment in ahead if segment.spoken), 1, 2)):
                self.cloning = cloning_plan(self.plan, bar=bar)
        request, engine = self.plan.request, self.plan.choice.engine
        settings = {s.name: s.default for s in engine.settings} | parse_settings(request, engine)
        self.sampling = Sampling(request.temperature, settings, request.verbatim)
        self.seed = secrets.randbelow(2**32) if request.seed is None else request.seed
        started = time.perf_counter()
        self.synthesizer, self.voice = loader.prepare(self.plan, clip)
        self.load_seconds = time.perf_counter() - started
        self.sample_rate = self.synthesizer.sample_rate
        self.opening: tuple[Segment, Iterator[Samples]] | None = None  # in a designed voice, to clone from
        self.samples_made = 0
        self.work_seconds = 0.0  # without the waits for input and output
        self.first_audio_seconds: float | None = None

    def chunks(self) -> Iterator[Chunk]:
        preview = self.plan.request.preview
        limit = round(preview * self.sample_rate) if preview else None
        for chunk in self._joined():
            if limit is not None and self.samples_made + len(chunk.samples) >= limit:
                chunk = replace(chunk, samples=chunk.samples[: limit - self.samples_made])
            self.samples_made += len(chunk.samples)
            self.work_seconds += chunk.cost
            if self.first_audio_seconds is None and len(chunk.samples):
                self.first_audio_seconds = self.work_seconds
            yield chunk
            if self.samples_made == limit:
                return
        if not self.samples_made:
            raise TtsError(f"{self.plan.choice} made no sound for this text. Check --lang and the voice.")

    def result(self) -> dict[str, Any]:
        choice, seconds = self.plan.choice, self.samples_made / self.sample_rate
        return {
            "engine": choice.engine.name,
            "model": choice.model.name,
            "voice": choice.voice and choice.voice.name,
            "fallback": self.plan.replaced is not None,
            "seed": self.seed,
            "sample_rate": self.sample_rate,
            "audio_seconds": round(seconds, 3),
            "load_seconds": round(self.load_seconds, 3),
            "first_audio_seconds": round(self.first_audio_seconds or 0, 3),
            "rtf": round(self.work_seconds / seconds, 4),
            "device": self.synthesizer.device,
            "precision": self.synthesizer.precision,
        }

    def _joined(self) -> Iterator[Chunk]:
        """Segments with their pauses between them, and none after the last."""
        pause = 0.0
        for segment in self.segments:
            if segment.spoken:
                if pause and self.samples_made:
                    yield Chunk(np.zeros(round(pause * self.sample_rate), np.float32))
                yield from self._spoken(replace(segment, seed=segment_seed(self.seed, segment.spoken)))
                pause = 0.0
            pause = max(pause, segment.pause / self.plan.request.speed)

    def _spoken(self, segment: Segment) -> Iterator[Chunk]:
        started = time.perf_counter()
        if self.cloning and self.opening:
            self._clone(self.cloning, *self.opening)
        made = self._checked(segment)
        if self.cloning:
            made, copy = tee(made)
            self.opening = segment, copy
        for samples in stretch(made, self.plan.request.speed, self.sample_rate):
            yield Chunk(samples, time.perf_counter() - started)
            started = time.perf_counter()
        yield Chunk(np.zeros(0, np.float32), time.perf_counter() - started, segment)

    def _clone(self, plan: Plan, opening: Segment, audio: Iterator[Samples]) -> None:
        """Go on in the voice that was designed for the opening."""
        from tts_cli.audio.clip import Clip

        del self.synthesizer, self.voice  # so that only one model is in memory
        plan = replace(plan, request=replace(plan.request, speaker_text=opening.spoken))
        self.synthesizer, self.voice = loader.prepare(
            plan, Clip(np.concatenate(list(audio)), self.sample_rate)
        )
        self.cloning = self.opening = None

    def _checked(self, segment: Segment) -> Iterator[Samples]:
        stream = self.synthesizer.stream(segment, self.voice, self.sampling)
        who, what = self.plan.choice, segment.written
        while True:
            try:
                samples = next(stream)
            except StopIteration as stop:
                if not stop.value and not self.sampling.verbatim:
                    raise TtsError(f"{who} did not stop after {what!r}. Try another --seed.") from None
                return
            if not np.isfinite(samples).all():
                raise TtsError(f"{who} made NaN for {what!r}. Its weights may be damaged.")
            yield samples
