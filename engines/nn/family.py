"""What the descriptions of our engines share. It imports nothing heavy."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from engines.contract import Engine, Model, Runtime, size_of

if TYPE_CHECKING:
    from engines.nn.compute import Compute

NEVER_RUN = "never run with its trained weights"


class GraphEngine(Engine):
    """One whose makers' ONNX graph runs in int16 where our kernels can take over its convolutions."""

    verified = "real speech"

    def precision_for(self, model: Model, runtime: Runtime) -> str:
        from engines.native import graph_executor

        return "int16" if graph_executor(runtime.precision) == "native" else "fp32"


class Footprint(NamedTuple):
    """In each format: so many bytes of memory, and so many more for each byte of weights."""

    int8: tuple[float, float]
    bf16: tuple[float, float]
    fp32: tuple[float, float]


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
