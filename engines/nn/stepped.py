"""What the models that make a frame at a time have in common behind the engine contract."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from engines.contract import Pending, Sampling, Segment, SteppedSynthesizer, Stream, Utterance, collect
from engines.nn.backend import Array
from engines.nn.frames import Progress, R, side_by_side
from engines.nn.pending import PendingRow, Step
from engines.nn.runtime import Compute, inference
from engines.nn.transformer import Cache

Rules = TypeVar("Rules")


class Job(NamedTuple):
    segment: Segment
    voice: Any
    sampling: Sampling


@dataclass(eq=False)
class Row(Progress):
    """A segment whose frames are drawn from one transformer's outputs."""

    cache: Cache
    hidden: Array  # [dim]: its output for the step to come
    random: np.random.Generator
    limit: int  # frames
    may_end: bool


class FrameSynthesizer(SteppedSynthesizer, Generic[R, Rules]):
    """A segment is one row, which is started, stepped among others, and decoded."""

    def __init__(self, compute: Compute) -> None:
        self.compute = compute
        self.xp = compute.backend
        self.device = compute.device
        self.precision = compute.precision
        self.width = compute.width

    @abstractmethod
    def rules(self, sampling: Sampling) -> Rules:
        """How frames are drawn. Rows share a step only if theirs are equal."""

    @abstractmethod
    def start(self, segment: Segment, voice: Any, sampling: Sampling) -> R:
        """Read the prompt."""

    @abstractmethod
    def step(self, rows: list[R], rules: Rules) -> None:
        """Give each row its next frame, or end it."""

    @abstractmethod
    def decode(self, job: Job, row: R, step: Step[R]) -> Stream:
        """The row's audio, stepping it as needed. A row that has ended may have kept only its `Progress`."""

    def begin(self, segment: Segment, voice: Any, sampling: Sampling) -> Pending:
        job = Job(segment, voice, sampling)
        rules = self.rules(sampling)
        step = partial(self.step, rules=rules)
        return PendingRow(self.compute, partial(self.start, *job), step, rules, partial(self.decode, job))

    @inference
    def synthesize(self, segments: Sequence[Segment], voice: Any, sampling: Sampling) -> Iterator[Utterance]:
        jobs = [Job(segment, voice, sampling) for segment in segments]
        step = partial(self.step, rules=self.rules(sampling))
        rows = side_by_side((self.start(*job) for job in jobs), step, self.width)
        for job, row in zip(jobs, rows, strict=True):
            yield collect(self.decode(job, row, step))


def setting(sampling: Sampling, name: str, default: Any) -> Any:
    """What the user gave, or else the model's own. `temperature` counts as a setting."""
    value = sampling.temperature if name == "temperature" else sampling.settings[name]
    return default if value is None else value
