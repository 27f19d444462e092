"""What to speak, as a value. `runner.py` is the one way to run it. A warm call imports this, so it is light."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from engines.notices import Notices, current
from tts_cli.config.settings import Settings
from tts_cli.pipeline.chunks import Paragraph
from tts_cli.text.sources import Source

if TYPE_CHECKING:
    from tts_cli.pipeline.resume import Placement
    from tts_cli.planning.plan import Plan


@dataclass(frozen=True)
class Seek:
    """Where a job's speech is to open, as if nothing came before: at a segment, or else at a letter's sentence."""

    offset: int = 0  # the text's letters before that one
    index: int | None = None
    paragraph: Paragraph = Paragraph()  # noqa: RUF009  # one at or before it, if known, which saves time


@dataclass(frozen=True)
class Job:
    settings: Settings
    source: Source
    plan: Plan | None = None  # if the caller has chosen the voice, in place of what the settings would
    live: bool = True  # someone is waiting for the first sound
    file: Path | None = None  # the output, beside which a long run keeps its takes
    resume: bool = False
    keep: bool = False  # the takes stay, and are reused. The caller holds `upkeep.reserved`
    redo: tuple[Placement, ...] = ()  # kept takes that are to be replaced
    is_timed: bool = False  # each word's times are wanted
    seek: Seek | None = None
    start: int = 0  # how many of its segments an earlier run gave. This one goes on from the same sample
    max_models: float = math.inf  # that it may hold at once
    notices: Notices = field(default_factory=current)  # by default, those that its text was opened under
    cancelled: Event = field(default_factory=Event)  # any thread may set it

    @property
    def part(self) -> str | None:
        """Names what it speaks, if that is not the whole document."""
        chapters = self.settings.get("chapters")
        return f"{chapters or '1-'} from {self.seek.offset}" if self.seek else chapters
