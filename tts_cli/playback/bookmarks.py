"""Where the listener left each document, as a file for each in the state folder's bookmarks/:

    {"version": 1, "offset": LETTERS, "windows": [[DISTANCE, HASH], ...]}

It is named by a hash of the document's path or URL. `offset` counts the letters before the place, and each window is
the hash of a few letters at that distance from it. They find the place again after an edit or a move, and hold no text.
A document that was heard to its end has no windows.
"""

import hashlib
import json
import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engines.machine import folder
from engines.storage.atomic import replacing, sweep

VERSION = 1
MOST = 200  # documents; the least recently heard are forgotten
WINDOW = 24  # letters
DISTANCES = (0, *(sign * WINDOW * 2**power for power in range(8) for sign in (-1, 1)))
MULTIPLIER = 16_777_619
MOST_ALIKE = 1000  # windows with one hash that are weighed, the nearest to the old place


@dataclass(frozen=True)
class Bookmark:
    offset: int
    windows: list[tuple[int, int]]


def _hashes(letters: str) -> NDArray[np.uint32]:
    """Of the window that starts at each letter."""
    codes = np.frombuffer((letters + "\0" * WINDOW).encode("utf-32-le"), "<u4")
    hashes = np.zeros(len(letters), np.uint32)
    for step in range(WINDOW):
        hashes *= np.uint32(MULTIPLIER)
        hashes += codes[step : step + len(letters)]
    return hashes


def mark(letters: str, offset: int) -> Bookmark:
    distances = [distance for distance in DISTANCES if 0 <= offset + distance < len(letters)]
    windows = (letters[offset + each : offset + each + WINDOW].ljust(WINDOW, "\0") for each in distances)
    hashes = _hashes("".join(windows))[::WINDOW].tolist()
    return Bookmark(offset, list(zip(distances, hashes, strict=True)))


def _locate(bookmark: Bookmark, hashes: NDArray[np.uint32]) -> int:
    """The place that its windows vote for. Each outweighs all that are further off."""
    votes: Counter[int] = Counter()
    for distance, hash in bookmark.windows:
        places = np.flatnonzero(hashes == hash) - distance
        places = places[np.argsort(np.abs(places - bookmark.offset))[:MOST_ALIKE]]
        weight = 2 ** (len(DISTANCES) - DISTANCES.index(distance))
        votes.update(dict.fromkeys(places.tolist(), weight))
    best = max(votes, key=lambda place: (votes[place], -abs(place - bookmark.offset)))
    return min(max(best, 0), len(hashes) - 1)


class Bookmarks:
    def __init__(self, document: str) -> None:
        """`document` is its absolute path, or its URL."""
        self.folder = folder("state") / "bookmarks"
        self.path = self.folder / f"{hashlib.sha256(os.fsencode(document)).hexdigest()[:32]}.json"

    def find(self, letters: str) -> int | None:
        """The latest place in this text: kept under this name, or under another if most of its windows are here."""
        kept = [(path, bookmark) for path in self._latest_first() if (bookmark := _read(path))]
        if not kept:
            return None
        hashes = _hashes(letters)
        wanted = np.array([hash for _, bookmark in kept for _, hash in bookmark.windows], np.uint32)
        present = set(wanted[np.isin(wanted, hashes)].tolist())
        for path, bookmark in kept:
            share = sum(hash in present for _, hash in bookmark.windows) / max(1, len(bookmark.windows))
            if path == self.path and not bookmark.windows:
                return None
            if share > (0 if path == self.path else 0.5):
                return _locate(bookmark, hashes)
        return None

    def keep(self, bookmark: Bookmark) -> None:
        is_new = not self.path.exists()
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(self.path) as draft:
            draft.write_text(json.dumps({"version": VERSION, **vars(bookmark)}))
        if is_new:
            sweep(self.folder)
            for path in self._latest_first()[MOST:]:
                path.unlink(missing_ok=True)

    def _latest_first(self) -> list[Path]:
        times = {}
        for path in self.folder.glob("*.json"):
            with suppress(OSError):  # another call has just forgotten it
                times[path] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)


def _read(path: Path) -> Bookmark | None:
    """None if it is damaged, or from a newer tts."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        windows = [(int(distance), int(hash)) for distance, hash in stored["windows"]]
        if stored["version"] == VERSION and all(
            each in DISTANCES and 0 <= hash < 2**32 for each, hash in windows
        ):
            return Bookmark(int(stored["offset"]), windows)
    return None
