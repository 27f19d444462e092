"""Optional programs. A test that lacks one is skipped, unless TTS_TEST_STRICT says that all are installed."""

import ctypes.util
import os
import shutil
import sys
from pathlib import Path

import pytest

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def is_installed(name):
    """A program on the path, a file by its whole path, or a library if its name begins with lib."""
    if os.path.isabs(name):
        return os.path.exists(name)
    return ctypes.util.find_library(name[3:]) if name.startswith("lib") else shutil.which(name)


def require(*names):
    missing = [name for name in names if not is_installed(name)]
    if missing:
        stop = pytest.fail if os.environ.get("TTS_TEST_STRICT") else pytest.skip
        stop(f"not installed: {', '.join(missing)}")


def require_posix(what):
    """A helper calls this. A test has the marker `posix(what)`, which does."""
    if sys.platform == "win32":
        pytest.skip(f"needs POSIX's {what}")


def stand_in(name, script, monkeypatch):
    """A shell script that is found before the program of that name."""
    require_posix("shell")
    path = Path("bin", name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(path.parent), prepend=os.pathsep)
