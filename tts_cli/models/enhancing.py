"""Run an enhancer where the models run."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from engines.contract import Samples
from engines.enhancement import Enhancer, SignalFilter
from tts_cli.models.files import with_remedy
from tts_cli.planning.enhancers import EnhancerChoice
from tts_cli.voices.recordings import Clip

Call = Callable[[Callable[[], Any]], Any]


class _CalledFilter:
    def __init__(self, inner: SignalFilter, call: Call) -> None:
        self.inner = inner
        self.call = call

    def __call__(self, samples: Samples) -> Samples:
        return self.call(partial(self.inner, samples))

    def flush(self) -> Samples:
        return self.call(self.inner.flush)


class LoadedEnhancer:
    def __init__(self, choice: EnhancerChoice, enhancer: Enhancer, call: Call) -> None:
        """`call` runs a function on the thread that models run on."""
        self.choice = choice
        self.enhancer = enhancer
        self.call = call
        self.sample_rate = enhancer.sample_rate
        self.denoised = lru_cache(2)(self._denoised)  # a server is given the same clip with every request

    def _denoised(self, samples: bytes, rate: int) -> Samples:
        return self.enhancer.denoise(np.frombuffer(samples, np.float32), rate)

    def extend(self, rate: int) -> SignalFilter:
        return _CalledFilter(self.enhancer.extend(rate), self.call)

    def denoise(self, clip: Clip) -> Clip:
        with with_remedy(self.choice):
            samples = self.call(partial(self.denoised, clip.samples.tobytes(), clip.rate))
        return replace(clip, samples=samples, rate=self.sample_rate)
