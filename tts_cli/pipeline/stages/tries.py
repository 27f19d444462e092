"""One segment's audio: its stored take, or else the first of its tries that passes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.contract import Samples, Sampling, Segment, Stream, Synthesizer, Utterance, collect
from tts_cli.audio.trim import LEAD, TAIL, trim
from tts_cli.pipeline.resume import TakeId, Variant
from tts_cli.pipeline.resume.packing import StoredTake
from tts_cli.pipeline.resume.store import TakeStore
from tts_cli.pipeline.stages.cast import Role
from tts_cli.pipeline.stages.guards import Check, Fault, checks_for, is_guarded
from tts_cli.pipeline.stages.retry import retried
from tts_cli.text.clauses import halves
from tts_cli.text.segments import CLAUSE_PAUSE

if TYPE_CHECKING:
    from tts_cli.models.listener import Listener
    from tts_cli.pipeline.stages.verify import Verification

TRIES = 3
QUOTED = 200  # characters of a segment in a message


def segment_seed(run_seed: int, spoken: str, attempt: int = 0) -> int:
    """Not the position: a sentence sounds the same wherever it stands."""
    digest = hashlib.sha256(f"{run_seed}\0{attempt}\0{spoken}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


def seeded(segment: Segment, attempt: int) -> Segment:
    return replace(segment, seed=segment_seed(segment.seed, segment.spoken, attempt))


def ignores_seed(role: Role) -> bool:
    return role.sampling.temperature == 0 or not role.plan.choice.engine.is_random


def replay(utterance: Utterance) -> Stream:
    yield utterance.samples
    return utterance.ended


def quoted(text: str) -> str:
    return repr(text if len(text) <= QUOTED else text[:QUOTED] + "…")


class Tries:
    """Each has a new seed. Where that changes nothing, a take that is not wanted is cut in two, at a new place."""

    def __init__(
        self,
        role: Role,
        segment: Segment,
        sampling: Sampling,
        store: TakeStore | None,
        listener: Listener | None,
    ) -> None:
        """With a `listener`, each try is verified. A later run goes on from the tries that failed or were redone."""
        self.role = role
        self.segment = segment
        self.sampling = sampling
        self.store = store
        self.listener = listener
        self.recognizer = str(listener.choice) if listener else None
        self.verification: Verification | None = None
        self.count = 0  # that have been made
        self.take: TakeId | None = None  # once it is known, if there is a store
        self.is_reused = False
        self.key = store.key(role.identity, segment) if store else ""
        self.variant = store.first(self.key) if store else Variant()  # of the latest try, or else the first
        self.rejected = store.rejected.get(self.key) if store else None  # by --redo
        self.is_repeating = ignores_seed(role) or self.variant.cut > 0
        if self.rejected:
            self.is_repeating |= self.rejected.cut > 0
            self.variant = max(self.variant, self._after(self.rejected))

    @property
    def is_plain(self) -> bool:
        """Whether its first try is just the whole segment, and so can be made beside others."""
        return not (self.rejected or self.variant.cut or (self.store and self.store.has(self.key)))

    def audio(self, synthesizer: Synthesizer, voice: Any, first: Stream | None) -> Iterator[Samples]:
        """`first` is the first try, if that was begun beside others."""
        if not self.store:
            yield from self._made(synthesizer, voice, first)
            return
        take = self._take(self.store, synthesizer, voice, first)
        if take:
            if self.rejected:  # only now, so that a retake that fails or is stopped changes nothing
                self.store.start_from(self.key, take.variant)
            self.take = TakeId(self.key, *take.variant)
            yield take.samples

    def _take(
        self, store: TakeStore, synthesizer: Synthesizer, voice: Any, first: Stream | None
    ) -> StoredTake | None:
        """Stored audio that nobody has heard is a first try."""
        rate = synthesizer.sample_rate
        stored = None if first else store.get(self.key)
        unwanted = None
        if stored and self.rejected and stored.variant <= self.rejected:
            unwanted = stored.samples
            stored = None
        if stored and self.recognizer in (None, stored.recognizer):
            store.reuse(self.key, stored, self.segment.spoken, rate)
            self.is_reused = True
            return stored
        if stored:
            first = replay(Utterance(stored.samples, ended=True))
            self.variant = max(self.variant, stored.variant)
        try:  # it comes whole, as a live run has no store
            samples = next(self._made(synthesizer, voice, first, unwanted), None)
        except Fault:
            store.start_from(self.key, self._after(self.variant))
            raise
        if samples is None:
            return None
        self.is_reused = bool(stored) and self.count == 1
        variant = stored.variant if stored and self.is_reused else self.variant
        take = StoredTake(samples, rate, variant, self.recognizer)
        store.put(self.key, take, self.segment.spoken)
        return take

    def _after(self, variant: Variant) -> Variant:
        heard = self.verification
        is_misspoken = heard and heard.last and (self.is_repeating or heard.is_repeating)
        needs_cut = is_misspoken or (self.rejected and self.is_repeating)
        return Variant(variant.attempt + 1, variant.cut + bool(needs_cut))

    def _made(
        self, synthesizer: Synthesizer, voice: Any, first: Stream | None, unwanted: Samples | None = None
    ) -> Iterator[Samples]:
        def speak(segment: Segment) -> Stream:
            return synthesizer.stream(seeded(segment, self.variant.attempt), voice, self.sampling)

        def make() -> Stream:
            self.count += 1
            if self.count > 1:
                self.variant = self._after(self.variant)
            elif first:
                return first
            return _cut(self.segment, self.variant.cut, speak, synthesizer.sample_rate)

        is_random = is_guarded(self.sampling) and self.sampling.temperature != 0
        tries = TRIES if is_random or self.listener or self.rejected else 1
        return retried(make, self._checks(synthesizer.sample_rate, unwanted), tries, live=self.sampling.live)

    def _checks(self, rate: int, unwanted: Samples | None) -> list[Check]:
        checks = checks_for(self.segment, rate, self.sampling)
        if unwanted is not None:
            checks.append(partial(self._unlike, unwanted))
        if self.listener:
            from tts_cli.pipeline.stages.verify import Verification

            self.verification = Verification(self.listener, self.role, self.segment, rate)
            checks.append(self.verification.check)
        return checks

    def _unlike(self, unwanted: Samples, stream: Stream) -> Stream:
        """A setting can take the chance out of a model that has some."""
        utterance = collect(stream)
        if np.array_equal(utterance.samples, unwanted):
            self.is_repeating = True
            raise Fault("gave the same take again")
        return (yield from replay(utterance))


def _cut(segment: Segment, cut: int, speak: Callable[[Segment], Stream], rate: int) -> Stream:
    """After the last way of cutting it, it is whole again."""
    cuts = halves(segment) if cut else []
    cut %= len(cuts) + 1
    if not cut:
        return speak(segment)
    first, second = cuts[cut - 1]

    def both() -> Stream:
        yield from trim(speak(first), rate)
        yield np.zeros(round((CLAUSE_PAUSE - LEAD - TAIL) * rate), np.float32)
        yield from trim(speak(second), rate)
        return True

    return both()
