"""The one pass from text to audio: source -> lines -> takes -> levels -> timeline -> chunks."""

import secrets
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from engines import notices
from engines.errors import TtsError
from tts_cli.config.request import Request
from tts_cli.models.pool import Pool
from tts_cli.pipeline.cast import Cast
from tts_cli.pipeline.chunks import Chunk
from tts_cli.pipeline.design import Design
from tts_cli.pipeline.guards import is_guarded
from tts_cli.pipeline.levels import Leveller, voice_of
from tts_cli.pipeline.resume import Checkpoint
from tts_cli.pipeline.script import Item, Line, script
from tts_cli.pipeline.speech import Header, Speech
from tts_cli.pipeline.synthesis import Synthesis, Take
from tts_cli.pipeline.timeline import Timeline
from tts_cli.planning.plan import Plan
from tts_cli.text.marks import Cue, Mark
from tts_cli.text.sources import Source

HOPELESS = 10  # failed segments in a row, after which the rest is not tried


def draw_seed() -> int:
    return secrets.randbelow(2**32)


def begin(plan: Plan, source: Source, *, live: bool, pool: Pool | None = None) -> Speech:
    """Fetch and load the models. `live` says that someone is waiting for the first sound."""
    return perform(Cast(plan, source, pool or Pool()), source, live=live)


def perform(
    cast: Cast, source: Source, *, live: bool, checkpoint: Checkpoint | None = None, heard: int = 0
) -> Speech:
    """The first `heard` segments are not wanted, and are left silent if nothing later depends on them."""
    request = cast.main.request
    seed = request.seed
    if seed is None:
        seed = draw_seed() if not checkpoint or checkpoint.seed is None else checkpoint.seed
    if checkpoint:
        checkpoint.seed = seed
    items = script(cast, source, request, seed)
    design = Design(cast.pool)
    designed = [role.plan for role in cast.roles if role.plan.choice.designs]
    if designed:
        items = design.looking_ahead(designed[0], items)
    synthesis = Synthesis(cast, live=live, checkpoint=checkpoint, design=design)
    if designed or request.preview:
        heard = 0
    wanted = _leaving_out(items, heard)
    takes = synthesis.takes_ahead(wanted) if live and not source.is_arriving else synthesis.takes(wanted)
    return speech_of(synthesis, takes, request, seed)


def speech_of(synthesis: Synthesis, takes: Iterable[Take | Mark], request: Request, seed: int) -> Speech:
    """`takes` are from `synthesis`, which may serve other texts too."""
    cast, rate = synthesis.cast, synthesis.sample_rate
    header = Header(
        cast.lead.who,
        cast.lead.plan.replaced is not None,
        seed,
        rate,
        synthesis.load_seconds,
        synthesis.device,
        synthesis.precision,
        is_guarded(cast.lead.sampling),
        str(cast.verifier) if cast.verifier else None,
    )
    leveller = Leveller(rate, is_mixed=len(set(map(voice_of, cast.roles))) > 1)
    timeline = Timeline(request, rate, trims=header.is_trimmed)
    takes = _levelled(takes, leveller)
    if cast.is_timed:
        from tts_cli.pipeline.alignment import aligned

        takes = aligned(takes, cast.listener, rate, trims=header.is_trimmed)
    chunks = _watched(timeline.arrange(takes), rate, tells_time=bool(cast.verifier))
    chunks = synthesis.lead.watch(chunks, rate)
    return Speech(header, _within(chunks, round(request.preview * rate) if request.preview else None))


def _leaving_out(items: Iterable[Item], count: int) -> Iterator[Item | Take]:
    for item in items:
        if isinstance(item, Cue):  # a cue's place depends on all the audio before it
            count = 0
        if count and isinstance(item, Line):
            count -= 1
            yield Take(item)
        else:
            yield item


def _levelled(items: Iterable[Take | Mark], leveller: Leveller) -> Iterator[Take | Mark]:
    for item in items:
        if isinstance(item, Take):
            item.audio = leveller.level(item.line.part.role, item.audio)
        yield item


def _watched(chunks: Iterable[Chunk], rate: int, *, tells_time: bool) -> Iterator[Chunk]:
    """Report failed segments. One that kept its audio is worth finding in the recording."""
    in_a_row = 0
    first_failure = None
    position = start = 0
    for chunk in chunks:
        position += len(chunk.samples)
        start = position if chunk.begins else start
        if chunk.failure and tells_time:
            chunk = replace(chunk, failure=f"At {timedelta(seconds=start // rate)}, {chunk.failure}")
        if chunk.failure:
            notices.warn("failed", chunk.failure)
            first_failure = first_failure or chunk.failure
        yield chunk
        if chunk.finishes:
            in_a_row = in_a_row + 1 if chunk.failure else 0
        if in_a_row == HOPELESS:
            raise TtsError(
                f"Giving up after {HOPELESS} failures in a row. {first_failure} "
                "Check --lang and the voice; the model may be damaged."
            )


def _within(chunks: Iterable[Chunk], samples: int | None) -> Generator[Chunk, None, None]:
    for chunk in chunks:
        if samples is not None:
            if len(chunk.samples) >= samples:
                yield replace(chunk, samples=chunk.samples[:samples])
                return
            samples -= len(chunk.samples)
        yield chunk
