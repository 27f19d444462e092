"""A run's view of its folder of takes: what it may reuse, and where it puts what it makes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from engines import notices
from engines.contract import Segment
from engines.storage.atomic import replacing
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.resume import TAKES, Variant, folder_for, packing
from tts_cli.pipeline.resume.packing import StoredTake
from tts_cli.pipeline.resume.state import State

if TYPE_CHECKING:
    from tts_cli.models.files import Hashes

WORTH_KEEPING = 500_000  # samples, about 20 s; a shorter run leaves nothing behind


def take_key(identity: str, segment: Segment) -> str:
    """A hash of all that decides the segment's sound, so an edit or another flag can only cause a miss.

    `identity` is that of the voice and its settings. Stored takes are found by this, so something new may
    enter the hash only where a segment has it, as its speed does.
    """
    voice = identity if segment.speed == 1 else f"{identity} {segment.speed}"
    given = "".join(f"\0{each.start} {each.end} {each.ipa}" for each in segment.phonemes)
    return hashlib.sha256(f"{voice}\0{segment.seed}\0{segment.spoken}{given}".encode()).hexdigest()[:32]


class TakeStore:
    def __init__(self, job: Job, seed: int | None, spare_seed: int) -> None:
        """The run's seed is `seed`, or else the stored one, so that starting over by mistake spoils nothing."""
        assert job.file
        self.folder = folder_for(job.file, job.keep)
        self.reuses = job.resume or job.keep
        self.rejected = {each.key: Variant(each.attempt, each.cut) for each in job.redo}
        self.pending: dict[str, tuple[StoredTake, str]] = {}  # each with its spoken text
        self.begun = False
        self.broken = False
        stored = State.read(self.folder)
        if seed is None:
            seed = stored.seed if stored else spare_seed
        self.seed = seed
        self.state = State(self.seed, {}, job.part)
        if stored:
            self._go_on_from(stored, keep=job.keep)
        self.firsts = dict(self.state.tries)  # as they were, so that a repeated sentence is made alike

    def _go_on_from(self, stored: State, *, keep: bool) -> None:
        """A run of some chapters leaves the book its seed. So does any run to kept takes, until it succeeds."""
        is_other = stored.chapters != self.state.chapters
        if keep or (is_other and self.state.chapters):
            self.state.seed = stored.seed
        if is_other:
            self.state.chapters = None
        if self.reuses:
            self.state.tries = stored.tries
        else:
            notices.warn(
                "resume",
                f"Starting over. To continue the run in {self.folder}, stop this one and add --resume.",
            )

    def key(self, identity: Hashes, segment: Segment) -> str:
        """That of what is stored for it, or else the one to store it by."""
        keys = [take_key(each, segment) for each in identity]
        known = (key for key in keys if self.has(key) or key in self.firsts or key in self.rejected)
        return next(known, keys[0])

    def has(self, key: str) -> bool:
        return self.reuses and any((self.folder / f"{key}{suffix}").exists() for suffix in TAKES)

    def get(self, key: str) -> StoredTake | None:
        if not self.reuses:
            return None
        path = self.folder / f"{key}.take"
        return packing.read(path) or packing.read_version_1(path.with_suffix(".f32"), self.first(key))

    def first(self, key: str) -> Variant:
        """The try to start from."""
        return self.firsts.get(key, Variant())

    def start_from(self, key: str, variant: Variant) -> None:
        """In later runs."""
        self.state.tries[key] = variant
        self._write(state=True)

    def put(self, key: str, take: StoredTake, spoken: str) -> None:
        self.pending[key] = take, spoken
        held = sum(len(each.samples) for each, _ in self.pending.values())
        if self.begun or self.reuses or held > WORTH_KEEPING:
            self._write(state=False)

    def reuse(self, key: str, take: StoredTake, spoken: str, rate: int) -> None:
        """One of version 1 is brought up to date."""
        if not take.rate:
            self.put(key, replace(take, rate=rate), spoken)
        elif not self.begun:
            self._write(state=True)

    def _write(self, *, state: bool) -> None:
        pending = self.pending
        self.pending = {}
        with self._carrying_on():
            if state or not self.begun or not self.folder.exists():
                self.state.write(self.folder)
            for key, (take, spoken) in pending.items():
                self._write_take(key, packing.pack(take, spoken))
        self.begun = True

    def _write_take(self, key: str, data: bytes) -> None:
        path = self.folder / f"{key}.take"
        if path.exists():
            with replacing(path) as draft:
                draft.write_bytes(data)
        else:  # nothing can be lost and its CRC shows a torn one, so the disk is not waited for
            path.write_bytes(data)
        for suffix in (".f32", ".heard"):
            path.with_suffix(suffix).unlink(missing_ok=True)

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self.broken:
                notices.warn(
                    "resume",
                    f"Cannot write in {self.folder} ({error.strerror}), so a later run will have less to use.",
                )
            self.broken = True
