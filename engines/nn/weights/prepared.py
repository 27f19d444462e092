"""Weights that were quantised or laid out once, and are then mapped from the cache."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engines import native, notices
from engines.contract import size_of
from engines.nn.weights import mapped
from engines.nn.weights.checkpoint import Weights
from engines.nn.weights.tensors import mappings_of, release

T = TypeVar("T")
VERSION = 4


def _prepare_all(
    weights: Weights, make: Callable[[Weights], object], writer: mapped.ArrayWriter
) -> dict[str, Any]:
    """Build the model only to see what its layers prepare, and write each tensor as it comes."""
    if size_of(weights.path) > 5e8:
        notices.inform("setup", f"Preparing {'/'.join(weights.path.parts[-2:])} for this machine, once.")
    entries = {}
    own_map = Weights.open(weights.path).tensors
    mappings = mappings_of(own_map.values())

    def prepare(key: str, make_tensor: Callable[[], np.ndarray]) -> np.ndarray:
        tensor = make_tensor()
        entries[key] = writer.add(tensor)
        release(mappings)  # so that a checkpoint need not fit in memory
        return np.empty(tensor.shape, tensor.dtype)  # untouched pages take no memory

    make(replace(weights, tensors=own_map, used=set(), prepare=prepare))
    return entries


def _from_cache(weights: Weights, make: Callable[[Weights], object]) -> dict[str, np.ndarray]:
    if weights.backend.device != "cpu" or weights.format == "fp32":
        return {}
    kind = weights.executor if weights.is_native else weights.format
    version = f"{VERSION} {native.VERSION} {weights.is_all_native}"
    try:
        return mapped.cached(weights.path, kind, version, lambda writer: _prepare_all(weights, make, writer))
    except OSError as error:
        notices.warn(
            "setup",
            f"Each start will be slow, as the cache cannot be written ({error}). Make room, or set TTS_HOME.",
        )
        return {}


def construct(weights: Weights, make: Callable[[Weights], T]) -> T:
    """`make(weights)`, with what its layers prepare taken from the cache."""
    tensors = _from_cache(weights, make)
    if tensors:
        weights = replace(weights, prepare=lambda key, make: tensors[key] if key in tensors else make())
    made = make(weights)
    weights.check_all_used()
    return made
