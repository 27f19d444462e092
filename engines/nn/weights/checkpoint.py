"""Tensors from a memory-mapped safetensors file, checked as the layers ask for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from engines import native
from engines.errors import ModelError
from engines.nn.backends.arrays import Array, Backend
from engines.nn.backends.dtypes import widen
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.weights.pickles import PICKLES, read_pickle
from engines.nn.weights.tensors import read_tensors

WEIGHT_NORMS = (
    ("weight_g", "weight_v"),
    ("parametrizations.weight.original0", "parametrizations.weight.original1"),
)


def _scaled(directions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    directions = widen(directions)
    norms = np.linalg.norm(directions.reshape(len(directions), -1), axis=1).reshape(lengths.shape)
    return directions * (widen(lengths) / norms)


@dataclass(frozen=True)
class Weights:
    """A view of the tensors under a prefix: `weights / "decoder"` is the view one level down."""

    path: Path
    tensors: dict[str, np.ndarray]
    backend: Backend = NUMPY
    format: str = "fp32"  # in which the layers built from this view hold matrices: fp32, bf16, int16 or int8
    executor: native.Executor = "native"  # of their products. Ours leaves any but int8 to the back end
    terms: Literal[1, 2] = 2  # int8 numbers to an activation, on our kernels; the second is worth 5 dB
    width: int = 1  # rows in each step of a language model on torch
    captures: bool = False  # those steps, as CUDA graphs
    prefix: str = ""
    used: set[str] = field(default_factory=set)
    prepare: Callable[[str, Callable[[], np.ndarray]], np.ndarray] | None = None  # see prepared.py

    @classmethod
    def open(cls, path: Path, backend: Backend = NUMPY) -> Weights:
        return cls(path, read_pickle(path) if path.suffix in PICKLES else read_tensors(path), backend)

    def __truediv__(self, name: str | int) -> Weights:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.tensors

    @property
    def has_tensors(self) -> bool:
        return any(name.startswith(self.prefix) for name in self.tensors)

    @property
    def is_native(self) -> bool:
        """Whether the matrix products built from this view run on our kernels."""
        return self.executor == "native" and self.format == "int8"

    @property
    def is_all_native(self) -> bool:
        """Whether the convolutions built from this view run on our kernels too."""
        return self.is_native and self.backend is NUMPY and native.can_convolve()

    def at(self, format: str) -> Weights:
        return replace(self, format=format)

    def for_codec(self) -> Weights:
        """And for small heads. Only our kernels make these faster in int8, and in bf16 a codec hisses in pauses."""
        return self if self.is_native else self.at("fp32")

    def on(self, backend: Backend) -> Weights:
        return replace(self, backend=backend)

    def shape(self, name: str) -> tuple[int, ...]:
        """For sizes that no config gives."""
        if name not in self:
            raise ModelError(f"{self.path} lacks the tensor {self.prefix}{name}, which its config calls for.")
        return self.tensors[self.prefix + name].shape

    def count(self) -> int:
        """How many numbered parts lie just under this prefix."""
        below = (name.removeprefix(self.prefix) for name in self.tensors if name.startswith(self.prefix))
        return sum(map(str.isdigit, {name.partition(".")[0] for name in below}))

    def mapped(self, name: str, *shape: int) -> np.ndarray:
        """The tensor as it is stored, still in the file. `Backend.floats` makes numbers of it, or of some rows."""
        self.shape(name)
        name = self.prefix + name
        tensor = self.tensors[name]
        if tensor.shape != shape:
            raise ModelError(
                f"{self.path} has {name} as {list(tensor.shape)}, but its config says {list(shape)}."
            )
        self.used.add(name)
        return tensor

    def take(self, name: str, *shape: int) -> Array:
        return self.backend.floats(self.mapped(name, *shape))

    def kernel_shape(self) -> tuple[int, ...]:
        return self.shape(next((direction for length, direction in WEIGHT_NORMS if length in self), "weight"))

    def kernel(self, *shape: int) -> Callable[[], np.ndarray]:
        """A layer's weight, to be made when it is needed, as it may be stored as a length and a direction."""
        for length, direction in WEIGHT_NORMS:
            if length in self:
                lengths = self.mapped(length, shape[0], *(1 for _ in shape[1:]))
                return partial(_scaled, self.mapped(direction, *shape), lengths)
        stored = self.mapped("weight", *shape)
        return lambda: stored

    def prepared(self, make: Callable[[], Array], suffix: str = "") -> Array:
        """What `make` derives from the tensors under this prefix, from the cache if there is one."""
        if not self.prepare:
            return make()
        xp = self.backend
        return xp.array(self.prepare(f"{self.prefix}{suffix}:{self.format}", lambda: xp.numpy(make())))

    def skip(self, *prefixes: str) -> None:
        """Account for tensors that speech does not need, or that are loaded on demand."""
        full = tuple(self.prefix + each for each in prefixes)
        self.used.update(name for name in self.tensors if name.startswith(full))

    def check_all_used(self) -> None:
        extra = sorted(name for name in self.tensors.keys() - self.used if name.startswith(self.prefix))
        if extra:
            raise ModelError(
                f"{self.path} has {len(extra)} tensors that its config has no place for, such as {extra[0]}."
            )
