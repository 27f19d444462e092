"""Write a stream of samples to a file, which appears whole or not at all, or to a pipe."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from engines.atomic import replacing
from engines.contract import Samples
from engines.errors import TtsError
from tts_cli.audio import wav
from tts_cli.audio.formats import Output, is_file
from tts_cli.audio.resample import Resampler

Write: TypeAlias = Callable[[Samples], None]
CODECS = {
    "flac": ("FLAC", "PCM_16"),
    "ogg": ("OGG", "VORBIS"),
    "opus": ("OGG", "OPUS"),
    "mp3": ("MP3", "MPEG_LAYER_III"),
}
BLOCK = 1 << 15  # samples; libsndfile's Vorbis encoder overflows its stack on long writes


@contextmanager
def open_sink(output: Output, model_rate: int, stdout: BinaryIO | None = None) -> Iterator[Write]:
    rate = output.rate_for(model_rate)
    resampler = Resampler(model_rate, rate)
    try:
        with ExitStack() as stack:
            if output.path and is_file(output.path):
                draft = stack.enter_context(replacing(output.path.resolve()))
                stream: BinaryIO = stack.enter_context(draft.open("wb"))
            elif output.path:
                stream = stack.enter_context(output.path.open("wb"))
            else:
                assert stdout
                stream = stdout
            write = stack.enter_context(
                (_compressed if output.format in CODECS else _plain)(stream, output, rate)
            )
            yield lambda samples: write(resampler(samples))
            write(resampler.flush())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TtsError(
            f"Cannot write {output.path or 'to stdout'}: {error.strerror}. Make room, or choose another place."
        ) from error


@contextmanager
def _plain(stream: BinaryIO, output: Output, rate: int) -> Iterator[Write]:
    size, start = 0, stream.tell() if stream.seekable() else None

    def write(samples: Samples) -> None:
        nonlocal size
        if output.format == "wav" and not size and len(samples):
            stream.write(wav.header(rate, output.sample_format))
        size += stream.write(wav.encode(samples, output.sample_format))
        stream.flush()

    yield write
    if output.format == "wav" and start is not None and not _appends(stream):
        stream.write(b"\0" * (size % 2))
        end = stream.tell()
        stream.seek(start)
        stream.write(wav.header(rate, output.sample_format, size))
        stream.seek(max(end, stream.tell()))
        stream.flush()


def _appends(stream: BinaryIO) -> bool:
    """Whether the shell opened it with >>, so that the header cannot be mended."""
    try:
        import fcntl
    except ImportError:
        return False
    return bool(fcntl.fcntl(stream, fcntl.F_GETFL) & os.O_APPEND)


@contextmanager
def _compressed(stream: BinaryIO, output: Output, rate: int) -> Iterator[Write]:
    """Encoders seek back to finish their headers, so a pipe gets its audio at the end."""
    import soundfile

    container, codec = CODECS[output.format]
    options: dict[str, Any] = {"format": container, "closefd": False}
    if output.kbps:
        low, high = output.bitrates(rate)
        options["compression_level"] = min(0.999, (high - output.kbps) / (high - low))
        options["bitrate_mode"] = "CONSTANT" if output.format == "mp3" else None
    with ExitStack() as stack:
        direct = output.path and is_file(output.path)
        file = stream if direct else stack.enter_context(tempfile.TemporaryFile())

        def write(samples: Samples) -> None:
            for start in range(0, len(samples), BLOCK):
                encoder.write(np.clip(samples[start : start + BLOCK], -1, 1))

        try:
            with soundfile.SoundFile(file.fileno(), "w", rate, 1, codec, **options) as encoder:
                yield write
        except (soundfile.SoundFileError, AssertionError) as error:  # it asserts on a short write
            _check_room(file.fileno())
            raise TtsError(f"The {output.format} encoder failed ({error}). Try a .wav file.") from error
        _check_room(file.fileno())
        if not direct:
            file.seek(0)
            shutil.copyfileobj(file, stream)
            stream.flush()


def _check_room(descriptor: int) -> None:
    """libsndfile's encoders do not all report a failed write. If the disk is full, this one fails too."""
    end = os.lseek(descriptor, 0, os.SEEK_END)
    for _ in range(2):  # the first may be short, which is no error
        os.write(descriptor, bytes(4096))
    os.ftruncate(descriptor, end)
