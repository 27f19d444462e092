"""Where each kept take is in the recording that is on disk, so that --redo can find it.

Beside the takes is recording.json, or for a folder recording-NNN.json for each chapter. No two files can be
replaced at once, so a new list is first written as NAME.next, with a stamp of the audio file that is about to
go. It is in force as soon as that file has changed, wherever a kill falls.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from engines import notices
from engines.storage.atomic import replacing
from tts_cli.output.finished import seconds_of
from tts_cli.output.formats import Output
from tts_cli.pipeline.chapters import Chapters
from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.pipeline.resume import Placement, folder_for

WHOLE = 0  # stands for a chapter's number where the output is one file
Stamp: TypeAlias = list[list[int]]  # each file's inode, size and time


class Recording(NamedTuple):
    """One audio file."""

    path: Path | None  # None if it is gone, or has been replaced by something else
    seconds: float
    placements: list[Placement]


class Placements:
    def __init__(self, output: Output) -> None:
        assert output.file
        self.output = output
        self.folder = folder_for(output.file, keep=True)
        self.proposed: set[int] = set()

    def recordings(self) -> dict[int, Recording]:
        """By the chapter's number."""
        found = {}
        for number, files in self._listed().items():
            with suppress(OSError, ValueError, LookupError, TypeError):
                stored = self._in_force(number, files) or self._read(number, ".json")
                seconds = seconds_of(files[-1], self.output) if files else 0.0
                is_there = files and abs(stored.get("measured", seconds) - seconds) < 0.01
                placements = [Placement(*row) for row in stored["placements"]]
                found[number] = Recording(files[-1] if is_there else None, stored["seconds"], placements)
        return found

    def follow(self, chunks: Iterable[Chunk], rate: int) -> Iterator[Chunk]:
        """The chunks on their way to the writer, which ends a file when it is given the next one's first."""
        stamps = {number: _stamp(files) for number, files in self._audio_files().items()}
        chapters = Chapters()
        number = chapters.number if self.output.by_chapter else WHOLE
        placements: list[Placement] = []
        position = start = 0
        for chunk in chunks:
            if chunk.begins:
                chapters.add(chunk.begins)
            if self.output.by_chapter and chapters.number != number:
                self._propose(number, stamps.get(number, []), position / rate, placements)
                number = chapters.number
                placements = []
                position = 0
            if isinstance(chunk.begins, Caption):
                start = position
            if chunk.finishes and chunk.take:
                texts = chunk.finishes.written, chunk.finishes.spoken
                key, attempt, cut = chunk.take
                placements.append(Placement(round(start / rate, 3), *texts, key, attempt, cut))
            position += len(chunk.samples)
            yield chunk
        self._propose(number, stamps.get(number, []), position / rate, placements)

    def settle(self) -> None:
        """Each new list takes the old one's place if its audio did. Its length shows later if that is replaced."""
        for number, files in self._listed().items():
            with suppress(OSError):
                if stored := self._in_force(number, files):
                    measured = seconds_of(files[-1], self.output)
                    self._write(number, ".json", stored | {"measured": measured})
                self._path(number, ".next").unlink(missing_ok=True)

    def forget_others(self) -> None:
        """After a run of the whole book: the chapters that it no longer has."""
        for number in self._listed().keys() - self.proposed:
            with suppress(OSError):
                self._path(number, ".json").unlink()

    def _propose(self, number: int, stamp: Stamp, seconds: float, placements: list[Placement]) -> None:
        if not placements:
            return
        self.proposed.add(number)
        try:
            self._write(number, ".next", {"replaces": stamp, "seconds": seconds, "placements": placements})
        except OSError as error:
            notices.warn(
                "resume",
                f"Cannot write in {self.folder} ({error.strerror}), so --redo will not know this run.",
            )

    def _in_force(self, number: int, files: list[Path]) -> dict[str, Any] | None:
        """The new list, if its audio has arrived."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = self._read(number, ".next")
            if files and stored["replaces"] != _stamp(files):
                return stored
        return None

    def _listed(self) -> dict[int, list[Path]]:
        """Each number that has a list, with its audio files."""
        names = (re.fullmatch(r"recording(?:-(\d+))?", path.stem) for path in self.folder.glob("recording*"))
        files = self._audio_files()
        return {at: files.get(at, []) for at in sorted({int(name[1] or WHOLE) for name in names if name})}

    def _audio_files(self) -> dict[int, list[Path]]:
        """A chapter whose title was edited has two. The newest is last."""
        if not self.output.by_chapter:
            return {WHOLE: [self.output.path]} if self.output.path and self.output.path.is_file() else {}
        files: dict[int, list[Path]] = {}
        for path in sorted(self.output.chapter_files(), key=lambda path: path.stat().st_mtime_ns):
            files.setdefault(int(path.stem.partition("-")[0]), []).append(path)
        return files

    def _path(self, number: int, suffix: str) -> Path:
        return self.folder / (f"recording-{number:03}{suffix}" if number else f"recording{suffix}")

    def _read(self, number: int, suffix: str) -> dict[str, Any]:
        return dict(json.loads(self._path(number, suffix).read_bytes()))

    def _write(self, number: int, suffix: str, content: dict[str, Any]) -> None:
        with replacing(self._path(number, suffix)) as draft:
            draft.write_text(json.dumps(content))


def _stamp(files: list[Path]) -> Stamp:
    return [[status.st_ino, status.st_size, status.st_mtime_ns] for status in map(Path.stat, files)]
