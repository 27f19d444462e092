"""A job that is heard and can be steered: its tape, its player, and the channel for `tts player`."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from engines import notices
from engines.errors import TtsError
from engines.notices import Notices
from tts_cli.pipeline.chunks import Caption
from tts_cli.pipeline.job import Job, Seek
from tts_cli.pipeline.run import Run
from tts_cli.playback import channel
from tts_cli.playback.controls import Controls
from tts_cli.playback.devices import open_device
from tts_cli.playback.outline import Outline
from tts_cli.playback.player import Player
from tts_cli.playback.queue import Ticket
from tts_cli.playback.tape import Chunks, Tape
from tts_cli.text.replay import Replay

Start = Callable[[Job], Run]
PATIENCE = 0.2  # seconds that a move waits for more of a text that is arriving
LONG = 20_000  # characters, from which the outline is worked out before a move needs it
IDLE = 4.0  # seconds of audio in hand, with which there is time for that
SLICE = 50  # segments at a time


class Aloud:
    def __init__(
        self, run: Run, ticket: Ticket, text: Replay | None = None, start: Start | None = None
    ) -> None:
        """It can move only if it has the run's `text`, and a way to `start` another run of that."""
        self.run = run
        self.ticket = ticket
        self.text = text
        self.start = start
        self.channel = ExitStack()
        settings = run.job.settings
        device = open_device(settings.get("audio_device"))
        self.tape = Tape(run.chunks(), run.sample_rate, self._restart if start else None, run.job.cancelled)
        self.player = Player(device, self.tape, ticket)
        outline = Outline(self._segments, lambda: text.is_whole) if text and start else None
        self.controls = Controls(self.player, outline, settings.get("speed", 1.0))

    @contextmanager
    def steerable(self) -> Iterator[None]:
        self._listen()
        if self.controls.outline and (self.run.job.source.size or 0) > LONG:
            threading.Thread(target=self._work_ahead, args=(self.controls.outline,), daemon=True).start()
        try:
            yield
        finally:
            self.tape.abandon()
            self.channel.close()

    @contextmanager
    def away(self) -> Iterator[None]:
        """Meanwhile `tts player` does not wait for this one."""
        self.channel.close()
        yield
        self._listen()

    def _listen(self) -> None:
        try:
            if self.ticket.path:
                self.channel.enter_context(channel.answering(self.ticket.name, self.controls.answer))
        except OSError as error:
            notices.warn("setup", f"`tts player` will not work: {error}.")

    def _again(self) -> Job:
        """With the seed and the engine that the first run came to."""
        job, header = self.run.job, self.run.header
        if job.plan:
            return replace(job, plan=replace(job.plan, request=replace(job.plan.request, seed=header.seed)))
        engine = {"engine": header.who.engine} if header.is_fallback else {}
        return replace(job, settings=job.settings.with_typed(seed=header.seed, **engine))

    def _restart(self, seek: Seek, cancelled: threading.Event) -> Chunks:
        assert self.text and self.start
        job = replace(self._again(), source=self.text.source(cancelled), seek=seek, cancelled=cancelled)
        with job.notices.collecting():
            return self.run.counted(self.start(job).uncounted)

    def _segments(self) -> Iterator[Caption]:
        from tts_cli.models.fetch import Fetcher
        from tts_cli.models.store import ModelStore
        from tts_cli.pipeline.runner import Runner

        assert self.text
        source = self.text.source(patience=PATIENCE)
        job = replace(self._again(), source=source, seek=None, notices=Notices())
        return Runner(job, ModelStore(), Fetcher(is_dry=True)).segments()

    def _work_ahead(self, outline: Outline) -> None:
        index = 0
        with suppress(TtsError):  # the run meets it too, in its proper place
            while not self.tape.is_abandoned:
                if self.tape.seconds_ahead < IDLE:
                    time.sleep(0.05)
                elif outline.get(index):
                    index += SLICE
                else:
                    return
