"""Tensors as files hold them: numpy arrays over a memory map, whose pages are read only when they are used."""

import json
import math
import mmap
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from engines.errors import ModelError
from engines.nn.backends.dtypes import BFLOAT16
from engines.shards import is_index, read_index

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


def _read_file(path: Path) -> dict[str, np.ndarray]:
    try:
        return _parse(map_file(path))
    except (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged or is not a safetensors file ({error}).") from error


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    """Map a safetensors file, or an index's shards. That package would copy each array, and lacks bfloat16."""
    if not is_index(path):
        return _read_file(path)
    tensors: dict[str, np.ndarray] = {}
    for name in read_index(path):
        if not path.with_name(name).is_file():
            raise ModelError(f"{path.parent} lacks the shard {name}.")
        tensors |= _read_file(path.with_name(name))
    return tensors


def mappings_of(tensors: Iterable[np.ndarray]) -> set[mmap.mmap]:
    """The maps that they lie in."""
    found = set()
    for tensor in tensors:
        base: Any = tensor
        while isinstance(base, np.ndarray):
            base = base.base
        found.add(base.obj)
    return found


def release(mappings: Iterable[mmap.mmap]) -> None:
    """Let go of the pages that were read. They come back if they are read again. Windows trims them itself."""
    for mapping in mappings:
        with suppress(AttributeError, OSError):
            mapping.madvise(mmap.MADV_DONTNEED)
