"""Put a run's chunks where they were asked for: one output, a file a chapter or a book; subtitles and timings."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeAlias

from engines import notices
from engines.errors import TtsError
from engines.storage.atomic import affixed, replacing, sweep
from tts_cli.output import acx
from tts_cli.output.captions import Placer
from tts_cli.output.deliveries import RuleError
from tts_cli.output.failures import cannot_write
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

Instead: TypeAlias = Callable[[Path], Path | None]  # as for `replacing`
Track: TypeAlias = Subtitles | Timings


class Writer:
    """A file that lacks a segment goes to OUT.partial/, and never replaces the one that was asked for."""

    def __init__(self, run: Run, output: Output, metadata: Metadata, stdout: BinaryIO | None = None) -> None:
        self.run = run
        self.output = output
        self.stdout = stdout
        self.chapters = Chapters(metadata.opening_title)
        self.tags = Tags(metadata.title, metadata.author, self.chapters.found, metadata.cover)
        self.tracks: list[Track] = []  # that follow the whole run
        self.files: list[Path] = []
        self.incomplete: list[Path] = []
        self.report: dict[str, Any] = {}  # for the result
        if output.preset:  # at the source, so that the run's events and its length count the margins
            run.uncounted = acx.with_margins(run.uncounted, run.sample_rate, by_chapter=output.by_chapter)

    def write(
        self,
        chunks: Iterable[Chunk],
        subtitles: Path | None = None,
        timings: Path | None = None,
        caption_words: int | None = None,
    ) -> None:
        output = self.output
        try:
            with ExitStack() as stack:
                if subtitles and not output.by_chapter:
                    file = stack.enter_context(self._beside(subtitles))
                    self.tracks.append(Subtitles(file, subtitles.suffix, caption_words))
                if timings:
                    file = stack.enter_context(self._beside(timings))
                    self.tracks.append(Timings(file, by_chapter=output.by_chapter or output.is_read_along))
                if output.by_chapter:
                    self._chapters(chunks, subtitles, caption_words)
                elif output.is_read_along:
                    self._read_along(chunks)
                else:
                    self._single(chunks)
        except BrokenPipeError:
            raise
        except OSError as error:
            name = error.filename or subtitles or timings or output.path
            raise TtsError(cannot_write(name, error)) from error

    def check(self) -> None:
        """That the files meet their preset's rules."""
        complaint = acx.complaint(self.report.get("acx", []))
        if complaint:
            raise RuleError(complaint, {"path": str(self.output.path), **self.report})

    @contextmanager
    def _beside(self, path: Path, instead: Instead | None = None) -> Iterator[TextIO]:
        """A text file that shares the recording's fate."""
        sweep(path.parent, [path.name])
        with (
            replacing(path.resolve(), instead or (lambda _: self._aside(path, 0))) as draft,
            draft.open("w", encoding="utf-8") as file,
        ):
            yield file

    def _followed(self, chunks: Iterable[Chunk], tracks: list[Track]) -> Iterator[Chunk]:
        """`chunks` are those of one file."""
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

    def _by_chapter(self, chunks: Iterable[Chunk]) -> Iterator[tuple[int, Iterator[Chunk]]]:
        for number, pairs in groupby(self._numbered(chunks), key=lambda pair: pair[0]):
            yield number, (chunk for _, chunk in pairs)

    def _aside(self, path: Path, failures_before: int) -> Path | None:
        if self.run.failures == failures_before:
            return None
        folder = folder_for(self.output.path or path)
        make_private(folder)
        self.incomplete.append(folder / affixed(path.name, prefix="incomplete-"))
        return self.incomplete[-1]

    def _measure(self, path: Path, failures_before: int) -> None:
        if self.output.preset and self.run.failures == failures_before:
            self.report.setdefault("acx", []).append(acx.measure(path))

    def whole(self, chunks: Iterable[Chunk], instead: Instead) -> None:
        """Write the one output."""
        with open_sink(self.output, self.run.sample_rate, self.stdout, self.tags, instead) as write:
            for _, chunk in self._numbered(self._followed(chunks, self.tracks)):
                write(chunk.samples)

    def _single(self, chunks: Iterable[Chunk]) -> None:
        path = self.output.path
        if path:
            sweep(path.resolve().parent, [path.resolve().name])
        self.whole(chunks, lambda _: path and self._aside(path, 0))
        if path:
            self._measure(path, 0)
        if self.output.preset and len(self.chapters.found) > 1:
            notices.warn(
                "output",
                f"{path} holds {len(self.chapters.found)} chapters, and ACX wants a file for each. Use -o DIR/.",
            )

    def _read_along(self, chunks: Iterable[Chunk]) -> None:
        from tts_cli.output.readalong.book import write_book

        path = self.output.path
        assert path
        chapters = (self._followed(each, self.tracks) for _, each in self._by_chapter(chunks))
        sweep(path.resolve().parent, [path.resolve().name])
        with replacing(path.resolve(), lambda _: self._aside(path, 0)) as draft:
            self.report["read_along"] = write_book(draft, self.run, chapters, self.output)

    def _chapters(self, chunks: Iterable[Chunk], subtitles: Path | None, caption_words: int | None) -> None:
        folder = self.output.path
        assert folder
        folder.mkdir(exist_ok=True)
        if subtitles:
            subtitles.parent.mkdir(exist_ok=True)
        sweep(folder, [f"chapter.{self.output.format}"])
        for number, own in self._by_chapter(chunks):
            self._chapter(folder, number, own, subtitles, caption_words)
        self._name_leftovers(folder)

    def _chapter(
        self,
        folder: Path,
        number: int,
        chunks: Iterable[Chunk],
        subtitles: Path | None,
        caption_words: int | None,
    ) -> None:
        """Its title, and so its files' name, may come after its first chunk."""
        audio = folder / f"chapter.{self.output.format}"
        tags = replace(self.tags, chapters=[], album=self.tags.title, track=number)
        failures = self.run.failures

        def named(path: Path) -> Path:
            name = re.sub(r"[\W_]+", "-", tags.title or "")[:50].strip("-")
            return path.with_stem(f"{number:03}-{name}" if name else f"{number:03}")

        def instead_of(path: Path) -> Instead:
            return lambda draft: self._aside(named(path), failures) or named(path)

        with ExitStack() as stack:
            tracks = list(self.tracks)
            if subtitles:
                file = stack.enter_context(self._beside(subtitles, instead_of(subtitles)))
                tracks.append(Subtitles(file, subtitles.suffix, caption_words))
            output = replace(self.output, path=audio)
            with open_sink(output, self.run.sample_rate, None, tags, instead_of(audio)) as write:
                for chunk in self._followed(chunks, tracks):
                    tags.title = self.chapters.found[-1][1]
                    write(chunk.samples)
        self.files.append(named(audio))
        self._measure(named(audio), failures)

    def _name_leftovers(self, folder: Path) -> None:
        """They would play as chapters. They are not deleted, as nothing proves that they are ours."""
        made = {path.stat().st_ino for path in self.files if path.exists()}  # a disk may respell names
        names = [path.name for path in self.output.chapter_files() if path.stat().st_ino not in made]
        if self.run.job.part:  # the other chapters are the rest of its book
            numbers = {path.stem.partition("-")[0] for path in self.files}
            names = [name for name in names if Path(name).stem.partition("-")[0] in numbers]
        if names:
            notices.warn(
                "output",
                f"{folder} also holds chapters that this run did not make. "
                f"If they are old, delete them: {', '.join(names)}",
            )
