"""Where this user's tts processes find each other: a folder that nobody else can open."""

import os
import stat
import sys
import zlib
from pathlib import Path

from engines.machine import folder

LONGEST = 85  # bytes, so that a socket in it is within the system's limit of 104


def meeting_place(*, create: bool = True) -> Path:
    """Raises OSError if it is absent or is not private."""
    if sys.platform == "win32":
        from tts_cli.config import windows_access

        path = _folder_for(os.environ.get("COMPUTERNAME", ""))
        if create:
            windows_access.make_private_folder(path)
        is_private = not path.lstat().st_reparse_tag and windows_access.owns_path(path)
    else:
        path = _folder_for(os.uname().nodename)
        if len(os.fsencode(path)) > LONGEST:
            path = Path(f"/tmp/tts-{_short(str(path))}")
        if create:
            path.mkdir(0o700, parents=True, exist_ok=True)
        found = path.lstat()
        is_private = found.st_uid == os.getuid() and not (found.st_mode & 0o77 or stat.S_ISLNK(found.st_mode))
    if not is_private:
        raise PermissionError(f"{path} is open to other users; delete it")
    return path


def _folder_for(machine: str) -> Path:
    """A home folder may be on many machines."""
    return folder("state").absolute() / f"run-{_short(machine)}"


def _short(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"
