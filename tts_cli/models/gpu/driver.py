"""Whether there is an NVIDIA card, by its driver's files. This is asked at each start, so it imports nothing."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def nvidia(root: Path = Path("/")) -> str | None:
    """Something that changes when the driver or the cards do. None if there is no card, or all are hidden."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible in ("", "-1"):
        return None
    with suppress(OSError):
        home = root / "proc/driver/nvidia"
        version = " ".join((home / "version").read_text().partition("\n")[0].split())
        cards = sorted(path.name for path in (root / "dev").glob("nvidia[0-9]*"))
        return f"{version} {cards} {visible}" if cards else None
    library = root / "usr/lib/wsl/lib/libcuda.so.1"
    if sys.platform == "win32":
        library = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32/nvcuda.dll")
    with suppress(OSError):
        status = library.stat()
        return f"{library.name} {status.st_size} {status.st_mtime_ns} {visible}"
    return None
