"""The stages after synthesis, one after another: levels, word times, the timeline, and the part that is wanted."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from engines import notices
from engines.errors import TtsError
from tts_cli.config.request import Request
from tts_cli.models.turn import Turn, current_turn
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.job import Job
from tts_cli.pipeline.position import Position
from tts_cli.pipeline.run import Header, Run
from tts_cli.pipeline.stages.buffer import PlaybackBuffer
from tts_cli.pipeline.stages.guards import is_guarded
from tts_cli.pipeline.stages.levels import Leveller, voice_of
from tts_cli.pipeline.stages.script import Item, Line
from tts_cli.pipeline.stages.synthesis import Synthesis, Take
from tts_cli.pipeline.stages.timeline import Timeline
from tts_cli.text.marks import Cue, Mark

HOPELESS = 10  # failed segments in a row, after which the rest is not tried


def run_of(job: Job, synthesis: Synthesis, takes: Iterable[Take | Mark], request: Request, seed: int) -> Run:
    """`takes` are from `synthesis`, which may serve other jobs too."""
    cast, rate = synthesis.cast, synthesis.sample_rate
    header = Header(
        cast.primary.who,
        cast.primary.plan.replaced is not None,
        seed,
        rate,
        synthesis.load_seconds,
        synthesis.device,
        synthesis.precision,
        is_guarded(cast.primary.sampling),
        str(cast.verifier) if cast.verifier else None,
    )
    takes = _levelled(takes, Leveller(rate, is_mixed=len(set(map(voice_of, cast.roles))) > 1))
    if cast.is_timed:
        from tts_cli.pipeline.stages.alignment import aligned

        takes = aligned(takes, cast.listener, rate, trims=header.is_trimmed)
    is_excerpt = bool(job.settings.get("chapters"))
    timeline = Timeline(request, rate, trims=header.is_trimmed, has_tail=not job.live, is_excerpt=is_excerpt)
    chunks = timeline.arrange(takes, is_midway=bool(job.seek))
    chunks = _with_failures_told(chunks, rate, tells_time=bool(cast.verifier))
    chunks = _within(chunks, round(request.preview * rate) if request.preview else None)
    chunks = Position(job.start).remaining(chunks) if job.start else chunks
    return Run(job, header, _in_turn(chunks, current_turn(), synthesis.buffer, rate))


def silent_before(start: int, items: Iterable[Item]) -> Iterator[Item | Take]:
    """Lines that are not wanted are not made, unless what comes later depends on them."""
    for item in items:
        if isinstance(item, Cue):  # a cue's place depends on all the audio before it
            start = 0
        if isinstance(item, Line) and start:
            start -= 1
            yield Take(item)
        else:
            yield item


def _levelled(items: Iterable[Take | Mark], leveller: Leveller) -> Iterator[Take | Mark]:
    for item in items:
        if isinstance(item, Take):
            item.audio = leveller.level(item.line.part.role, item.audio)
        yield item


def _with_failures_told(chunks: Iterable[Chunk], rate: int, *, tells_time: bool) -> Iterator[Chunk]:
    """A failed segment that kept its audio is worth finding in the recording."""
    in_a_row = 0
    first_failure = None
    position = start = 0
    for chunk in chunks:
        position += len(chunk.samples)
        start = position if chunk.begins else start
        if chunk.failure and tells_time:
            chunk = replace(chunk, failure=f"At {timedelta(seconds=start // rate)}, {chunk.failure}")
        if chunk.failure and chunk.finishes:
            notices.warn("failed", chunk.failure, topic=f"{chunk.finishes.index} {chunk.failure}")
            first_failure = first_failure or chunk.failure
        yield chunk
        if chunk.finishes:
            in_a_row = in_a_row + 1 if chunk.failure else 0
        if in_a_row == HOPELESS:
            raise TtsError(
                f"Giving up after {HOPELESS} failures in a row. {first_failure} "
                "Check --lang and the voice; the model may be damaged."
            )


def _within(chunks: Iterable[Chunk], samples: int | None) -> Iterator[Chunk]:
    for chunk in chunks:
        if samples is not None:
            if len(chunk.samples) >= samples:
                yield replace(chunk, samples=chunk.samples[:samples])
                return
            samples -= len(chunk.samples)
        yield chunk


def _in_turn(
    chunks: Iterable[Chunk], turn: Turn, buffer: PlaybackBuffer, rate: int
) -> Generator[Chunk, None, None]:
    """Keeps the models' thread told of how soon the listener needs more."""
    try:
        for chunk in buffer.watch(chunks, rate):
            turn.check()
            turn.due = buffer.runs_dry_at or turn.due
            turn.is_opening = turn.is_opening and not chunk.finishes
            yield chunk
    finally:
        turn.is_opening = False
