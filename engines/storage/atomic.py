"""Files that appear whole or not at all."""

import errno
import os
import re
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

STEM = 40  # characters of the target's name that its draft bears
LONGEST_NAME = 255  # bytes
REPLACE_TRIES = 40


def affixed(name: str, prefix: str = "", suffix: str = "") -> str:
    """The name of a file's companion. If that would be too long, a hash stands for the end of `name`."""
    if len(os.fsencode(prefix + name + suffix)) <= LONGEST_NAME:
        return prefix + name + suffix
    return f"{prefix}{name[:STEM]}~{zlib.crc32(os.fsencode(name)):08x}{Path(name).suffix[:8]}{suffix}"


def hold(path: Path, stack: ExitStack, *, shared: bool = False) -> None:
    """Lock a file until the stack closes or the process dies. Raise BlockingIOError if another has."""
    with ExitStack() as attempt:
        file = attempt.enter_context(path.open("rb+"))
        _lock(file.fileno(), shared)
        stack.push(attempt.pop_all())


def _lock(descriptor: int, shared: bool) -> None:
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # Nobody else can read a locked byte, so it is one far past the end. This is an OVERLAPPED, with its offset.
        place = (ctypes.c_uint64 * 4)(0, 0, 1 << 40, 0)
        flags = 1 if shared else 3  # LOCKFILE_FAIL_IMMEDIATELY, and LOCKFILE_EXCLUSIVE_LOCK
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        if not ctypes.windll.kernel32.LockFileEx(handle, flags, 0, 1, 0, place):
            raise BlockingIOError(errno.EAGAIN, "Another process has locked it")
    else:
        import fcntl

        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


def discard_if_abandoned(path: Path) -> bool:
    """Delete a file unless a living process holds it. Return whether it is gone."""
    with suppress(OSError), ExitStack() as stack:
        if sys.platform != "win32":  # where an open file cannot be deleted
            hold(path, stack)
        path.unlink()
    return not os.path.exists(path)


@contextmanager
def replacing(
    target: Path, instead: Callable[[Path], Path | None] = lambda draft: None, *, is_held: bool = True
) -> Iterator[Path]:
    """Yield an empty file beside `target`, which replaces it only if the block succeeds.

    Until then only its owner can read it. `instead` is shown the finished draft, and may name another target on
    the same disk. A draft that `is_held` is safe from a `sweep`, but on Windows nothing can be renamed onto it.
    """
    draft = _draft_of(target)
    with ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        draft.touch(0o600, exist_ok=False)
        held = stack.enter_context(ExitStack())
        if is_held:
            with suppress(OSError):  # a file system without locks
                hold(draft, held)
        yield draft
        target = instead(draft) or target
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _give_access_of(target, draft)
        if sys.platform == "win32":  # which cannot rename an open file
            held.close()
        _replace(draft, target)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while either is open. A virus scanner soon lets go, and a media player does not."""
    for _ in range(REPLACE_TRIES):
        try:
            draft.replace(target)
            return
        except PermissionError:
            if sys.platform != "win32" or not os.access(target if target.exists() else draft, os.W_OK):
                raise
        time.sleep(0.05)
    raise OSError(errno.EBUSY, "another program has it open", str(target))


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name[:STEM]}.{os.urandom(4).hex()}.tmp")


def _give_access_of(target: Path, draft: Path) -> None:
    """Or that of any new file there, which an empty one shows: the umask cannot be read without changing it."""
    try:
        status = target.stat()
    except FileNotFoundError:
        probe = _draft_of(target)
        try:
            with probe.open("xb") as file:
                status = os.fstat(file.fileno())
        finally:
            probe.unlink(missing_ok=True)
    if sys.platform != "win32" and status.st_gid != draft.stat().st_gid:
        with suppress(OSError):  # a group that we are not in
            os.chown(draft, -1, status.st_gid)
    with suppress(OSError):  # a disk without permissions
        draft.chmod(stat.S_IMODE(status.st_mode))


def sweep(folder: Path, names: Iterable[str] | None = None) -> None:
    """Delete the drafts that killed processes left: of these files, or of all in a folder that is ours."""
    stems = {name[:STEM] for name in names or ()}
    if not os.access(folder, os.R_OK):
        return
    for name in os.listdir(folder):
        match = re.fullmatch(r"\.(.*)\.[0-9a-f]{8}\.tmp", name)
        if match and (names is None or match[1] in stems):
            discard_if_abandoned(folder / name)


def check_writable(target: Path) -> None:
    """Raise OSError unless `replacing(target)` can begin and `target` is not write-protected."""
    import tempfile

    tempfile.TemporaryFile(dir=target.parent).close()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
