"""A job that has started, here or in a warm process: its chunks, and how it went."""

from collections.abc import Generator, Iterator
from contextlib import closing
from contextvars import copy_context
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from engines.errors import TtsError
from tts_cli.pipeline.chunks import Chunk, Who
from tts_cli.pipeline.job import Job

T = TypeVar("T")


def carried(items: Iterator[T]) -> Generator[T, None, None]:
    """They are made in the present context, and so for the present job, whoever asks for them."""
    context = copy_context()

    def each() -> Generator[T, None, None]:
        try:
            while True:
                yield context.run(next, items)
        except StopIteration:
            return
        finally:
            if isinstance(items, Generator):
                context.run(items.close)

    return each()


@dataclass(frozen=True)
class Header:
    """What is known before the first sound. Of several voices, it describes the primary one."""

    who: Who
    is_fallback: bool
    seed: int
    sample_rate: int
    load_seconds: float
    device: str
    precision: str
    is_trimmed: bool  # each segment has the same margins of quiet
    recognizer: str | None = None  # that verifies each segment
    sample_format: str | None = None  # if the chunks are already encoded


class Run:
    def __init__(self, job: Job, header: Header, chunks: Iterator[Chunk]) -> None:
        self.job = job
        self.header = header
        self.sample_rate = header.sample_rate
        with job.notices.collecting():
            self.uncounted = carried(chunks)
        self.samples_made = 0
        self.failures = 0
        self.remade = 0
        self.first_failure = ""
        self.work_seconds = 0.0  # without the waits for input and output
        self.first_audio_seconds: float | None = None
        self.voices: dict[Who, None] = {}  # that have spoken, in order

    def chunks(self) -> Generator[Chunk, None, None]:
        """A segment that fails is left out. Call `check` at the end."""
        yield from self.counted(self.uncounted)
        if not self.samples_made:
            self.check()
            who = self.header.who
            raise TtsError(
                f"{who.engine} {who.model} made no sound for this text. Check --lang and the voice."
            )

    def counted(self, chunks: Generator[Chunk, None, None]) -> Generator[Chunk, None, None]:
        """They go into this run's result, though a later run of its text may have made them."""
        told = 0
        with closing(chunks):
            for chunk in chunks:
                self._count(chunk)
                count = len(self.job.notices.kept)
                yield chunk if count == told else replace(chunk, notices=count)
                told = count

    def cancel(self) -> None:
        """From any thread. The model stops at its next chunk or shared step, and `chunks` raises."""
        self.job.cancelled.set()

    def _count(self, chunk: Chunk) -> None:
        self.samples_made += len(chunk.samples)
        self.work_seconds += chunk.cost
        if self.first_audio_seconds is None and len(chunk.samples) and not chunk.is_pause:
            self.first_audio_seconds = self.work_seconds
        if chunk.finishes:
            self.voices[chunk.finishes.who] = None
        self.remade += chunk.is_remade
        if chunk.failure:
            self.failures += 1
            self.first_failure = self.first_failure or chunk.failure

    def check(self, remedy: str = "Reword it, or try another --seed.") -> None:
        if self.failures:
            count = f"{self.failures} segments were" if self.failures > 1 else "One segment was"
            raise TtsError(f"{count} not spoken in full. {self.first_failure} {remedy}")

    def result(self) -> dict[str, Any]:
        header = self.header
        seconds = self.samples_made / self.sample_rate
        result = {
            "engine": header.who.engine,
            "model": header.who.model,
            "voice": header.who.voice,
            "fallback": header.is_fallback,
            "seed": header.seed,
            "sample_rate": self.sample_rate,
            "audio_seconds": round(seconds, 3),
            "load_seconds": round(header.load_seconds, 3),
            "first_audio_seconds": round(self.first_audio_seconds or 0, 3),
            "rtf": round(self.work_seconds / seconds, 4) if seconds else None,
            "device": header.device,
            "precision": header.precision,
            "notices": self.job.notices.as_json(),
        }
        if header.recognizer:
            result |= {"verified_by": header.recognizer, "remade": self.remade}
        if len(self.voices) > 1:
            return result | {"voices": [asdict(who) for who in self.voices]}
        return result
