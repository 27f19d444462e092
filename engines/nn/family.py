"""What the descriptions of our engines share. It imports nothing heavy."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engines.contract import Engine, Model, Runtime, size_of

if TYPE_CHECKING:
    from engines.nn.compute import Compute

NEVER_RUN = "never run with its trained weights"
ONNX_ADVICE = {"cuda": "To get it, run `pip uninstall onnxruntime`, then `pip install onnxruntime-gpu`."}


def onnx_devices() -> tuple[str, ...]:
    """By ONNX Runtime's files, as a description may not import it. Only its GPU build has CUDA's library."""
    spec = find_spec("onnxruntime")
    has_cuda = (
        spec and spec.origin and any(Path(spec.origin).parent.glob("capi/*onnxruntime_providers_cuda.*"))
    )
    return ("cpu", "cuda") if has_cuda else ("cpu",)


def is_on_our_kernels(runtime: Runtime) -> bool:
    """Whether they take over an ONNX graph's convolutions."""
    from engines.native import graph_executor

    return runtime.device != "cuda" and graph_executor(runtime.precision) == "native"


class GraphEngine(Engine):
    """One whose makers' ONNX graph runs in int16 where our kernels can take over its convolutions."""

    verified = "real speech"
    devices = onnx_devices()
    device_advice = ONNX_ADVICE

    def precision_for(self, model: Model, runtime: Runtime) -> str:
        return "int16" if is_on_our_kernels(runtime) else "fp32"


class Footprint(NamedTuple):
    """In each format: so many bytes of memory, and so many more for each byte of weights."""

    int8: tuple[float, float]
    bf16: tuple[float, float]
    fp32: tuple[float, float]
    encoding: float = 0.0  # bytes more while it encodes a clip, as measured for one of 15 s


class LayeredEngine(Engine):
    """One that runs on our own layers."""

    verified = NEVER_RUN
    devices = ("cpu", "cuda", "mps")
    precisions = ("int8", "bf16", "fp32")
    is_large = False  # so that --device auto tries a GPU
    footprint: Footprint
    weighed: tuple[str, ...] = ("weights",)  # the files that count as its weights

    def memory(self, model: Model, precision: str) -> float:
        fixed, share = getattr(self.footprint, precision, self.footprint.int8)
        return fixed + share * sum(size_of(model.files[role]) for role in self.weighed)

    def encoding_memory(self, model: Model) -> float:
        return self.footprint.encoding

    def compute(self, model: Model, runtime: Runtime) -> "Compute":
        from engines.nn.compute import choose_compute

        return choose_compute(runtime, partial(self.memory, model))

    def precision_for(self, model: Model, runtime: Runtime) -> str:
        from engines.nn.compute import format_for

        return format_for(runtime, partial(self.memory, model))

    def gpu_obstacle(self, model: Model, precision: str) -> str | None:
        from engines.nn.backends import devices

        return devices.cuda_obstacle(precision, partial(self.memory, model))

    def gpu_memory(self, device: str) -> int:
        from engines.nn.backends import devices

        return devices.held_memory(device)

    def free_gpu(self, device: str) -> None:
        from engines.nn.backends import devices

        devices.release(device)
