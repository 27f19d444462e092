"""Write a run to its end, and say how it went."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from engines import notices
from tts_cli.output.destination import Destination
from tts_cli.output.writer import Writer
from tts_cli.pipeline import resume
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.run import Run


def record(
    run: Run, chunks: Iterable[Chunk], to: Destination, stdout: BinaryIO | None = None
) -> dict[str, Any]:
    assert to.output
    file, settings = to.file, run.job.settings
    writer = Writer(run, to.output, run.job.source.metadata, stdout)
    try:
        writer.write(chunks, *to.tracks)
    except KeyboardInterrupt:
        if file and resume.folder_for(file).exists():
            notices.warn(
                "resume", f"Stopped. To go on from {resume.folder_for(file)}, run it again with --resume."
            )
        raise
    if writer.incomplete:
        remedy = "Run it again with --resume to retry only that." if file else "Try another --seed."
        run.check(f"The rest is in {writer.incomplete[0]}. {remedy}")
    run.check()
    writer.check()
    if file:
        samples = run.samples_made * settings.get("speed", 1.0)
        resume.tidy(file, settings.get("chapters"), samples, run.sample_rate)
    result = run.result() | {"sample_rate": to.output.rate_for(run.sample_rate)} | writer.report
    if to.output.by_chapter:
        result["files"] = [str(path) for path in writer.files]
    return result
