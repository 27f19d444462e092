"""What this machine offers: cores, memory, disk, and folders for our own files."""

import math
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

import platformdirs

CPU = "sys/devices/system/cpu/cpu{}"
LITTLE = 0.6  # of the fastest core's capacity. A Cortex-A55 beside an A76 has about half


def folder(kind: Literal["config", "data", "cache", "state"]) -> Path:
    """The platform's folder of that kind, or one under TTS_HOME. It may not exist yet."""
    home = os.environ.get("TTS_HOME")
    if home:
        root = Path(home).expanduser()
        return root if kind == "config" else root / kind
    return getattr(platformdirs, f"user_{kind}_path")("tts-cli", appauthor=False)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _cgroups(root: Path) -> list[Path]:
    """This process's own, and those that enclose it."""
    own = next((line[4:] for line in _words(root / "proc/self/cgroup") if line.startswith("0::/")), "")
    return [root / "sys/fs/cgroup" / level for level in (Path(own), *Path(own).parents)]


@cache
def memory(root: Path = Path("/")) -> int:
    """Bytes that this process could have if nothing else were running."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong(2**40)  # stays so if the firmware does not say
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024 or 2**50
    files = [
        root / "sys/fs/cgroup/memory/memory.limit_in_bytes",
        *(level / "memory.max" for level in _cgroups(root)),
    ]
    limits = [int(word) for file in files for word in _words(file) if word.isdigit()]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *limits])


def nearest(path: Path) -> Path:
    """The path, or else the closest folder above it that exists."""
    return next(at for at in (path, *path.absolute().parents) if os.path.exists(at))


def free_space(path: Path) -> int:
    return shutil.disk_usage(nearest(path)).free


def _quota(root: Path) -> float:
    """Cores' worth of time that the tightest enclosing cgroup allows."""
    cgroups = root / "sys/fs/cgroup"
    limits = [_words(cgroups / "cpu/cpu.cfs_quota_us") + _words(cgroups / "cpu/cpu.cfs_period_us")]
    limits += [_words(level / "cpu.max") for level in _cgroups(root)]
    return min((int(w[0]) / int(w[1]) for w in limits if len(w) == 2 and w[0].isdigit()), default=math.inf)


def _fast_cpus(root: Path) -> set[int]:
    """Those that this thread may use, without the little ones of a processor that has big and little."""
    allowed = os.sched_getaffinity(0)
    stated = {cpu: _words(root / CPU.format(cpu) / "cpu_capacity") for cpu in allowed}
    if not all(stated.values()):
        return allowed
    capacities = {cpu: int(words[0]) for cpu, words in stated.items()}
    return {cpu for cpu in allowed if capacities[cpu] >= LITTLE * max(capacities.values())}


def _sysctl(name: str) -> bytes:
    """Empty if macOS has no such name."""
    import ctypes

    value = ctypes.create_string_buffer(64)
    size = ctypes.c_size_t(len(value))
    failed = ctypes.CDLL(None).sysctlbyname(
        name.encode(), value, ctypes.byref(size), None, ctypes.c_size_t(0)
    )
    return b"" if failed else value.raw[: size.value]


def _apple_cores() -> int:
    def number(name: str) -> int:
        return int.from_bytes(_sysctl(name), "little")

    levels = [f"hw.perflevel{level}" for level in range(number("hw.nperflevels"))]
    fast = [level for level in levels if not _sysctl(f"{level}.name").startswith(b"Efficiency")]
    return sum(number(f"{level}.physicalcpu") for level in fast) or number("hw.physicalcpu") or 1


def usable_cores(root: Path = Path("/")) -> int:
    """Fast physical cores that this process may use. Two threads on one core only slow each other."""
    if sys.platform == "darwin":
        return _apple_cores()
    if not hasattr(os, "sched_getaffinity"):
        return max(1, (os.cpu_count() or 2) // 2)  # the rest are taken for hyperthreads
    siblings = {
        cpu: _words(root / CPU.format(cpu) / "topology/thread_siblings_list") for cpu in _fast_cpus(root)
    }
    cores = {"".join(words) or cpu for cpu, words in siblings.items()}
    return max(1, int(min(len(cores), _quota(root))))


@contextmanager
def on_fast_cores(threads: int, root: Path = Path("/")) -> Iterator[None]:
    """Threads that start meanwhile keep to the fast cores, if there is one for each. macOS sees to that itself."""
    if not hasattr(os, "sched_getaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    fast = _fast_cpus(root)
    if fast == allowed or len(fast) < threads:
        yield
        return
    os.sched_setaffinity(0, fast)
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
