"""Weights that were quantised or laid out once, in a memory-mapped cache file.

The file is the tensors, each on a 64-byte boundary, then a JSON index, then the index's length.
"""

import json
import mmap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np

from engines import native, notices
from engines.nn.tensors import DTYPES, map_file
from engines.nn.weights import Weights
from engines.storage import derived

T = TypeVar("T")
VERSION = 3
ALIGNMENT = 64
# Linux maps a file in these if it was written or read in them; steps then take 3% less time.
HUGE_PAGE = 2**21
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


class _Writer:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.pending = bytearray()
        self.index: dict[str, tuple[str, list[int], int, int, int]] = {}

    def __call__(self, key: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        tensor = make()
        data = np.pad(tensor.ravel().view(np.uint8), (0, -tensor.nbytes % ALIGNMENT))
        dtype = DTYPE_NAMES[tensor.dtype]
        start = self.file.tell() + len(self.pending)
        self.index[key] = dtype, list(tensor.shape), start, tensor.nbytes, derived.checksum(data)
        self.pending += data.data
        whole = len(self.pending) // HUGE_PAGE * HUGE_PAGE
        self.file.write(memoryview(self.pending)[:whole])
        del self.pending[:whole]
        return np.empty(
            tensor.shape, tensor.dtype
        )  # untouched pages take no memory, and this model is thrown away


def _read(path: Path) -> dict[str, np.ndarray]:
    mapping = map_file(path)
    with suppress(AttributeError, OSError):
        mapping.madvise(mmap.MADV_HUGEPAGE)
    data = np.frombuffer(mapping, np.uint8)
    length = int.from_bytes(data[-8:].tobytes(), "little")
    index = data[-8 - length : -8]
    tensors = {}
    for key, (dtype, shape, start, size, checksum) in json.loads(index.tobytes()).items():
        # This also pages in what the model is about to read.
        if derived.checksum(data[start : start + size + -size % ALIGNMENT]) != checksum:
            raise ValueError(f"{key} is damaged")
        tensors[key] = data[start : start + size].view(DTYPES[dtype]).reshape(shape)
    return tensors


def construct(weights: Weights, variant: str, make: Callable[[Weights], T]) -> T:
    """`make(weights)`, with what its layers prepare taken from the cache.

    `variant` must tell apart everything but the file that changes which tensors they prepare.
    """
    if weights.backend.device != "cpu" or weights.precision == "fp32":
        return make(weights)

    def build(target: Path) -> None:
        if weights.path.stat().st_size > 5e8:
            notices.inform("setup", f"Preparing {'/'.join(weights.path.parts[-2:])} for this machine, once.")
        with target.open("wb") as file:
            writer = _Writer(file)
            make(
                replace(
                    Weights.open(weights.path, weights.backend), precision=weights.precision, prepare=writer
                )
            )
            index = json.dumps(writer.index).encode()
            file.write(writer.pending + index + len(index).to_bytes(8, "little"))

    try:
        version = f"{VERSION} {native.VERSION} {variant}"
        tensors = derived.cached(weights.path, weights.precision, version, build, _read, checks_itself=True)
    except OSError as error:
        notices.warn(
            "setup",
            f"Each start will be slow, as the cache cannot be written ({error}). Make room, or set TTS_HOME.",
        )
        return make(weights)
    return make(replace(weights, prepare=lambda key, make: tensors[key] if key in tensors else make()))
