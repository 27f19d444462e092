"""Write a run to its end, and say how it went."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engines import notices
from tts_cli.config.settings import Settings
from tts_cli.output.tracks import Tracks
from tts_cli.output.writer import Writer
from tts_cli.pipeline import resume
from tts_cli.pipeline.chunks import Chunk


def record(
    writer: Writer, chunks: Iterable[Chunk], tracks: Tracks, file: Path | None, settings: Settings
) -> dict[str, Any]:
    """`file` is the output, if it is one that can be resumed."""
    speech = writer.speech
    try:
        writer.write(chunks, *tracks)
    except KeyboardInterrupt:
        if file and resume.folder_for(file).exists():
            notices.warn(
                "resume", f"Stopped. To go on from {resume.folder_for(file)}, run it again with --resume."
            )
        raise
    if writer.incomplete:
        remedy = "Run it again with --resume to retry only that." if file else "Try another --seed."
        speech.check(f"The rest is in {writer.incomplete[0]}. {remedy}")
    speech.check()
    if file:
        samples = speech.samples_made * settings.get("speed", 1.0)
        resume.tidy(file, settings.get("chapters"), samples, speech.sample_rate)
    result = speech.result() | {"sample_rate": writer.output.rate_for(speech.sample_rate)}
    if writer.output.by_chapter:
        result["files"] = [str(path) for path in writer.files]
    return result
