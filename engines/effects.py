"""What makes sound effects: a light description (`GeneratorFamily`) and the heavy part it loads (`EffectGenerator`).

Importing this module, or any generator's description, must not import numpy, torch or onnxruntime.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from engines.contract import Family, Model, Runtime, Samples


@dataclass(frozen=True)
class Effect:
    """A sound to be made."""

    description: str
    seconds: float = 10.0
    seed: int = 0
    steps: int = 100
    guidance: float = 4.0  # 1 is none, and leaves `negative` unread
    negative: str = ""  # a description to steer away from


class EffectGenerator(ABC):
    """A model that is ready to run. No result depends on an earlier call."""

    sample_rate: int
    device: str
    precision: str

    @abstractmethod
    def generate(self, effect: Effect, progress: Callable[[int], object]) -> Samples:
        """`progress` is told how many steps are done: 0 once the first is to begin, and again after each."""


class GeneratorFamily(Family[EffectGenerator]):
    """A family that turns a description into a sound. Its models list the languages of their descriptions.

    All but `load` can be asked before the model is downloaded.
    """

    @abstractmethod
    def longest(self, model: Model) -> float:
        """In seconds."""

    @abstractmethod
    def cpu_seconds(self, model: Model, effect: Effect, runtime: Runtime) -> float:
        """About how long it would take here, from a moment of the same arithmetic."""

    @abstractmethod
    def check_gpu(self, model: Model, runtime: Runtime) -> None:
        """Raise TtsError if the runtime's GPU cannot run the model now."""
