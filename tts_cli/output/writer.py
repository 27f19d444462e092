"""Put a run's chunks where they were asked for: one output or a file a chapter, subtitles and timings."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path
from typing import BinaryIO, TextIO

from engines import notices
from engines.errors import TtsError
from engines.storage.atomic import affixed, replacing, sweep
from tts_cli.output.captions import Placer
from tts_cli.output.formats import Output
from tts_cli.output.sinks import open_sink
from tts_cli.output.subtitles import Subtitles
from tts_cli.output.tags import Tags
from tts_cli.output.timings import Timings
from tts_cli.pipeline.chapters import Chapters
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.resume import folder_for, make_private
from tts_cli.pipeline.run import Run
from tts_cli.text.marks import Metadata


class Writer:
    """A file that lacks a segment goes to OUT.partial/, and never replaces the one that was asked for."""

    def __init__(self, run: Run, output: Output, metadata: Metadata, stdout: BinaryIO | None = None) -> None:
        self.run = run
        self.output = output
        self.stdout = stdout
        self.chapters = Chapters(metadata.opening_title)
        self.tags = Tags(metadata.title, metadata.author, self.chapters.found, metadata.cover)
        self.files: list[Path] = []
        self.incomplete: list[Path] = []

    def write(
        self, chunks: Iterable[Chunk], subtitles: Path | None = None, timings: Path | None = None
    ) -> None:
        try:
            with ExitStack() as stack:
                tracks: list[Subtitles | Timings] = []
                if subtitles:
                    tracks.append(Subtitles(stack.enter_context(self._beside(subtitles)), subtitles.suffix))
                if timings:
                    chapters = self.chapters if self.output.by_chapter else None
                    tracks.append(Timings(stack.enter_context(self._beside(timings)), chapters))
                if tracks:
                    chunks = self._followed(chunks, tracks)
                if self.output.by_chapter:
                    self._chapters(self._numbered(chunks))
                else:
                    path = self.output.path
                    if path:
                        sweep(path.resolve().parent, [path.resolve().name])
                    self.whole(chunks, lambda _: path and self._aside(path, 0))
        except BrokenPipeError:
            raise
        except OSError as error:
            raise TtsError(
                f"Cannot write {error.filename or subtitles or timings}: {error.strerror}. Make room."
            ) from error

    @contextmanager
    def _beside(self, path: Path) -> Iterator[TextIO]:
        """A text file that shares the recording's fate."""
        sweep(path.parent, [path.name])
        with (
            replacing(path.resolve(), lambda _: self._aside(path, 0)) as draft,
            draft.open("w", encoding="utf-8") as file,
        ):
            yield file

    def _followed(self, chunks: Iterable[Chunk], tracks: list[Subtitles | Timings]) -> Iterator[Chunk]:
        placer = Placer(self.run.sample_rate, trimmed=self.run.header.is_trimmed)
        for chunk in chunks:
            for placed, track in product(placer.add(chunk), tracks):
                track.add(placed)
            yield chunk
        for placed, track in product(placer.close(), tracks):
            track.add(placed)

    def _numbered(self, chunks: Iterable[Chunk]) -> Iterator[tuple[int, Chunk]]:
        """Each chunk with its chapter's number."""
        position = 0
        for chunk in chunks:
            if chunk.begins:
                self.chapters.add(chunk.begins, position / self.run.sample_rate)
            position += len(chunk.samples)
            yield self.chapters.number, chunk

    def _aside(self, path: Path, failures_before: int) -> Path | None:
        if self.run.failures == failures_before:
            return None
        folder = folder_for(self.output.path or path)
        make_private(folder)
        self.incomplete.append(folder / affixed(path.name, prefix="incomplete-"))
        return self.incomplete[-1]

    def whole(self, chunks: Iterable[Chunk], instead: Callable[[Path], Path | None]) -> None:
        """Write the one output. `instead` is as for `replacing`."""
        with open_sink(self.output, self.run.sample_rate, self.stdout, self.tags, instead) as write:
            for _, chunk in self._numbered(chunks):
                write(chunk.samples)

    def _chapters(self, numbered: Iterable[tuple[int, Chunk]]) -> None:
        folder = self.output.path
        failures = 0
        assert folder
        folder.mkdir(exist_ok=True)
        output = replace(self.output, path=folder / f"chapter.{self.output.format}")
        sweep(folder, [f"chapter.{output.format}"])

        def final_name(draft: Path) -> Path:
            name = re.sub(r"[\W_]+", "-", tags.title or "")[:50].strip("-")
            stem = f"{number:03}-{name}" if name else f"{number:03}"
            self.files.append(folder / f"{stem}.{output.format}")
            return self._aside(self.files[-1], failures) or self.files[-1]

        for number, chunks in groupby(numbered, key=lambda pair: pair[0]):
            tags = replace(self.tags, chapters=[], album=self.tags.title, track=number)
            with open_sink(output, self.run.sample_rate, None, tags, final_name) as write:
                for _, chunk in chunks:
                    tags.title = self.chapters.found[-1][1]
                    write(chunk.samples)
            failures = self.run.failures
        self._name_leftovers(folder)

    def _name_leftovers(self, folder: Path) -> None:
        """They would play as chapters. They are not deleted, as nothing proves that they are ours."""
        made = {path.stat().st_ino for path in self.files if path.exists()}  # a disk may respell names
        names = [path.name for path in self.output.chapter_files() if path.stat().st_ino not in made]
        if names:
            notices.warn(
                "output",
                f"{folder} also holds chapters that this run did not make. "
                f"If they are old, delete them: {', '.join(names)}",
            )
