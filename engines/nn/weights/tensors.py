"""Tensors as files hold them: numpy arrays over a memory map, whose pages are read only when they are used."""

import json
import math
import mmap
from pathlib import Path
from typing import Any

import numpy as np

from engines.errors import ModelError
from engines.nn.backends.dtypes import BFLOAT16

DTYPES: dict[str, np.dtype[Any]] = {  # by their names in safetensors
    "BF16": BFLOAT16,
    "BOOL": np.dtype("?"),
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
    **{f"I{8 * size}": np.dtype(f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"U{8 * size}": np.dtype(f"<u{size}") for size in (1, 2, 4, 8)},
}
LONGEST_HEADER = 10**8  # bytes


def map_file(path: Path) -> mmap.mmap:
    """Copy-on-write, as torch takes no array that is read-only."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _parse(mapping: mmap.mmap) -> dict[str, np.ndarray]:
    length = int.from_bytes(mapping[:8], "little")
    if length > min(LONGEST_HEADER, len(mapping) - 8):
        raise ValueError("its header is too long")
    header = json.loads(mapping[8 : 8 + length])
    header.pop("__metadata__", None)
    data = np.frombuffer(mapping, np.uint8)[8 + length :]
    tensors = {}
    reached = 0
    for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        start, end = entry["data_offsets"]
        dtype = DTYPES[entry["dtype"]]
        size = math.prod(entry["shape"]) * dtype.itemsize
        if start != reached or end != start + size or not start <= end <= len(data):
            raise ValueError(f"{name} is not where its header says")
        tensors[name] = data[start:end].view(dtype).reshape(entry["shape"])
        reached = end
    if reached != len(data):
        raise ValueError("it is longer than its header says")
    return tensors


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    """Map a safetensors file. That package would copy each array, and has no bfloat16 without torch."""
    try:
        return _parse(map_file(path))
    except (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged or is not a safetensors file ({error}).") from error
