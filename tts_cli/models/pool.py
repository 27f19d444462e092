"""The models of one run. Each is loaded once, if they fit in memory together."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from engines import machine
from engines.contract import Synthesizer
from engines.storage import hub
from tts_cli.config.request import Request
from tts_cli.models import loader
from tts_cli.models.fetch import download, fetch, fetch_cloner
from tts_cli.models.speakers import speaker_key
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.enhancers import EnhancerChoice, choose_enhancer
from tts_cli.planning.plan import Plan
from tts_cli.planning.recognizers import RecognizerChoice, choose_recognizer

if TYPE_CHECKING:
    from tts_cli.models.enhancing import LoadedEnhancer
    from tts_cli.models.listener import Listener
    from tts_cli.voices.recordings import Clip

T = TypeVar("T")
MEMORY_SHARE = 0.7  # of the machine's; the estimates are the least that each model needs


@dataclass
class _Held:
    plan: Plan
    loaded: loader.Loaded
    voices: dict[str, Any] = field(default_factory=dict)


def model_key(plan: Plan) -> str:
    return f"{plan.choice} {plan.request.device} {plan.request.precision}"


class Pool:
    may_load = True

    def __init__(self, *, bar: bool = False, most: float = math.inf) -> None:
        """`bar` shows downloads. `most` limits how many models are held."""
        self.bar = bar
        self.most = most
        self.held: dict[str, _Held] = {}  # the least recently used first

    def fetch(self, plan: Plan) -> Plan:
        return fetch(plan, bar=self.bar)

    def fetch_cloner(self, plan: Plan) -> Plan:
        return fetch_cloner(plan, bar=self.bar)

    def fetch_auxiliary(self, choice: Auxiliary[object], request: Request, option: str) -> None:
        """`option` is the one that calls for it."""
        download(hub.missing(choice.sources), choice, offline=request.offline, bar=self.bar)

    def fetch_recognizer(self, request: Request) -> RecognizerChoice:
        choice = choose_recognizer(request.recognizer)
        self.fetch_auxiliary(choice, request, "verify")
        return choice

    def fetch_enhancer(self, request: Request) -> EnhancerChoice:
        choice = choose_enhancer(request.enhancer)
        self.fetch_auxiliary(choice, request, "enhance" if request.enhance else "denoise")
        return choice

    def enhancer(self, request: Request) -> LoadedEnhancer:
        from tts_cli.models.enhancing import LoadedEnhancer

        return LoadedEnhancer(self.fetch_enhancer(request), request, self.call)

    def listener(self, request: Request) -> Listener:
        from tts_cli.models.listener import Listener

        return Listener(self.fetch_recognizer(request), request.threads, self.call)

    def call(self, function: Callable[[], T]) -> T:
        """Run it where the models run."""
        return function()

    def has_room_for(self, plans: Iterable[Plan]) -> bool:
        models = {model_key(plan): plan for plan in plans}.values()
        if len(models) <= 1:
            return True
        needed = sum(plan.choice.engine.memory(plan.choice.model, plan.request.precision) for plan in models)
        return len(models) <= self.most and needed <= MEMORY_SHARE * machine.memory()

    def prepare(self, plan: Plan, clip: Clip | None) -> tuple[Synthesizer, Any]:
        """The plan's model and its voice. To make room, the one that has been idle longest is let go."""
        held = self.held.pop(model_key(plan), None)
        if not held:
            while not self.has_room_for([plan, *(each.plan for each in self.held.values())]):
                del self.held[next(iter(self.held))]
                gc.collect()
            held = _Held(plan, loader.load(plan))
        self.held[model_key(plan)] = held
        key = speaker_key(plan, clip)
        if key not in held.voices:
            held.voices[key] = held.loaded.voice(plan, clip)
        return held.loaded.synthesizer, held.voices[key]

    def release(self, plan: Plan) -> None:
        self.held.pop(model_key(plan), None)
