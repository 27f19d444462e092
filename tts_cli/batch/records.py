"""One record for each output, in DIR/.tts/: what it was made from, and that we made it.

A record is written before its audio is moved into place, and keeps the entry of the file that is being
replaced. So at every moment it describes the file that is there.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from engines.errors import RequestError
from engines.storage.atomic import affixed, replacing

VERSION = 1
# "recipe": a hash of all that went into the audio; "result": what --json reported; "origin": as in origins.py,
# or empty if that is not known
Entry = dict[str, Any]
Stamp = tuple[int, int, int] | None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(path: Path) -> Stamp:
    """It changes when the file is replaced, and not when it is renamed."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Record:
    def __init__(self, folder: Path, name: str) -> None:
        self.output = folder / name
        self.path = (folder / ".tts" / name).with_name(affixed(self.output.name, suffix=".json"))

    def current(self) -> dict[str, Entry]:
        """The entry for the file that is there, under its hash; empty if there is none or it is not ours."""
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] > VERSION:
                raise RequestError(
                    f"{self.path} is from a newer tts. Upgrade, or delete it and pass --force."
                )
            digest = _digest(self.output)
            entry = stored["files"][digest]
            origin = dict(entry.get("origin", {}))
            return {digest: {"recipe": entry["recipe"], "result": dict(entry["result"]), "origin": origin}}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}

    def entry(self) -> Entry:
        return next(iter(self.current().values()), {})

    def write(self, draft: Path, entry: Entry) -> None:
        files = self.current() | {_digest(draft): entry}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as record:
            record.write_text(json.dumps({"version": VERSION, "files": files}) + "\n")
