"""What to speak, as a value. `runner.py` is the one way to run it. A warm call imports this, so it is light."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from engines.notices import Notices, current
from tts_cli.config.settings import Settings
from tts_cli.text.sources import Source

if TYPE_CHECKING:
    from tts_cli.pipeline.resume import Placement
    from tts_cli.planning.plan import Plan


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
    start: int = 0  # the index of the first segment that is wanted
    max_models: float = math.inf  # that it may hold at once
    notices: Notices = field(default_factory=current)  # by default, those that its text was opened under
    cancelled: Event = field(default_factory=Event)  # any thread may set it
