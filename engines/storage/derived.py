"""A cache of files computed from a model's own, such as rewritten graphs. Safe to delete."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from engines.machine import folder
from engines.shards import shards_of
from engines.storage.atomic import replacing

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")
log = logging.getLogger(__name__)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def _home(source: Path) -> Path:
    return folder("cache") / "derived" / digest(str(source.resolve()))


def stamp(source: Path) -> str:
    """It changes when the file does, or one of its shards."""
    stats = [each.stat() for each in (source, *shards_of(source))]
    return " ".join(f"{stat.st_size} {stat.st_mtime_ns}" for stat in stats)


def checksum(data: "np.ndarray") -> int:
    """Of bytes. It is a sum, which runs at memory speed."""
    whole = len(data) // 8 * 8
    return int(data[:whole].view("u8").sum(dtype="u8")) + int(data[whole:].sum()) + len(data)


def _seal(path: Path) -> str:
    import numpy as np

    return f"{path.name} {checksum(np.memmap(path, np.uint8, 'r'))}"


def cached(
    source: Path,
    kind: str,
    version: str,
    build: Callable[[Path], None],
    read: Callable[[Path], T],
    *,
    checks_itself: bool = False,
) -> T:
    """Read the `kind` derived from `source`, building it first if it is absent, stale or damaged.

    Damage is found by a checksum beside the file, unless `read` checks every byte itself and raises.
    Of several processes, one builds and the others wait. Raises OSError if the cache cannot be written.
    """
    path = _home(source) / f"{kind}.{digest(f'{version} {stamp(source)}')}"
    seal = path.with_name(f"{kind}-sum")

    def checked() -> T:
        if not checks_itself and seal.read_text() != _seal(path):
            raise ValueError("its checksum is wrong")
        return read(path)

    try:
        return checked()
    except Exception as error:
        log.debug("No usable %s: %s", path, error)

    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{kind}-lock")):
        with suppress(Exception):
            return checked()
        for stale in (*path.parent.glob(f"{kind}.*"), *path.parent.glob(f".{kind}.*")):
            with suppress(OSError):  # on Windows, another process has it mapped
                stale.unlink()
        log.debug("Building %s", path)
        with replacing(path, is_held=False) as draft:  # safetensors renames its own file onto it
            build(draft)
        if not checks_itself:
            seal.write_text(_seal(path))
    return read(path)


def forget(source: Path) -> None:
    """Delete everything derived from `source`."""
    import shutil

    shutil.rmtree(_home(source), ignore_errors=True)
