"""Lines to takes: which model makes each, when, and which are decoded side by side."""

from __future__ import annotations

import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from engines import notices
from engines.contract import (
    Samples,
    Sampling,
    Segment,
    SteppedSynthesizer,
    Stream,
    Synthesizer,
    Utterance,
    side_by_side,
)
from engines.enhancement import SignalFilter
from tts_cli.audio.resample import Resampler
from tts_cli.audio.trim import LEAD, TAIL, trim
from tts_cli.models.loaded import LoadedModel
from tts_cli.models.store import fit_together, model_key
from tts_cli.pipeline.chunks import TimedWord
from tts_cli.pipeline.resume import TakeId
from tts_cli.pipeline.resume.store import TakeStore
from tts_cli.pipeline.stages.buffer import PlaybackBuffer
from tts_cli.pipeline.stages.cast import Cast, Role
from tts_cli.pipeline.stages.design import Design
from tts_cli.pipeline.stages.guards import Fault, Misspoken
from tts_cli.pipeline.stages.holding import with_head_start
from tts_cli.pipeline.stages.lookahead import Begun, Lookahead
from tts_cli.pipeline.stages.script import Line
from tts_cli.pipeline.stages.tries import Tries, quoted, replay, seeded

T = TypeVar("T")
WINDOW = 4  # times the engine's width, so that a segment that ends early is replaced
CROWDED_WINDOW = 64  # lines, where a change of model means a load
LONGEST_WINDOW = 1000  # items, with the marks
log = logging.getLogger(__name__)


@dataclass
class Take:
    """A line being spoken. Its audio must be used up before the next take is asked for."""

    line: Line
    audio: Iterator[Samples] = field(default_factory=lambda: iter(()))
    failure: str | None = None  # known once the audio is used up
    cost: float = 0.0  # seconds of work that were done ahead
    is_remade: bool = False  # known with the failure
    words: tuple[TimedWord, ...] = ()
    id: TakeId | None = None  # in the run's store; known with the failure
    is_reused: bool = False


