"""The one file format of the arrays that we derive and cache. Reading maps it, so they are never copied.

The file is the arrays, each on a 64-byte boundary, then a JSON index, then the index's length and checksum.
The index is any nesting of lists and dicts, with an entry in the place of each array.
"""

import json
import mmap
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from engines.nn.weights.tensors import DTYPES, map_file
from engines.storage import derived

VERSION = 1
ALIGNMENT = 64
# Linux maps a file in these if it was written or read in them; steps then take 3% less time.
HUGE_PAGE = 2**21
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
TRAILER = struct.Struct("<QQ")


class ArrayWriter:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.pending = bytearray()

    def add(self, array: np.ndarray) -> dict[str, Any]:
        """Write an array, and return the entry that stands for it."""
        data = np.pad(array.ravel().view(np.uint8), (0, -array.nbytes % ALIGNMENT))
        start = self.file.tell() + len(self.pending)
        self.pending += data.data
        whole = len(self.pending) // HUGE_PAGE * HUGE_PAGE
        self.file.write(memoryview(self.pending)[:whole])
        del self.pending[:whole]
        return {
            "$array": [DTYPE_NAMES[array.dtype], array.shape, start, array.nbytes, derived.checksum(data)]
        }

    def finish(self, contents: Any) -> None:
        index = json.dumps(contents, default=self.add).encode()
        self.file.write(self.pending + index + TRAILER.pack(len(index), zlib.crc32(index)))


def read(path: Path) -> Any:
    """Every byte is checked, which also pages in what a model is about to read."""
    mapping = map_file(path)
    with suppress(AttributeError, OSError):
        mapping.madvise(mmap.MADV_HUGEPAGE)
    data = np.frombuffer(mapping, np.uint8)
    length, index_checksum = TRAILER.unpack(mapping[-TRAILER.size :])
    index = mapping[-TRAILER.size - length : -TRAILER.size]
    if zlib.crc32(index) != index_checksum:
        raise ValueError("its index is damaged")

    def resolve(entry: dict[str, Any]) -> Any:
        if "$array" not in entry:
            return entry
        dtype, shape, start, size, checksum = entry["$array"]
        if derived.checksum(data[start : start + size + -size % ALIGNMENT]) != checksum:
            raise ValueError("an array is damaged")
        return data[start : start + size].view(DTYPES[dtype]).reshape(shape)

    return json.loads(index, object_hook=resolve)


def cached(source: Path, kind: str, version: str, make: Callable[[ArrayWriter], Any]) -> Any:
    """What `make` returns, as `derived.cached` keeps it. To save memory, it may add arrays as it makes them."""

    def build(target: Path) -> None:
        with target.open("wb") as file:
            writer = ArrayWriter(file)
            writer.finish(make(writer))

    return derived.cached(source, kind, f"{VERSION} {version}", build, read, checks_itself=True)
