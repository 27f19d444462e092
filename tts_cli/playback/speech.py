"""A job that is spoken in the background, for a program. It takes its turn, and obeys `tts stop` and `tts player`."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, thread  # noqa: F401  # see the end of this file
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any

from engines.notices import Notices
from tts_cli.models.turn import Turn
from tts_cli.pipeline.events import Events
from tts_cli.pipeline.job import Job
from tts_cli.playback.aloud import Aloud, Start
from tts_cli.playback.queue import POLL, queued
from tts_cli.text.replay import Replay

Result = dict[str, Any]
_sounding: set["Speech"] = set()


class Speech:
    """What `tts_cli.speak` returns."""

    def __init__(
        self,
        open_job: Callable[[threading.Event], Job],
        start: Start,
        notices: Notices,
        *,
        interrupt: bool = False,
        complain: Callable[[BaseException], object] = lambda error: None,
    ) -> None:
        """`open_job` may wait for text, until the event that it is given is set. A failure also goes to `complain`."""
        self.heard: list[str] = []  # the segments that have been played to their end, as they are written
        self._stopped = threading.Event()
        self._cancelled = threading.Event()  # of the first run, which a move also cancels
        self._events = Events(notices)
        self._result = Future[Result]()
        self._result.set_running_or_notify_cancel()
        self._complain = complain
        self._turn = ExitStack()
        with notices.collecting():
            self._ticket = self._turn.enter_context(queued(interrupt=interrupt, stop=self.cancel))
        _sounding.add(self)
        threading.Thread(target=self._run, args=(open_job, start)).start()

    @property
    def is_done(self) -> bool:
        return self._result.done()

    def wait(self, timeout: float | None = None) -> Result:
        """Return what `tts speak --json` prints, or raise what went wrong. Ctrl-C here stops the speech."""
        try:
            return self._result.result(timeout)
        except KeyboardInterrupt:
            self.cancel()
            raise

    def stop(self) -> Result:
        """Silence it, and then do as `wait` does."""
        self.cancel()
        return self.wait()

    def cancel(self) -> None:
        """Silence it, and do not wait."""
        self._stopped.set()
        self._cancelled.set()

    def _run(self, open_job: Callable[[threading.Event], Job], start: Start) -> None:
        with ExitStack() as afterwards, self._events.notices.collecting():
            afterwards.callback(_sounding.discard, self)
            try:
                with self._turn:
                    result = self._speak(open_job(self._stopped), start, afterwards)
            except BaseException as error:
                self._fail(error)
            else:
                self._result.set_result(self._events.end("done", {"path": None, **result}))

    def _fail(self, error: BaseException) -> None:
        if self._stopped.is_set():
            self._result.set_result(self._events.end("interrupted", {"path": None}))
            return
        self._complain(error)
        self._result.set_exception(error)

    def _speak(self, job: Job, start: Start, afterwards: ExitStack) -> Result:
        text = Replay(job.source)
        run = start(replace(job, source=text.source(self._cancelled), cancelled=self._cancelled))
        while not (self._ticket.has_turn() or self._stopped.wait(POLL)):
            pass
        check = Turn(self._stopped).check
        check()
        aloud = Aloud(run, self._ticket, text, None if job.settings.get("preview") else start)
        afterwards.callback(aloud.tape.thread.join)  # so that no model is at work when the program ends
        aloud.player.watchers.append(check)
        with aloud.steerable(), closing(aloud.player.play()) as played:
            for chunk in self._events.follow(run, played, run.sample_rate):
                if chunk.finishes and not chunk.failure:
                    self.heard.append(chunk.finishes.written)
        run.check()
        return run.result()


def _finish_all() -> None:
    """A program that ends is heard out, unless Ctrl-C ended it, or comes now."""
    speeches = list(_sounding)
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        with suppress(KeyboardInterrupt):
            for speech in speeches:
                speech._result.exception()
    for speech in speeches:
        speech.cancel()


# These hooks run before `atexit`'s, the latest first. That of `concurrent.futures.thread` makes every pool refuse
# work, and the engines need theirs.
threading._register_atexit(_finish_all)  # type: ignore[attr-defined]
