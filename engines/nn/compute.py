"""Turn the requested device and precision into a device, a format and an executor that this machine has."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from engines import native, notices
from engines.contract import Runtime
from engines.nn.backends.arrays import Backend, Function
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.weights.checkpoint import Weights
from engines.nn.weights.prepared import construct

T = TypeVar("T")
NATIVE_WIDTH = 8


@dataclass(frozen=True)
class Compute:
    """Where a model runs, how its weights are held, and what executes them."""

    device: str
    format: str  # fp32, bf16 or int8, which users know as the precision
    executor: native.Executor
    threads: int
    width: int = 1  # segments to decode at once

    @property
    def captures(self) -> bool:
        """Whether its steps are CUDA graphs."""
        return self.device == "cuda" and os.environ.get("TTS_CUDA_GRAPHS") != "0"

    @property
    def is_all_native(self) -> bool:
        """Whether our kernels do all the heavy work of speaking."""
        return self.executor == "native" and native.can_convolve()

    @property
    def overlaps(self) -> bool:
        return self.is_all_native and self.threads > 1

    @cached_property
    def backend(self) -> Backend:
        """For speaking. torch is imported only where it has heavy work to do."""
        return NUMPY if self.is_all_native else self.torch_backend()

    def torch_backend(self) -> Backend:
        """For encoders too, whose float products our kernels do not have."""
        from engines.nn.backends.torch_backend import TorchBackend

        backend = TorchBackend(self.device)
        backend.use_threads(self.threads)
        return backend

    def open(self, path: Path) -> Weights:
        weights = replace(Weights.open(path, self.backend), format=self.format, executor=self.executor)
        return replace(weights, width=self.width, captures=self.captures)

    def load(self, path: Path, make: Callable[[Weights], T]) -> T:
        """`make` must use or skip every tensor."""
        return construct(self.open(path), make)

    def load_codec(self, path: Path, make: Callable[[Weights], T]) -> T:
        return construct(self.open(path).for_codec(), make)

    def open_encoder(self, path: Path) -> Weights:
        """In fp32 on torch. It has a map of its own, so that its pages are let go with it."""
        return Weights.open(path, self.torch_backend())


def inference(method: Function) -> Function:
    """Run a synthesizer's method, which may be a generator, in the way that its `compute` calls for."""

    @wraps(method)
    def run(self: Any, *arguments: Any, **options: Any) -> Any:
        xp = self.compute.backend
        xp.use_threads(self.compute.threads)  # another model may have asked for another count
        return xp.inference(method)(self, *arguments, **options)

    return cast(Function, run)


def _is_native(runtime: Runtime) -> bool:
    allows_int8 = runtime.precision in ("auto", "int8")
    return native.choose() != "torch" and allows_int8 and runtime.device in ("auto", "cpu")


def format_for(runtime: Runtime, needs: Callable[[str], float]) -> str:
    """The one that `choose_compute` takes. This starts no thread, so it may be asked while a model runs."""
    if _is_native(runtime):
        return "int8"
    from engines.nn.backends import devices

    return devices.choose(runtime, needs)[1]


def choose_compute(runtime: Runtime, needs: Callable[[str], float]) -> Compute:
    """`needs` gives the model's bytes of memory at a precision. A GPU is taken only if it is named."""
    native.start(runtime.threads)
    if _is_native(runtime):
        return Compute("cpu", "int8", "native", runtime.threads, NATIVE_WIDTH)

    from engines.nn.backends import devices

    device, precision = devices.choose(runtime, needs)
    if device != "cpu":
        devices.check_gpu(device, precision, needs(precision))
    elif runtime.precision in ("auto", "int8") and not native.kernels():
        notices.inform("setup", "Using torch's slower kernels, as ours are missing. `tts doctor` says why.")
    return Compute(device, precision, "torch", runtime.threads, devices.width(device, needs(precision)))
