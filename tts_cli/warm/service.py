"""The warm process's end: a thread for each command, which runs that command's job."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any, NoReturn

from engines.errors import RequestError, TtsError
from engines.notices import Notice, Notices
from tts_cli.config.channel import Link
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.models.worker import MODELS, Worker
from tts_cli.output.formats import Output
from tts_cli.pipeline.runner import Runner, preload
from tts_cli.planning.plan import make_plan
from tts_cli.text.marks import Piece
from tts_cli.warm import install, process, protocol
from tts_cli.warm.encoding import encoded

PULSE = 1.0  # seconds between signs of life
FIRST_CALL = 2.0  # seconds that the command which started the process is given to call
log = logging.getLogger(__name__)


class _Download(Exception):
    """Only a command downloads, as its own settings say whether it may, and from where."""


def _leave_to_command(what: object) -> NoReturn:
    raise _Download


class _Caller:
    """One command's connection. Until its job is accepted, notices are held: it may run cold instead."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.held: list[Notice] | None = []
        self.has_left = threading.Event()

    def notify(self, notice: Notice) -> None:
        if self.held is not None:
            self.held.append(notice)
            return
        with suppress(OSError):  # the next chunk finds that it has gone
            self.link.send("notice", notice)

    def accept(self, header: object) -> None:
        for notice in self.held or ():
            self.link.send("notice", notice)
        self.held = None
        self.link.send("header", header)

    def more_text(self) -> Iterator[Piece]:
        while True:
            self.link.send("more")
            pieces = self.link.receive().content
            if not pieces:
                return
            yield from map(protocol.unpack_piece, pieces)

    def pulse(self) -> None:
        """A model that is stuck uses no processor, and so gives no sign of life."""
        used = time.process_time()
        with suppress(OSError):
            while not self.has_left.wait(PULSE):
                if time.process_time() - used > 0.02 * PULSE:
                    self.link.send("pulse")
                used = time.process_time()
        self.has_left.set()


class Service:
    def __init__(self, store: ModelStore, idle_seconds: float | None = None) -> None:
        """`idle_seconds` is for a process that is there only to stay warm."""
        assert store.worker
        self.store = store
        self.worker = store.worker
        self.idle_seconds = idle_seconds
        self.stamp = install.stamp()  # as it was when this process began

    def answer(self, link: Link) -> None:
        """If the link just closes, the command goes on by itself, and meets any fault in its own process."""
        call = _Caller(link)
        with Notices(call.notify).collecting():
            try:
                kind, content, _ = link.receive()
                link.send("pulse")
                threading.Thread(target=call.pulse, daemon=True).start()
                self._serve(call, kind, content)
            except Exception as error:
                log.debug("A command was left to itself: %r", error)
            finally:
                call.has_left.set()

    def _serve(self, call: _Caller, kind: str, content: dict[str, Any]) -> None:
        if content["stamp"] != self.stamp:
            call.link.send("refused", "it has another version or model cache; `tts serve --stop` ends it")
            return
        if self.idle_seconds and content["keep_warm"]:
            self.idle_seconds = content["keep_warm"]
        try:
            with self.worker.slot():
                if kind == "preload":
                    preload(protocol.unpack_settings(content["settings"]), self.store)
                    call.accept(None)
                else:
                    self._speak(call, content)
        except (_Download, TtsError) as error:
            if call.held is not None:
                call.link.send("declined", {"needs_download": isinstance(error, _Download)})
            elif isinstance(error, TtsError):
                call.link.send(
                    "error", {"message": str(error), "is_request": isinstance(error, RequestError)}
                )

    def _speak(self, call: _Caller, content: dict[str, Any]) -> None:
        job = replace(protocol.unpack_job(content), cancelled=call.has_left)
        source = job.source
        source.rest = call.more_text()
        if content["lexicon"] is not None:
            plan = make_plan(job.settings, source.sample, source.metadata.language)
            job = replace(job, plan=replace(plan, lexicon=content["lexicon"]))
        run = Runner(job, self.store, Fetcher(refuse=_leave_to_command)).start()
        if content["pipe"]:
            run = encoded(run, Output(**content["pipe"]))
        call.accept(asdict(run.header))
        with closing(run.uncounted) as chunks:
            for chunk in chunks:
                samples = chunk.samples if content["pipe"] else chunk.samples.astype("<f4", copy=False)
                call.link.send("chunk", protocol.pack_chunk(chunk), samples.tobytes())
        call.link.send("end")


def stay_warm(idle_seconds: float) -> None:
    """Answer commands until none has called for this long."""
    worker = Worker()
    service = Service(ModelStore(MODELS, worker), idle_seconds)
    worker.last_used += FIRST_CALL
    with process.claim(service.answer) as is_ours:
        while is_ours and (
            worker.active or time.monotonic() - worker.last_used < (service.idle_seconds or 0)
        ):
            time.sleep(0.1)
