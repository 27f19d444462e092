"""A run's chunks as the protocol's messages. A sentence has the pause before it, so together they are the recording."""

import base64
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, BinaryIO, cast

from engines.errors import RequestError
from tts_cli.output.captions import Placer
from tts_cli.output.sinks import Spout, open_sink
from tts_cli.pipeline.chunks import Caption, Chunk, TimedWord
from tts_cli.pipeline.run import Run
from tts_cli.server.websocket.messages import SessionConfig

FRAME_BYTES = 1 << 15  # of streamed audio
LONGEST_PAUSE = 120  # seconds. It is held until the sentence after it is known
Message = dict[str, Any] | bytes


def sentence_messages(run: Run, config: SessionConfig) -> Generator[Message, None, None]:
    index = 0
    with closing(run.chunks()) as chunks:
        while opening := _opening(chunks, run.sample_rate):
            yield from _Sentence(run, config, index).messages(opening, chunks)
            index += 1


def _opening(chunks: Iterator[Chunk], rate: int) -> list[Chunk]:
    """Up to the one that begins a sentence. A pause that ends the text is a sentence with no words."""
    held = []
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk.samples)
        if isinstance(chunk.begins, Caption):
            return held
        if size > LONGEST_PAUSE * rate:
            raise RequestError(f"The text asks for a pause of over {LONGEST_PAUSE} s, which is the limit.")
    return held if size else []


class _Sentence:
    def __init__(self, run: Run, config: SessionConfig, index: int) -> None:
        self.config = config
        self.index = index
        self.output = config.speech.output
        self.model_rate = run.sample_rate
        self.rate = self.output.rate_for(run.sample_rate)
        self.placer = Placer(run.sample_rate, trimmed=run.header.is_trimmed)
        self.words: list[TimedWord] = []
        self.has_failed = False
        self.size = 0  # in bytes
        self.frames = 0

    def messages(self, opening: list[Chunk], rest: Iterator[Chunk]) -> Iterator[Message]:
        caption = opening[-1].begins
        text = caption.written if isinstance(caption, Caption) else ""
        is_timed = self.config.speech.is_timed
        about = {"sentence_text": text, "format": self.output.format, "sample_rate": self.rate}
        yield self._message("audio.start", **about, **({"word_timestamps": True} if is_timed else {}))
        own = self._followed(chain(opening, rest))
        in_json = is_timed and self.config.is_streamed
        for data in filter(None, self._streamed(own) if self.config.is_streamed else self._whole(own)):
            yield self._chunk(data, self.size, self.size + len(data), None) if in_json else data
            self.size += len(data)
        timestamps = [
            {"word": word.text, "start_ms": round(1000 * word.start), "end_ms": round(1000 * word.end)}
            for word in self.words
        ]
        if in_json:
            yield self._chunk(b"", 0, self.size, timestamps)
        timed = {"timestamps": timestamps} if is_timed else {}
        yield self._message("audio.done", total_bytes=self.size, error=self.has_failed, **timed)

    def _followed(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """To the sentence's end."""
        for chunk in chunks:
            self.words += [word for placed in self.placer.add(chunk) for word in placed.words]
            yield chunk
            if chunk.finishes:
                self.has_failed = bool(chunk.failure)
                return

    def _streamed(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        def frames() -> Iterator[bytes]:
            data = pipe.drain()
            return (data[start : start + FRAME_BYTES] for start in range(0, len(data), FRAME_BYTES))

        pipe = Spout()
        with open_sink(self.output, self.model_rate, cast(BinaryIO, pipe)) as write:
            for chunk in chunks:
                write(chunk.samples)
                yield from frames()
        yield from frames()

    def _whole(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        """In a file, so that its header gives its length."""
        with tempfile.TemporaryFile() as file:
            with open_sink(self.output, self.model_rate, file) as write:
                for chunk in chunks:
                    write(chunk.samples)
            file.seek(0)
            yield file.read()

    def _chunk(self, data: bytes, start: int, end: int, timestamps: list[dict[str, Any]] | None) -> Message:
        """`start` and `end` are in bytes."""
        bytes_a_second = self.rate * (2 if self.output.format == "pcm" else 1)
        self.frames += 1
        return self._message(
            "audio.chunk",
            chunk_id=self.frames - 1,
            chunk_start_ms=round(1000 * start / bytes_a_second),
            chunk_end_ms=round(1000 * end / bytes_a_second),
            sample_rate=self.rate,
            audio_b64=base64.b64encode(data).decode(),
            timestamps=timestamps,
        )

    def _message(self, kind: str, **fields: Any) -> Message:
        return {"type": kind, "sentence_index": self.index, **fields}
