"""Load an enhancer, and run it where the models run."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from engines.contract import Runtime, Samples
from engines.enhancement import Enhancer, SignalFilter
from engines.machine import usable_cores
from tts_cli.config.request import Request
from tts_cli.models.cache import ModelCache
from tts_cli.models.files import load_auxiliary, with_remedy
from tts_cli.planning.enhancers import EnhancerChoice
from tts_cli.voices.recordings import Clip

Call = Callable[[Callable[[], Any]], Any]
cache: ModelCache[Enhancer] = ModelCache()


class _CalledFilter:
    def __init__(self, inner: SignalFilter, call: Call) -> None:
        self.inner = inner
        self.call = call

    def __call__(self, samples: Samples) -> Samples:
        return self.call(partial(self.inner, samples))

    def flush(self) -> Samples:
        return self.call(self.inner.flush)


@lru_cache(2)  # a server is given the same clip with every request
def _denoised(enhancer: Enhancer, samples: bytes, rate: int) -> Samples:
    return enhancer.denoise(np.frombuffer(samples, np.float32), rate)


class LoadedEnhancer:
    def __init__(self, choice: EnhancerChoice, request: Request, call: Call) -> None:
        """`call` runs a function on the thread that models run on."""
        precision = "fp32" if request.precision == "fp32" else "auto"
        runtime = Runtime("cpu", precision, request.threads or usable_cores())
        self.choice = choice
        self.call = call
        self.enhancer: Enhancer = call(partial(load_auxiliary, choice, runtime, cache))
        self.sample_rate = self.enhancer.sample_rate

    def extend(self, rate: int) -> SignalFilter:
        return _CalledFilter(self.enhancer.extend(rate), self.call)

    def denoise(self, clip: Clip) -> Clip:
        with with_remedy(self.choice):
            samples = self.call(partial(_denoised, self.enhancer, clip.samples.tobytes(), clip.rate))
        return replace(clip, samples=samples, rate=self.sample_rate)
