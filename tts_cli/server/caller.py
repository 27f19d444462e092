"""Start jobs as one client has asked for them, over HTTP or a WebSocket."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

from engines import notices
from engines.errors import RequestError
from tts_cli.pipeline.run import Run
from tts_cli.planning.plan import Plan
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.fields import SpeechConfig
from tts_cli.server.wording import CLIP
from tts_cli.text.sources import Source


class Caller:
    def __init__(self, catalogue: Catalogue, config: SpeechConfig, clip: Path | None) -> None:
        self.catalogue = catalogue
        self.config = config
        self.options = config.options | {"speaker_file": clip and str(clip)}
        self.ignores_instructions = False

    def plan(self, source: Source) -> Plan:
        """Some clients send instructions with every request, so a voice that takes none speaks without."""
        try:
            plan = self.catalogue.plan(self.options, source)
        except RequestError as refusal:
            if not self.options.get("instruct"):
                raise
            plan = self.catalogue.plan(self.options | {"instruct": None}, source)
            if not self.ignores_instructions:
                topic = f"instructions {plan.choice}"
                notices.warn("ignored", f"Ignoring instructions: {refusal}", topic=topic)
            self.ignores_instructions = True
        return replace(plan, lexicon={**plan.lexicon, **self.config.hotwords})

    def start(self, source: Source, cancelled: Event) -> Run:
        job = self.catalogue.job(self.plan(source), source)
        return self.catalogue.run(replace(job, cancelled=cancelled, is_timed=self.config.is_timed))


@contextmanager
def open_caller(catalogue: Catalogue, config: SpeechConfig) -> Iterator[Caller]:
    """Its clip is on disk until it is closed."""
    if config.clip is None:
        yield Caller(catalogue, config, None)
        return
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, CLIP)
        clip.write_bytes(config.clip)
        yield Caller(catalogue, config, clip)
