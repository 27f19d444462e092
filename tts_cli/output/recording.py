"""Write a run to its end, and say how it went."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

from engines import notices
from tts_cli.output.destination import Destination
from tts_cli.output.placements import Placements
from tts_cli.output.writer import Writer
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.resume import folder_for
from tts_cli.pipeline.resume.packing import text_hash
from tts_cli.pipeline.resume.upkeep import tidy
from tts_cli.pipeline.run import Run
from tts_cli.text.length import SECONDS_A_CHARACTER, duration_text

LONG = 5 * 60  # seconds of audio, from which --keep is worth a mention


def record(
    run: Run, chunks: Iterable[Chunk], to: Destination, stdout: BinaryIO | None = None
) -> dict[str, Any]:
    assert to.output
    writer = Writer(run, to.output, run.job.source.metadata, stdout)
    tally = Tally(run) if to.file else None
    placements = Placements(to.output) if run.job.keep else None
    with ExitStack() as stack:
        if placements:
            placements.settle()  # what a killed run left
            stack.callback(placements.settle)
            chunks = placements.follow(chunks, run.sample_rate)
        try:
            writer.write(tally.follow(chunks) if tally else chunks, *to.tracks)
        except KeyboardInterrupt:
            if tally and tally.folder.exists():
                notices.warn("resume", f"Stopped. To go on from {tally.folder}, run it {tally.again}.")
            raise
    if writer.incomplete:
        remedy = f"Run it {tally.again} to retry only that." if tally else "Try another --seed."
        run.check(f"The rest is in {writer.incomplete[0]}. {remedy}")
    run.check()
    if placements and not run.job.part:
        placements.forget_others()
    takes = tally.close() if tally else {}
    result = run.result() | {"sample_rate": to.output.rate_for(run.sample_rate)} | takes
    if to.output.by_chapter:
        result["files"] = [str(path) for path in writer.files]
    return result


class Tally:
    """Which takes a run to a file has used, and how many of them it had to make."""

    def __init__(self, run: Run) -> None:
        assert run.job.file
        self.run = run
        self.folder = folder_for(run.job.file, run.job.keep)
        self.again = "again" if run.job.keep else "again with --resume"
        self.used: dict[str, int] = {}  # each one's key, and the hash of its text
        self.made = 0
        self.reused = 0
        self.made_seconds = 0.0

    def follow(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        job = self.run.job
        expected = (job.source.size or 0) * SECONDS_A_CHARACTER
        should_mention = not job.keep
        seconds = start = 0.0
        for chunk in chunks:
            if should_mention and max(expected, seconds) >= LONG:
                should_mention = False
                notices.inform(
                    "resume", "With --keep, a later edit or --redo would make only the sentences that change."
                )
            start = seconds if chunk.begins else start
            seconds += len(chunk.samples) / self.run.sample_rate
            if chunk.finishes and chunk.take:
                self.used[chunk.take.key] = text_hash(chunk.finishes.spoken)
                self.reused += chunk.is_reused
                self.made += not chunk.is_reused
                self.made_seconds += 0.0 if chunk.is_reused else seconds - start
            yield chunk

    def close(self) -> dict[str, Any]:
        """After a run that succeeded. Returns what its result gains."""
        job = self.run.job
        dropped = tidy(self.run, self.used)
        if not (job.keep or job.resume):
            return {}
        told = f"Made {self.made} of {self.made + self.reused} segments ({duration_text(self.made_seconds)})"
        told += f" and reused {self.reused}."
        counts = {"made": self.made, "made_seconds": round(self.made_seconds, 3), "reused": self.reused}
        if not job.keep:
            notices.inform("resume", told)
            return counts
        notices.inform("resume", f"{told} The takes are kept in {self.folder}.")
        return counts | {"takes": str(self.folder), "dropped": dropped}
