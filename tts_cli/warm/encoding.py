"""Encode speech where it is made, for a caller that only passes the bytes on to a pipe."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from tts_cli.audio import wav
from tts_cli.output.formats import Output
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.run import Run

if TYPE_CHECKING:
    from engines.contract import Samples

TYPE_CODES = {"s16": "h", "f32": "f", "ulaw": "B", "alaw": "B"}


def as_samples(data: bytes, sample_format: str) -> Samples:
    """Enough of an array to be counted, cut and written."""
    return cast("Samples", memoryview(data).cast(TYPE_CODES[sample_format]))  # type: ignore[call-overload]


def encoded(run: Run, output: Output) -> Run:
    from tts_cli.audio.resample import Resampler

    rate = output.rate_for(run.sample_rate)
    resampler = Resampler(run.sample_rate, rate)

    def encode(samples: Samples) -> Samples:
        data = wav.encode(samples, output.sample_format) if len(samples) else b""
        return as_samples(data, output.sample_format)

    def chunks() -> Generator[Chunk, None, None]:
        with closing(run.uncounted):
            for chunk in run.uncounted:
                samples = resampler(chunk.samples) if len(chunk.samples) else chunk.samples
                yield replace(chunk, samples=encode(samples))
        yield Chunk(encode(resampler.flush()), is_pause=True)

    return Run(run.job, replace(run.header, sample_rate=rate, sample_format=output.sample_format), chunks())
