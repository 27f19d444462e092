"""What the engines that run on our own layers offer besides the contract, by which a GPU can be tried."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

from engines.contract import Model, Pending, Samples, Sampling, Segment, Speaker


@runtime_checkable
class Layered(Protocol):
    """`LayeredEngine`."""

    is_large: bool

    def gpu_obstacle(self, model: Model, precision: str) -> str | None: ...

    def gpu_memory(self, device: str) -> int: ...

    def free_gpu(self, device: str) -> None: ...


@runtime_checkable
class Comparable(Protocol):
    """`FrameSynthesizer`."""

    trial_frames: int

    def begin(self, segment: Segment, voice: Any, sampling: Sampling) -> Pending: ...

    def stand_in(self) -> Speaker: ...

    def capture(self) -> None: ...

    def lead(self, segment: Segment, voice: Any, sampling: Sampling) -> tuple[Samples, Any]: ...

    def follow(self, led: Any, segment: Segment, voice: Any, sampling: Sampling) -> tuple[Samples, float]: ...
