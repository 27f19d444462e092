"""AAC, alone or in M4A and M4B with chapter marks. libsndfile has no encoder for it."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engines.errors import TtsError
from tts_cli.output.failures import broken_pipes
from tts_cli.output.tags import Tags, add_tags

KBPS = 64


def _metadata(tags: Tags, seconds: float) -> str:
    lines = [";FFMETADATA1"]
    for start, end, title in tags.marks(seconds):
        lines += "[CHAPTER]", "TIMEBASE=1/1000", f"START={start * 1000:.0f}", f"END={end * 1000:.0f}"
        lines.append("title=" + re.sub(r"([=;#\\])", r"\\\1", title.rstrip("\\")))
    return "\n".join(lines) + "\n"


def encode(samples: BinaryIO, rate: int, target: Path, format: str, kbps: float | None, tags: Tags) -> None:
    """`samples` is a file of 16-bit samples, at its end."""
    seconds = samples.tell() / 2 / rate
    samples.seek(0)
    with tempfile.TemporaryDirectory() as folder:
        notes = Path(folder, "metadata")
        notes.write_text(_metadata(tags, seconds), "utf-8")
        command = f"ffmpeg -v error -y -f s16le -ar {rate} -ac 1 -i pipe:0".split()
        command += ["-f", "ffmetadata", "-i", f"file:{notes}"]
        command += f"-map 0 -map_metadata 1 -map_chapters 1 -c:a aac -b:a {kbps or KBPS:g}k".split()
        command += ["-f", "adts"] if format == "aac" else ["-f", "ipod", "-movflags", "+faststart"]
        done = subprocess.run([*command, f"file:{target}"], stdin=samples, capture_output=True)
    _check(done.returncode, done.stderr, format)
    add_tags(target, format, tags)


@contextmanager
def encoding(rate: int, target: Path, kbps: float | None) -> Iterator[Callable[[bytes], None]]:
    """Bare AAC, written as its 16-bit samples are fed."""

    def feed(samples: bytes) -> None:
        assert process.stdin
        with suppress(BrokenPipeError), broken_pipes():  # it has failed, which is reported at the end
            process.stdin.write(samples)
            process.stdin.flush()

    command = f"ffmpeg -v error -y -probesize 32 -f s16le -ar {rate} -ac 1 -i pipe:0".split()
    command += f"-c:a aac -b:a {kbps or KBPS:g}k -flush_packets 1 -f adts".split()
    process = subprocess.Popen([*command, f"file:{target}"], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        yield feed
    finally:
        _, errors = process.communicate()
    _check(process.returncode, errors, "aac")


def _check(status: int, errors: bytes, format: str) -> None:
    if status or b"No space left" in errors:
        reason = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise TtsError(f"ffmpeg could not write the {format} file ({reason}). Check for room, or try .mp3.")
