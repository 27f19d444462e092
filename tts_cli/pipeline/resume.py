"""What a long run has made so far, in OUT.partial/:

state.json   the version, the run's seed, and how many tries each failed segment has had;
             and its --chapters, if every run that wrote here had those
<key>.f32    a segment as the engine made it: little-endian float32 samples, then their CRC-32
<key>.heard  if that segment was verified: the recognizer's name, a space, and that CRC-32 in decimal

A key is a hash of all that decides the segment's sound, so an edit or another flag can only cause a miss.
"""

from __future__ import annotations

import hashlib
import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engines import notices
from engines.contract import Samples, Segment
from engines.errors import RequestError
from engines.storage.atomic import affixed, replacing, sweep

if TYPE_CHECKING:
    from tts_cli.models.files import Hashes

VERSION = 1
WORTH_KEEPING = 500_000  # samples, about 20 s; a shorter run leaves nothing behind


def folder_for(output: Path) -> Path:
    output = output.resolve() if output.name in ("", "..") else output
    return output.with_name(affixed(output.name, suffix=".partial"))


def note_if_empty(output: Path) -> None:
    """For a run with --resume."""
    if not any(folder_for(output).glob("*.f32")):
        notices.warn(
            "resume", f"Nothing is stored in {folder_for(output)}, so --resume starts from the beginning."
        )


def tidy(output: Path, chapters: str | None, samples: float, rate: int) -> None:
    """After a run that made so many samples: delete the takes, unless they are plainly those of a longer one."""
    folder = folder_for(output)
    with suppress(OSError, ValueError, AttributeError):
        stored = sum(path.stat().st_size for path in folder.glob("*.f32")) / 4
        is_part = (
            chapters
            and stored
            and json.loads((folder / "state.json").read_bytes()).get("chapters") != chapters
        )
        if is_part or stored > 2 * samples + 60 * rate:
            notices.inform(
                "resume",
                f"Keeping {folder}, which holds more than this run spoke. Delete it if that is not wanted.",
            )
        else:
            _discard(folder)


def _discard(folder: Path) -> None:
    """Delete only what a run puts in the folder."""
    sweep(folder, ["state.json"])
    for path in (*folder.glob("*.f32"), *folder.glob("*.heard"), *folder.glob("incomplete-*")):
        path.unlink(missing_ok=True)
    (folder / "state.json").unlink(missing_ok=True)
    folder.rmdir()


def make_private(folder: Path) -> None:
    """What it holds may be of a recording that others cannot read."""
    folder.mkdir(0o700, exist_ok=True)
    with suppress(OSError):  # a disk without permissions
        folder.chmod(0o700)


def _key(identity: str, segment: Segment) -> str:
    """`identity` is that of the voice and its settings."""
    voice = identity if segment.speed == 1 else f"{identity} {segment.speed}"
    return hashlib.sha256(f"{voice}\0{segment.seed}\0{segment.spoken}".encode()).hexdigest()[:32]


def _verdict(recognizer: str, samples: Samples) -> bytes:
    """It names the audio too, as a later run may replace that without listening."""
    return os.fsencode(f"{recognizer} {zlib.crc32(samples.astype('<f4').tobytes())}")


class Checkpoint:
    def __init__(self, output: Path, *, resume: bool, chapters: str | None = None) -> None:
        self.folder = folder_for(output)
        self.resume = resume
        self.chapters = chapters
        self.seed: int | None = None
        self.kept_seed: int | None = None  # of a longer run, which one of some chapters must not lose
        self.tries: dict[str, int] = {}
        self.pending: dict[str, tuple[Samples, str | None]] = {}
        self.begun = False
        self.broken = False
        self._read_state(self.folder / "state.json")

    def _read_state(self, path: Path) -> None:
        """The seed is kept even without --resume, so that starting over by mistake spoils nothing."""
        try:
            state = json.loads(path.read_text("utf-8"))
            if state["version"] > VERSION:
                raise RequestError(f"{self.folder} is from a newer tts. Upgrade tts, or delete it.")
            self.seed = int(state["seed"])
            self.tries = dict(state["tries"]) if self.resume else {}
            if state.get("chapters") != self.chapters:
                self.kept_seed = self.seed if self.chapters else None
                self.chapters = None
        except FileNotFoundError:
            return
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise RequestError(f"{path} is damaged ({error}). Delete {self.folder} to start over.") from error
        if not self.resume:
            notices.warn(
                "resume",
                f"Starting over. To continue the run in {self.folder}, stop this one and add --resume.",
            )

    def key(self, identity: Hashes, segment: Segment) -> str:
        """That of what is stored for it, or else the one to store it by."""
        keys = [_key(each, segment) for each in identity]
        return next((key for key in keys if self.has(key) or key in self.tries), keys[0])

    def has(self, key: str) -> bool:
        return self.resume and (self.folder / f"{key}.f32").exists()

    def get(self, key: str) -> Samples | None:
        with suppress(OSError):
            data = (self.folder / f"{key}.f32").read_bytes() if self.resume else b""
            if len(data) > 4 and zlib.crc32(data[:-4]).to_bytes(4, "little") == data[-4:]:
                return np.frombuffer(data[:-4], "<f4")
        return None

    def is_verified(self, key: str, samples: Samples, recognizer: str) -> bool:
        try:
            stored = (self.folder / f"{key}.heard").read_bytes()
        except OSError:
            return False
        return stored == _verdict(recognizer, samples)

    def put(self, key: str, samples: Samples, recognizer: str | None = None) -> None:
        """`recognizer` is the one that verified it."""
        self.pending[key] = samples, recognizer
        if self.begun or self.resume or sum(len(each) for each, _ in self.pending.values()) > WORTH_KEEPING:
            self._write(state=not self.begun)

    def fail(self, key: str, tries: int) -> None:
        self.tries[key] = tries
        self._write(state=True)

    def _state(self) -> str:
        seed = self.seed if self.kept_seed is None else self.kept_seed
        chapters = {"chapters": self.chapters} if self.chapters else {}
        return json.dumps({"version": VERSION, "seed": seed, "tries": self.tries, **chapters})

    def _write(self, *, state: bool) -> None:
        pending = self.pending
        self.pending = {}
        self.begun = True
        try:
            if state or not self.folder.exists():
                make_private(self.folder)
                with replacing(self.folder / "state.json") as draft:
                    draft.write_text(self._state())
            for key, (samples, recognizer) in pending.items():
                data = samples.astype("<f4").tobytes()
                (self.folder / f"{key}.f32").write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))
                if recognizer:
                    (self.folder / f"{key}.heard").write_bytes(_verdict(recognizer, samples))
        except OSError as error:
            if not self.broken:
                notices.warn(
                    "resume",
                    f"Cannot write in {self.folder} ({error.strerror}), so --resume will have less to use.",
                )
            self.broken = True
