"""What the descriptions of the engines that run on our own layers share. It imports nothing heavy."""

from functools import partial
from typing import TYPE_CHECKING

from engines.contract import Engine, Model, Runtime

if TYPE_CHECKING:
    from engines.nn.runtime import Compute


class LayeredEngine(Engine):
    verified = "seeded weights"
    devices = ("cpu", "cuda", "mps")
    precisions = ("int8", "bf16", "fp32")
    is_large = False  # so that a GPU is worth using

    def compute(self, model: Model, runtime: Runtime) -> "Compute":
        from engines.nn.runtime import settle

        return settle(runtime, partial(self.memory, model), is_large=self.is_large)

    def precision_for(self, model: Model, runtime: Runtime) -> str:
        from engines.nn.runtime import precision_for

        return precision_for(runtime, partial(self.memory, model), is_large=self.is_large)
