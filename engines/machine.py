"""What this machine offers: cores, and folders for our own files."""

import math
import os
from pathlib import Path
from typing import Literal

import platformdirs


def folder(kind: Literal["config", "data", "cache", "state"]) -> Path:
    """The platform's folder of that kind, or one under TTS_HOME. It may not exist yet."""
    if home := os.environ.get("TTS_HOME"):
        root = Path(home).expanduser()
        return root if kind == "config" else root / kind
    return getattr(platformdirs, f"user_{kind}_path")("tts-cli", appauthor=False)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _quota(root: Path) -> float:
    """Cores' worth of time that the tightest enclosing cgroup allows."""
    cgroups = root / "sys/fs/cgroup"
    limits = [_words(cgroups / "cpu/cpu.cfs_quota_us") + _words(cgroups / "cpu/cpu.cfs_period_us")]
    own = next((line[4:] for line in _words(root / "proc/self/cgroup") if line.startswith("0::/")), "")
    limits += [_words(cgroups / level / "cpu.max") for level in (Path(own), *Path(own).parents)]
    return min((int(w[0]) / int(w[1]) for w in limits if len(w) == 2 and w[0].isdigit()), default=math.inf)


def usable_cores(root: Path = Path("/")) -> int:
    """Physical cores that this process may use. Two threads on one core only slow each other."""
    if not hasattr(os, "sched_getaffinity"):
        return max(1, (os.cpu_count() or 2) // 2)  # hyperthreads, or Apple's efficiency cores
    siblings = "sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cores = {"".join(_words(root / siblings.format(cpu))) or cpu for cpu in os.sched_getaffinity(0)}
    return max(1, int(min(len(cores), _quota(root))))
