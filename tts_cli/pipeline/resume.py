"""What a long run has made so far, in OUT.partial/:

state.json   the version, the run's seed, and how many tries each failed segment has had
<key>.f32    a segment as the engine made it: little-endian float32 samples, then their CRC-32
<key>.heard  if that segment was verified: the recognizer's name, a space, and that CRC-32 in decimal

A key is a hash of all that decides the segment's sound, so an edit or another flag can only cause a miss.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from engines.contract import Samples, Segment
from engines.errors import RequestError
from engines.storage.atomic import affixed, replacing, sweep

VERSION = 1
WORTH_KEEPING = 500_000  # samples, about 20 s; a shorter run leaves nothing behind
log = logging.getLogger(__name__)


def folder_for(output: Path) -> Path:
    output = output.resolve() if output.name in ("", "..") else output
    return output.with_name(affixed(output.name, suffix=".partial"))


def discard(output: Path) -> None:
    """Delete only what a run puts in the folder."""
    folder = folder_for(output)
    with suppress(OSError):
        sweep(folder, ["state.json"])
        for path in (*folder.glob("*.f32"), *folder.glob("*.heard"), *folder.glob("incomplete-*")):
            path.unlink(missing_ok=True)
        (folder / "state.json").unlink(missing_ok=True)
        folder.rmdir()


def _key(identity: str, segment: Segment) -> str:
    """`identity` is that of the voice and its settings."""
    voice = identity if segment.speed == 1 else f"{identity} {segment.speed}"
    return hashlib.sha256(f"{voice}\0{segment.seed}\0{segment.spoken}".encode()).hexdigest()[:32]


def _verdict(recognizer: str, samples: Samples) -> bytes:
    """It names the audio too, as a later run may replace that without listening."""
    return os.fsencode(f"{recognizer} {zlib.crc32(samples.astype('<f4').tobytes())}")


class Checkpoint:
    def __init__(self, output: Path, *, resume: bool) -> None:
        self.folder = folder_for(output)
        self.resume = resume
        self.seed: int | None = None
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
        except FileNotFoundError:
            return
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise RequestError(f"{path} is damaged ({error}). Delete {self.folder} to start over.") from error
        if not self.resume:
            log.warning(
                "Starting over. To continue the run in %s, stop this one and add --resume.", self.folder
            )

    def has(self, identity: str, segment: Segment) -> bool:
        return self.resume and (self.folder / f"{_key(identity, segment)}.f32").exists()

    def get(self, identity: str, segment: Segment) -> Samples | None:
        with suppress(OSError):
            data = (self.folder / f"{_key(identity, segment)}.f32").read_bytes() if self.resume else b""
            if len(data) > 4 and zlib.crc32(data[:-4]).to_bytes(4, "little") == data[-4:]:
                return np.frombuffer(data[:-4], "<f4")
        return None

    def is_verified(self, identity: str, segment: Segment, samples: Samples, recognizer: str) -> bool:
        try:
            stored = (self.folder / f"{_key(identity, segment)}.heard").read_bytes()
        except OSError:
            return False
        return stored == _verdict(recognizer, samples)

    def tried(self, identity: str, segment: Segment) -> int:
        return self.tries.get(_key(identity, segment), 0)

    def put(self, identity: str, segment: Segment, samples: Samples, recognizer: str | None = None) -> None:
        """`recognizer` is the one that verified it."""
        self.pending[_key(identity, segment)] = samples, recognizer
        if self.begun or self.resume or sum(len(each) for each, _ in self.pending.values()) > WORTH_KEEPING:
            self._write(state=not self.begun)

    def fail(self, identity: str, segment: Segment, tries: int) -> None:
        self.tries[_key(identity, segment)] = tries
        self._write(state=True)

    def _write(self, *, state: bool) -> None:
        pending = self.pending
        self.pending = {}
        self.begun = True
        try:
            self.folder.mkdir(exist_ok=True)
            if state:
                with replacing(self.folder / "state.json") as draft:
                    draft.write_text(json.dumps({"version": VERSION, "seed": self.seed, "tries": self.tries}))
            for key, (samples, recognizer) in pending.items():
                data = samples.astype("<f4").tobytes()
                (self.folder / f"{key}.f32").write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))
                if recognizer:
                    (self.folder / f"{key}.heard").write_bytes(_verdict(recognizer, samples))
        except OSError as error:
            if not self.broken:
                log.warning(
                    "Cannot write in %s (%s), so --resume will have less to use.", self.folder, error.strerror
                )
            self.broken = True
