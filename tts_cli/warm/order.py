"""One text to be spoken, with all that is needed to speak it in any process."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output
from tts_cli.pipeline.speech import Speech
from tts_cli.text.sources import Source

if TYPE_CHECKING:
    from tts_cli.models.pool import Pool
    from tts_cli.pipeline.cast import Cast


@dataclass(frozen=True)
class Order:
    settings: Settings
    source: Source
    file: Path | None = None  # where the speech is going, unless someone is waiting for the first sound
    resume: bool = False
    pipe: Output | None = None  # WAV or PCM, which a warm process encodes so that the caller needs no numpy
    lexicon: dict[str, str] | None = None  # its entries, if they came from a pipe of the caller's
    is_timed: bool = False  # each word's times are wanted

    def cast(self, pool: Pool) -> Cast:
        """Plan, and fetch the voices."""
        from tts_cli.pipeline.cast import Cast
        from tts_cli.planning.plan import make_plan

        plan = make_plan(self.settings, self.source.sample, self.source.metadata.language)
        if self.lexicon is not None:
            plan = replace(plan, lexicon=self.lexicon)
        return Cast(plan, self.source, pool, is_timed=self.is_timed)

    def perform(self, cast: Cast, heard: int = 0) -> Speech:
        from tts_cli.pipeline.resume import Checkpoint
        from tts_cli.pipeline.run import perform

        chapters = self.settings.get("chapters")
        checkpoint = Checkpoint(self.file, resume=self.resume, chapters=chapters) if self.file else None
        return perform(cast, self.source, live=not self.file, checkpoint=checkpoint, heard=heard)


def preload(settings: Settings, pool: Pool) -> None:
    """Load what these settings would most likely need, if it is on disk."""
    from tts_cli.models.speakers import clip_of
    from tts_cli.planning.plan import make_plan

    plan = make_plan(settings)
    if plan.is_on_disk:
        pool.prepare(plan, clip_of(plan))
