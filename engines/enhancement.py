"""What an enhancer is: a light description (`EnhancerFamily`) and the heavy part it loads (`Enhancer`).

Importing this module, or any enhancer's description, must not import numpy, torch or onnxruntime.
"""

from abc import ABC, abstractmethod
from typing import Protocol

from engines.contract import Family, Samples


class SignalFilter(Protocol):
    """One signal on its way through. What comes out lines up with what went in, but may come later."""

    def __call__(self, samples: Samples) -> Samples: ...

    def flush(self) -> Samples:
        """The rest, once the signal has ended."""


class Enhancer(ABC):
    """A loaded model, from audio to audio at `sample_rate`. No result depends on an earlier call."""

    sample_rate: int

    @abstractmethod
    def extend(self, rate: int) -> SignalFilter:
        """A filter that keeps a signal at this lower rate as it is, and adds the high sounds that it lacks."""

    @abstractmethod
    def denoise(self, clip: Samples, rate: int) -> Samples:
        """A short recording's speech, without its noise."""


class EnhancerFamily(Family[Enhancer]):
    """A family that improves audio. Its models list no languages, as they serve any."""
