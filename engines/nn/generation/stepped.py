"""What the models that make a frame at a time have in common behind the engine contract."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from engines.contract import (
    Pending,
    Samples,
    Sampling,
    Segment,
    Speaker,
    SteppedSynthesizer,
    Stream,
    collect,
)
from engines.nn.backends.arrays import Array
from engines.nn.compute import Compute, inference
from engines.nn.generation.batch import Batch
from engines.nn.generation.frames import Frames, R, decode_in_chunks
from engines.nn.generation.pending import PendingRow, Step
from engines.nn.generation.teacher import Teacher
from engines.nn.layers.kv_cache import KVCache
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

Rules = TypeVar("Rules")
AnyRow = TypeVar("AnyRow", bound="Row")


class RowInputs(NamedTuple):
    segment: Segment
    voice: Any
    sampling: Sampling


@dataclass(eq=False)
class Row(Frames):
    """A segment whose frames are drawn from one transformer's outputs."""

    cache: KVCache
    hidden: Array  # [dim]: its output for the step to come
    random: np.random.Generator
    limit: int  # frames
    may_end: bool  # if not, it has exactly `limit` frames

    @property
    def has_begun(self) -> bool:
        return bool(self.frames)

    def add(self, frame: Array) -> None:
        self.frames.append(frame)
        if len(self.frames) == self.limit:
            self.ended = not self.may_end


def batch_for(
    weights: Weights, transformer: Transformer, *, context: int = 1024, caches_a_row: int = 1
) -> Batch:
    """The kind that the weights' executor calls for. Few sequences are longer than `context`."""
    if weights.is_native or weights.backend.library is np:
        return Batch(weights, transformer)
    from engines.nn.generation.static_batch import StaticBatch

    return StaticBatch(weights, transformer, context, caches_a_row)


def advance(batch: Batch, rows: Sequence[AnyRow], embed: Callable[[list[AnyRow]], Array]) -> Array:
    """[rows, dim]: the output for each row's next frame. `embed` gives the inputs of those that have begun."""
    begun = [row for row in rows if row.has_begun]
    if begun:
        outputs = batch.advance(embed(begun), [row.cache for row in begun])
        for row, hidden in zip(begun, outputs, strict=True):
            row.hidden = hidden
    return batch.xp.stack([row.hidden for row in rows])


def last_frames(rows: Sequence[Row]) -> np.ndarray:
    return np.stack([row.frames[-1] for row in rows])


class FrameSynthesizer(SteppedSynthesizer, Generic[R, Rules]):
    """A segment is one row, which is started, stepped among others, and decoded."""

    batch: Batch  # its language model's
    chunks: Sequence[int] = (1, 2, 4, 8)  # frames decoded at once, as `decode_in_chunks` takes them
    trial_frames = 16  # a second or so, on which two devices are compared

    def __init__(self, compute: Compute) -> None:
        self.compute = compute
        self.xp = compute.backend
        self.device = compute.device
        self.precision = compute.format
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
    def decode(self, inputs: RowInputs, row: R, step: Step[R]) -> Stream:
        """The row's audio, stepping it as needed. A row that has ended may have kept only its `Frames`."""

    def in_chunks(self, row: R, step: Step[R], decode: Callable[[list[Array]], Samples]) -> Stream:
        sizes = self.chunks
        if self.device == "cuda":  # where a chunk costs about the same whatever its length
            sizes = *sizes, 2 * sizes[-1], 4 * sizes[-1]
        return decode_in_chunks(row, step, decode, sizes, self.compute.overlaps)

    def begin(self, segment: Segment, voice: Any, sampling: Sampling) -> Pending:
        inputs = RowInputs(segment, voice, sampling)
        rules = self.rules(sampling)
        step = partial(self.step, rules=rules)
        start = partial(copy_context().run, self.start, *inputs)  # as another job's step may call it
        return PendingRow(self.compute, start, step, rules, partial(self.decode, inputs), sampling.live)

    def stand_in(self) -> Speaker:
        """A voice that needs no file. It need not sound like anyone."""
        return Speaker("en")

    @inference
    def capture(self) -> None:
        """After it has spoken once: make the rest of its CUDA graphs, so that no listener waits for one."""
        self.batch.capture()

    def lead(self, segment: Segment, voice: Any, sampling: Sampling) -> tuple[Samples, Teacher]:
        """The segment's audio, and what another copy of the model needs to `follow` it."""
        teacher = Teacher()
        return self._taught(teacher, segment, voice, sampling), teacher

    def follow(self, led: Teacher, segment: Segment, voice: Any, sampling: Sampling) -> tuple[Samples, float]:
        """The audio of the leader's frames, and the share of its own results that agreed with the leader's."""
        teacher = Teacher(led.frames, forces=True)
        return self._taught(teacher, segment, voice, sampling), teacher.agreement

    def _taught(self, teacher: Teacher, segment: Segment, voice: Any, sampling: Sampling) -> Samples:
        self.batch.teacher = teacher
        try:
            return collect(self.stream(segment, voice, sampling)).samples
        finally:
            self.batch.teacher = None