class Synthesis:
    def __init__(
        self,
        cast: Cast,
        design: Design,
        store: TakeStore | None,
        *,
        live: bool,
        max_models: float = math.inf,
    ) -> None:
        """Loads the cast's models, if they fit together. The highest of their rates is that of every take."""
        self.cast = cast
        self.design = design
        self.store = store
        self.live = live
        self.max_models = max_models
        self.buffer = PlaybackBuffer()
        self.width = 1  # the most that any model so far decodes side by side
        self.held: dict[Role, tuple[LoadedModel, Any]] = {}  # with its voice; the least recently used first
        started = time.perf_counter()
        rates = [self._model(role)[0].sample_rate for role in ([] if self._is_crowded() else cast.roles)]
        primary, _ = self._model(cast.primary)
        self.listener = cast.listener if cast.verifier else None
        self.enhancer = cast.store.enhancer(cast.enhancer, cast.main.request) if cast.enhancer else None
        if self.enhancer:
            rates.append(self.enhancer.sample_rate)
        self.load_seconds = time.perf_counter() - started
        self.sample_rate = max([primary.sample_rate, *rates])
        self.device = primary.device
        self.precision = primary.precision

    def takes(self, items: Iterable[Line | T]) -> Iterator[Take | T]:
        """Each line becomes a take, and other items pass through."""
        items = iter(items)
        while window := self._window(items):
            results = [Take(item) if isinstance(item, Line) else item for item in window]
            self._schedule([take for take, item in zip(results, window, strict=True) if take is not item])
            yield from results

    def takes_ahead(self, items: Iterable[Line | T]) -> Iterator[Take | T]:
        """The same, for live speech of a text that can be read on without waiting."""
        for item, first in Lookahead(items, self._begin, self.buffer):
            if isinstance(item, Line):
                take = Take(item)
                take.audio = self._audio(take, self.design.stand_in(item.part.role), iter([first]))
                yield take
            else:
                yield item

    def _begin(self, line: Line) -> Begun | None:
        if line.slices or self.design.awaits(line.part.role) or self._is_crowded():
            return None
        role = self.design.stand_in(line.part.role)
        synthesizer, voice = self._model(role)
        if synthesizer.width == 1 or not isinstance(synthesizer, SteppedSynthesizer):
            return None
        pending = synthesizer.begin(seeded(line.segment, 0), voice, self._sampling(role))
        return Begun(pending, model_key(role.plan), synthesizer.width)

    def _is_crowded(self) -> bool:
        return not fit_together((role.plan for role in self.cast.roles), self.max_models)

    def _model(self, role: Role) -> tuple[Synthesizer, Any]:
        self.held[role] = self.held.pop(role) if role in self.held else self._load(role)
        model, voice = self.held[role]
        return model.synthesizer, voice

    def _load(self, role: Role) -> tuple[LoadedModel, Any]:
        """To make room, the roles that have been idle longest are let go, and any that a clone stands in for."""
        for designed in self.design.clones:
            self.held.pop(designed, None)
        while not fit_together((each.plan for each in (role, *self.held)), self.max_models):
            del self.held[next(iter(self.held))]
        model = self.cast.store.model(role.plan, beside=[model for model, _ in self.held.values()])
        self.width = max(self.width, model.synthesizer.width)
        return model, model.voice(role.plan, role.clip)

    def _window(self, items: Iterator[Line | T]) -> list[Line | T]:
        """The next item, or as many as are worth making together."""
        if self.live or any(map(self.design.awaits, self.cast.roles)):
            size = 0
        elif self._is_crowded():
            size = CROWDED_WINDOW
        else:
            size = WINDOW * self.width if self.width > 1 else 0
        window = []
        for item in items:
            window.append(item)
            if isinstance(item, Line):
                size = 0 if self.design.awaits(item.part.role) else size - 1
            if size <= 0 or len(window) > LONGEST_WINDOW:
                break
        return window

    def _schedule(self, takes: list[Any]) -> None:
        """Give each take its audio. That is made when it is asked for, unless the models must take turns."""
        by_role = defaultdict[Role, list[Take]](list)
        for take in takes:
            by_role[self.design.stand_in(take.line.part.role)].append(take)
        for role, own in by_role.items():
            self._share_first_tries(role, own)
        if len(by_role) > 1 and self._is_crowded():
            loaded = model_key(next(reversed(self.held)).plan)
            turns = sorted(by_role, key=lambda role: (model_key(role.plan) != loaded, model_key(role.plan)))
            for role in turns:
                for take in by_role[role]:
                    started = time.perf_counter()
                    take.audio = iter(list(take.audio))
                    take.cost = time.perf_counter() - started

    def _share_first_tries(self, role: Role, takes: Sequence[Take]) -> None:
        new = []
        for take in takes:
            tries = self._tries(role, take.line.segment)
            if not tries.is_plain:
                take.audio = self._audio(take, role, None)
            elif take.line.conversation and not tries.variant.attempt:
                take.audio = self._audio(take, role, self._from_conversation(take.line))
            else:
                new.append(take)
        firsts = self._side_by_side(role, [take.line for take in new]) if len(new) > 1 else None
        for take in new:
            take.audio = self._audio(take, role, firsts)

    def _from_conversation(self, line: Line) -> Iterator[Stream]:
        """Its piece, or nothing if the conversation cannot be made."""
        from tts_cli.pipeline.stages.conversation import converse

        conversation = line.conversation
        assert conversation
        if conversation.pieces is None:
            roles = [self.design.stand_in(each.part.role) for each in conversation.lines]
            voices = [self._model(role)[1] for role in roles]
            synthesizer, _ = self._model(roles[0])
            is_one_model = len({model_key(role.plan) for role in roles}) == 1  # a stand-in may have another
            conversation.pieces = (
                converse(conversation.lines, voices, synthesizer, self.cast.listener) if is_one_model else []
            )
        if conversation.pieces:
            yield replay(Utterance(conversation.pieces[conversation.lines.index(line)], ended=True))

    def _side_by_side(self, role: Role, lines: list[Line]) -> Iterator[Stream]:
        """Nothing, if the model makes one at a time. After a failure the rest are made so, to find whose it is."""
        synthesizer, voice = self._model(role)
        if synthesizer.width == 1:
            return
        sampling = self._sampling(role)
        segments = [seeded(line.segment, self._tries(role, line.segment).variant.attempt) for line in lines]
        if isinstance(synthesizer, SteppedSynthesizer):
            begun = []
            for line, segment in zip(lines, segments, strict=True):
                with line.notices.collecting():
                    begun.append(synthesizer.begin(segment, voice, sampling))
            yield from side_by_side(begun, synthesizer.width)
            return
        try:
            yield from map(replay, synthesizer.synthesize(segments, voice, sampling))
        except Exception as error:
            log.debug("Segments that were made side by side failed: %r", error)

    def _sampling(self, role: Role) -> Sampling:
        return replace(role.sampling, live=self.live)

    def _tries(self, role: Role, segment: Segment) -> Tries:
        return Tries(role, segment, self._sampling(role), self.store, self.listener)

    def _resampler(self, role: Role, rate: int) -> SignalFilter:
        if self.enhancer and rate < self.enhancer.sample_rate == self.sample_rate:
            return self.enhancer.extend(rate)
        if self.enhancer:
            message = f"--enhance adds nothing to {role}, as the audio is already at {self.sample_rate} Hz."
            notices.inform("ignored", message)
        return Resampler(rate, self.sample_rate)

    def _audio(self, take: Take, role: Role, firsts: Iterator[Stream | None] | None) -> Iterator[Samples]:
        """At the run's rate. If every try is misspoken, it is that of the best."""
        segment = take.line.segment
        synthesizer, voice = self._model(role)
        rate = synthesizer.sample_rate
        resampler = self._resampler(role, rate)
        tries = self._tries(role, segment)
        audio = tries.audio(synthesizer, voice, next(firsts, None) if firsts else None)
        if slices := take.line.slices:
            clauses = [each.clause for each in slices if each.clause]
            audio = with_head_start(self._clauses(role, clauses) if clauses else audio, slices, rate)
        made = []
        try:
            for samples in audio:
                made.append(samples)
                yield resampler(samples)
        except Fault as fault:
            take.failure = f"{take.line.part.role.plan.choice} {_described(fault, segment)}"
            if isinstance(fault, Misspoken):
                yield resampler(fault.samples)
        take.is_remade = tries.count > 1
        take.id = tries.take
        take.is_reused = tries.is_reused
        if rate != self.sample_rate:
            yield resampler.flush()
        if made and not take.failure and self.design.awaits(role):
            self.design.keep_opening(segment.spoken, made, rate)

    def _clauses(self, role: Role, clauses: Sequence[Segment]) -> Iterator[Samples]:
        """A chunk for each, with its pause. Each has its own guards and tries, as in a file."""
        synthesizer, voice = self._model(role)
        rate = synthesizer.sample_rate
        for clause in clauses:
            tries = Tries(role, clause, replace(role.sampling, live=False), None, None)
            pause = np.zeros(round(max(0, clause.pause - LEAD - TAIL) * rate), np.float32)
            yield np.concatenate([*trim(tries.audio(synthesizer, voice, None), rate), pause])


def _described(fault: Fault, segment: Segment) -> str:
    if isinstance(fault, Misspoken):
        return f"{fault}. The text is {quoted(segment.written)}, and what was heard is {quoted(fault.heard)}."
    return f"{fault} for {quoted(segment.written)}."
