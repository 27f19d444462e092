"""The one place where models of every kind are loaded and kept. Whoever runs jobs makes one, and passes it in."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from engines import machine
from engines.contract import Engine, Runtime
from engines.errors import ModelError
from tts_cli.config.request import Request
from tts_cli.models.files import paths_of, stamp, with_remedy
from tts_cli.models.gpu import driver
from tts_cli.models.gpu.protocols import Layered
from tts_cli.models.loaded import LoadedModel
from tts_cli.models.speakers import sampling_of
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.enhancers import EnhancerChoice
from tts_cli.planning.plan import Plan
from tts_cli.planning.recognizers import RecognizerChoice

if TYPE_CHECKING:
    from tts_cli.models.enhancing import LoadedEnhancer
    from tts_cli.models.listener import Listener
    from tts_cli.models.worker import Worker

T = TypeVar("T")
MEMORY_SHARE = 0.7  # of the machine's; the estimates are the least that each model needs
SAMPLE_RATES = range(1000, 384_001)


def model_key(plan: Plan) -> str:
    return f"{plan.choice} {plan.request.device} {plan.request.precision}"


def fit_together(plans: Iterable[Plan], most: float) -> bool:
    """Whether their models can all be loaded at once, where `most` may be."""
    models = {model_key(plan): plan for plan in plans}.values()
    return len(models) <= 1 or (len(models) <= most and _fits(map(_memory, models)))


def _memory(plan: Plan) -> float:
    return plan.choice.engine.memory(plan.choice.model, plan.request.precision)


def _fits(sizes: Iterable[float]) -> bool:
    return sum(sizes) <= MEMORY_SHARE * machine.memory()


def _may_use_gpu(engine: Engine, runtime: Runtime) -> bool:
    """Any other engine takes the device that it is given, and nothing more is done about it."""
    if not isinstance(engine, Layered) or runtime.device == "cpu":
        return False
    return runtime.device != "auto" or (
        engine.is_large and runtime.precision != "int8" and bool(driver.nvidia())
    )


class ModelStore:
    """It keeps the latest few that speak, and one of each other kind.

    A model that it has let go is still found for as long as a run holds it.
    """

    def __init__(self, capacity: float = 1, worker: Worker | None = None) -> None:
        """With a `worker`, models are loaded and run on its thread, and so any thread may ask for them."""
        self.capacity = capacity
        self.worker = worker
        self.kept: dict[Hashable, LoadedModel] = {}  # the least recently used first
        self.alive: WeakValueDictionary[Hashable, LoadedModel] = WeakValueDictionary()
        self.auxiliaries: dict[type, tuple[Hashable, Any]] = {}

    def call(self, function: Callable[[], T]) -> T:
        """Run it where the models run."""
        return self.worker.call(function) if self.worker else function()

    @contextmanager
    def keeping(self, capacity: float) -> Iterator[None]:
        """For a series of runs that go back and forth between models."""
        usual = self.capacity
        self.capacity = capacity
        try:
            yield
        finally:
            self.capacity = usual

    def model(self, plan: Plan, beside: Sequence[LoadedModel] = ()) -> LoadedModel:
        """Those `beside` it are of the same run, and stay whatever the capacity."""
        return self.call(partial(self._model, plan, beside))

    def _model(self, plan: Plan, beside: Sequence[LoadedModel]) -> LoadedModel:
        choice, request = plan.choice, plan.request
        runtime = Runtime(request.device, request.precision, request.threads or machine.usable_cores())
        with with_remedy(choice):
            files = paths_of(choice.model)
            stamps = tuple(map(stamp, files.values()))
            key = choice.engine.name, repr(choice.model.details), runtime, stamps or choice.model.name
            model = self.alive.get(key)
            if not self.kept.pop(key, None):
                self._make_room(plan, beside)
            self.kept[key] = self.alive[key] = model or self._load(plan, files, runtime)
        return self.kept[key]

    def _make_room(self, plan: Plan, beside: Sequence[LoadedModel]) -> None:
        """Before the load, so that the old and the new are never in memory at once."""
        for key in [key for key, model in self.kept.items() if model not in beside]:
            sizes = [_memory(plan), *(model.memory for model in self.kept.values())]
            if len(sizes) <= self.capacity and _fits(sizes):
                return
            del self.kept[key]
            gc.collect()

    def _load(self, plan: Plan, files: Mapping[str, Path], runtime: Runtime) -> LoadedModel:
        choice = plan.choice
        if _may_use_gpu(choice.engine, runtime):
            from tts_cli.models.gpu.placement import Placement

            synthesizer = Placement(choice, sampling_of(plan), files, runtime).load()
        else:
            synthesizer = choice.engine.load(choice.model, files, runtime)
        if synthesizer.sample_rate not in SAMPLE_RATES:  # it is from its files, and bound for C libraries
            raise ModelError(f"{choice} gives its sample rate as {synthesizer.sample_rate!r}.")
        return LoadedModel(synthesizer, _memory(plan), self.worker)

    def listener(self, choice: RecognizerChoice, request: Request) -> Listener:
        from tts_cli.models.listener import Listener

        return self.call(partial(self._auxiliary, Listener, choice, "auto", request.threads))

    def enhancer(self, choice: EnhancerChoice, request: Request) -> LoadedEnhancer:
        from tts_cli.models.enhancing import LoadedEnhancer

        precision = "fp32" if request.precision == "fp32" else "auto"
        return self.call(partial(self._auxiliary, LoadedEnhancer, choice, precision, request.threads))

    def _auxiliary(self, kind: type, choice: Auxiliary[object], precision: str, threads: int | None) -> Any:
        runtime = Runtime("cpu", precision, threads or machine.usable_cores())
        with with_remedy(choice):
            files = paths_of(choice.model)
            key = choice.model.name, runtime, tuple(map(stamp, files.values()))
            if kind not in self.auxiliaries or self.auxiliaries[kind][0] != key:
                self.auxiliaries.pop(kind, None)
                loaded = choice.engine.load(choice.model, files, runtime)
                self.auxiliaries[kind] = key, kind(choice, loaded, self.call)
        return self.auxiliaries[kind][1]
