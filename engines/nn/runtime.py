"""Turn the requested device and precision into ones that this machine has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, cast

from engines import native, notices
from engines.contract import Runtime
from engines.nn.backend import Backend, Function
from engines.nn.numpy_backend import NUMPY


@dataclass(frozen=True)
class Compute:
    """Where a model runs, and the `Weights.precision` of each of its parts."""

    device: str
    precision: str  # as the user knows it
    backbone: str
    codec: str  # and small heads, which only our own kernels make faster in int8
    threads: int

    @property
    def width(self) -> int:
        """How many segments to decode at once. Only our kernels give a row the same result among others."""
        return 8 if self.backbone == "native" else 1

    @property
    def variant(self) -> str:
        """What decides the form of prepared weights."""
        return f"{self.backbone} {self.codec} {self.is_all_native}"

    @property
    def is_all_native(self) -> bool:
        """Whether our kernels do all the heavy work of speaking."""
        return self.codec == "native" and native.can_convolve()

    @property
    def overlaps(self) -> bool:
        return self.is_all_native and self.threads > 1

    @cached_property
    def backend(self) -> Backend:
        """For speaking. torch is imported only where it has heavy work to do."""
        return NUMPY if self.is_all_native else self.torch_backend()

    def torch_backend(self) -> Backend:
        """For encoders too, whose float products our kernels do not have."""
        from engines.nn.torch_backend import TorchBackend

        backend = TorchBackend(self.device)
        backend.use_threads(self.threads)
        return backend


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


def precision_for(runtime: Runtime, needs: Callable[[str], float], *, is_large: bool) -> str:
    """The one that `settle` takes. This starts no thread, so it may be asked while a model runs."""
    if _is_native(runtime):
        return "int8"
    from engines.nn import devices

    return devices.choose(runtime, needs, is_large)[1]


def settle(runtime: Runtime, needs: Callable[[str], float], *, is_large: bool = False) -> Compute:
    """`needs` gives the model's bytes of memory at a precision. Only a large model gains from a GPU.

    A frame is hundreds of tiny launches on a GPU, so that is chosen only where our kernels are not.
    """
    native.start(runtime.threads)
    if _is_native(runtime):
        return Compute("cpu", "int8", "native", "native", runtime.threads)

    from engines.nn import devices

    device, precision = devices.choose(runtime, needs, is_large)
    if device != "cpu":
        devices.check_gpu(device, precision, needs(precision))
    elif runtime.precision in ("auto", "int8") and not native.kernels():
        notices.inform("setup", "Using torch's slower kernels, as ours are missing. `tts doctor` says why.")
    return Compute(device, precision, precision, "fp32", runtime.threads)  # in bf16, a codec hisses in pauses
