"""Write a stream of samples to a file, which appears whole or not at all, or to a pipe."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from engines.contract import Samples
from engines.errors import TtsError
from engines.storage.atomic import replacing
from tts_cli.audio.resample import Resampler
from tts_cli.output.encoders import Write, open_encoder
from tts_cli.output.failures import cannot_write
from tts_cli.output.formats import Output, is_file
from tts_cli.output.tags import Tags


class WriteError(TtsError):
    """The disk is full or cannot be written."""


class Spout(io.BytesIO):
    """A pipe in memory, for a sink whose bytes are passed on."""

    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        held = self.getvalue()
        self.seek(0)
        self.truncate()
        return held


@contextmanager
def open_sink(
    output: Output,
    model_rate: int,
    stdout: BinaryIO | None = None,
    tags: Tags | None = None,
    instead: Callable[[Path], Path | None] = lambda draft: None,
) -> Iterator[Write]:
    """`tags` may grow until the sink closes. `instead` is as for `replacing`."""
    rate = output.rate_for(model_rate)
    resampler = Resampler(model_rate, rate)
    draft = None

    def resampled(samples: Samples) -> None:
        if len(samples):
            write(resampler(samples))

    try:
        with ExitStack() as stack:
            if output.path and is_file(output.path):
                draft = stack.enter_context(replacing(output.path.resolve(), instead))
            path = draft or output.path
            stream = stack.enter_context(path.open("wb")) if path else stdout
            assert stream
            write = stack.enter_context(open_encoder(stream, draft, output, rate, tags or Tags()))
            if draft and (output.preset or output.loudness is not None):
                write = stack.enter_context(_levelled(write, draft.parent, rate, output.loudness))
            yield resampled
            write(resampler.flush())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(cannot_write(output.path or "to stdout", error)) from error


@contextmanager
def _levelled(write: Write, folder: Path, rate: int, loudness: float | None) -> Iterator[Write]:
    """Without a `loudness`, to ACX's level."""
    from tts_cli.audio.loudness import normalised
    from tts_cli.output.acx import mastered

    def keep(samples: Samples) -> None:
        spool.write(samples.astype(np.float32).tobytes())

    def read() -> Iterator[Samples]:
        spool.seek(0)
        while block := spool.read(1 << 20):
            yield np.frombuffer(block, np.float32)

    with tempfile.TemporaryFile(dir=folder) as spool:  # a book would not fit in a /tmp that is in memory
        yield keep
        for samples in mastered(read, rate) if loudness is None else normalised(read, rate, loudness):
            write(samples)
