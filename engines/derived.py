"""A cache of files computed from a model's own, such as rewritten graphs. Safe to delete."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from engines.atomic import replacing
from engines.machine import folder

T = TypeVar("T")
log = logging.getLogger(__name__)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def _home(source: Path) -> Path:
    return folder("cache") / "derived" / _digest(str(source.resolve()))


def cached(
    source: Path, kind: str, version: str, build: Callable[[Path], None], read: Callable[[Path], T]
) -> T:
    """Read the `kind` derived from `source`, building it first if it is absent, stale or damaged.

    `read` must raise on a damaged file. Of several processes, one builds and the others wait.
    Raises OSError if the cache cannot be written.
    """
    stat = source.stat()
    path = _home(source) / f"{kind}.{_digest(f'{version} {stat.st_size} {stat.st_mtime_ns}')}"
    try:
        return read(path)
    except Exception as error:
        log.debug("No usable %s: %s", path, error)

    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{kind}-lock")):
        try:
            return read(path)
        except Exception:
            for stale in (*path.parent.glob(f"{kind}.*"), *path.parent.glob(f".{kind}.*")):
                stale.unlink(missing_ok=True)
        log.debug("Building %s", path)
        with replacing(path) as draft:
            build(draft)
    return read(path)


def forget(source: Path) -> None:
    """Delete everything derived from `source`."""
    import shutil

    shutil.rmtree(_home(source), ignore_errors=True)
