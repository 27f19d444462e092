"""One segment's audio: what a resumed run has stored, or else the first of its tries that passes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engines.contract import Samples, Sampling, Segment, Stream, Synthesizer, Utterance
from tts_cli.pipeline.resume import Checkpoint
from tts_cli.pipeline.stages.cast import Role
from tts_cli.pipeline.stages.guards import Fault, checks_for, is_guarded
from tts_cli.pipeline.stages.retry import retried

if TYPE_CHECKING:
    from tts_cli.models.listener import Listener

TRIES = 3


def segment_seed(run_seed: int, spoken: str, attempt: int = 0) -> int:
    """Not the position: a sentence sounds the same wherever it stands."""
    digest = hashlib.sha256(f"{run_seed}\0{attempt}\0{spoken}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


def seeded(segment: Segment, attempt: int) -> Segment:
    return replace(segment, seed=segment_seed(segment.seed, segment.spoken, attempt))


def replay(utterance: Utterance) -> Stream:
    yield utterance.samples
    return utterance.ended


class Tries:
    def __init__(
        self,
        role: Role,
        segment: Segment,
        sampling: Sampling,
        checkpoint: Checkpoint | None,
        listener: Listener | None,
    ) -> None:
        """With a `listener`, each try is verified. A resumed run goes on from the tries that failed."""
        self.role = role
        self.segment = segment
        self.sampling = sampling
        self.checkpoint = checkpoint
        self.listener = listener
        self.recognizer = str(listener.choice) if listener else None
        self.count = 0  # that have been made
        self.key = checkpoint.key(role.identity, segment) if checkpoint else ""
        start = checkpoint.tries.get(self.key, 0) if checkpoint else 0
        varies = listener or (is_guarded(sampling) and sampling.temperature != 0)
        self.attempts = range(start, start + (TRIES if varies else 1))

    def audio(self, synthesizer: Synthesizer, voice: Any, first: Stream | None) -> Iterator[Samples]:
        """`first` is the first try, if that was begun beside others. Stored audio that nobody heard is one too."""
        checkpoint = self.checkpoint
        if not checkpoint:
            yield from self._made(synthesizer, voice, first)
            return
        stored = None if first else checkpoint.get(self.key)
        if stored is not None:
            if not self.recognizer or checkpoint.is_verified(self.key, stored, self.recognizer):
                yield stored
                return
            first = replay(Utterance(stored, ended=True))
        try:
            for samples in self._made(synthesizer, voice, first):  # whole, as a live run has no checkpoint
                checkpoint.put(self.key, samples, self.recognizer)
                yield samples
        except Fault:
            checkpoint.fail(self.key, self.attempts.stop)
            raise

    def _made(self, synthesizer: Synthesizer, voice: Any, first: Stream | None) -> Iterator[Samples]:
        checks = checks_for(self.segment, synthesizer.sample_rate, self.sampling)
        verification = None
        if self.listener:
            from tts_cli.pipeline.stages.verify import Verification

            verification = Verification(self.listener, self.role, self.segment, synthesizer.sample_rate)
            checks.append(verification.check)

        def make(attempt: int) -> Stream:
            def speak(segment: Segment) -> Stream:
                return synthesizer.stream(seeded(segment, attempt), voice, self.sampling)

            self.count += 1
            if first and self.count == 1:
                return first
            return verification.make(speak) if verification else speak(self.segment)

        return retried(make, checks, self.attempts, live=self.sampling.live)
