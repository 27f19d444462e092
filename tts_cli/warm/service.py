"""The warm process's end: a thread for each command, which runs the whole pipeline for it."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from contextvars import ContextVar
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from engines.contract import Synthesizer
from engines.errors import RequestError, TtsError
from tts_cli.config.request import Request
from tts_cli.models import loader
from tts_cli.models.pool import model_key
from tts_cli.models.worker import MODELS, Worker, WorkerPool
from tts_cli.planning.auxiliary import Auxiliary
from tts_cli.planning.plan import Plan
from tts_cli.text.marks import Piece
from tts_cli.warm import install, process, protocol
from tts_cli.warm.encoding import encoded
from tts_cli.warm.order import Order, preload
from tts_cli.warm.protocol import Link

if TYPE_CHECKING:
    from tts_cli.voices.recordings import Clip

PULSE = 1.0  # seconds between signs of life
FIRST_CALL = 2.0  # seconds that the command which started the process is given to call
log = logging.getLogger(__name__)


class _Download(Exception):
    """Only a command downloads, as its own settings say whether it may, and from where."""


class _OfflinePool(WorkerPool):
    def __init__(self, worker: Worker, *, keeps_all: bool) -> None:
        """If it `keeps_all`, the process stays warm for every model of the run."""
        super().__init__(worker)
        self.keeps_all = keeps_all

    def fetch(self, plan: Plan) -> Plan:
        if not plan.is_on_disk and not plan.request.offline:
            raise _Download
        return super().fetch(plan)

    def fetch_cloner(self, plan: Plan) -> Plan:
        try:
            return super().fetch_cloner(replace(plan, request=replace(plan.request, offline=True)))
        except TtsError as error:
            raise _Download from error

    def fetch_auxiliary(self, choice: Auxiliary[object], request: Request, option: str) -> None:
        try:
            super().fetch_auxiliary(choice, replace(request, offline=True), option)
        except TtsError as error:
            raise _Download from error

    def prepare(self, plan: Plan, clip: "Clip | None") -> tuple[Synthesizer, Any]:
        plans = [plan, *(each.plan for each in self.held.values())]
        if self.keeps_all:
            count = len(set(map(model_key, plans))) if self.has_room_for(plans) else 0
            loader.cache.capacity = max(MODELS, count)
        return super().prepare(plan, clip)


class _Call:
    """One command's connection. Until its order is accepted, notices are held: it may run cold instead."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.held: list[object] | None = []

    def notify(self, record: logging.LogRecord) -> None:
        notice = [record.name, record.levelno, record.getMessage(), getattr(record, "once", None)]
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

    def pulse(self, done: threading.Event) -> None:
        """A model that is stuck uses no processor, and so gives no sign of life."""
        used = time.process_time()
        with suppress(OSError):
            while not done.wait(PULSE):
                if time.process_time() - used > 0.02 * PULSE:
                    self.link.send("pulse")
                used = time.process_time()


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


class _Notices(logging.Handler):
    def handle(self, record: logging.LogRecord) -> bool:
        """Without the usual lock, as a command that has stopped reading must hold up no other."""
        call = _call.get()
        if call:
            call.notify(record)
        return True


class Service:
    def __init__(self, listener: socket.socket, worker: Worker, idle_seconds: float | None = None) -> None:
        """Starts answering. `idle_seconds` is for a process that is there only to stay warm."""
        self.worker = worker
        self.idle_seconds = idle_seconds
        self.stamp = install.stamp()  # as it was when this process began
        for name in ("tts_cli", "engines"):
            logging.getLogger(name).addHandler(_Notices(logging.INFO))
        threading.Thread(target=self._listen, args=(listener,), daemon=True).start()

    def _listen(self, listener: socket.socket) -> None:
        while listener.fileno() >= 0:
            try:
                connection, _ = listener.accept()
            except OSError:  # it was closed, or there are no descriptors left for now
                time.sleep(0.1)
            else:
                threading.Thread(target=self._answer, args=(Link(connection),), daemon=True).start()

    def _answer(self, link: Link) -> None:
        """If the link just closes, the command goes on by itself, and meets any fault in its own process."""
        call = _Call(link)
        done = threading.Event()
        with closing(link):
            try:
                kind, content, _ = link.receive()
                link.send("pulse")
                threading.Thread(target=call.pulse, args=(done,), daemon=True).start()
                _call.set(call)
                self._serve(call, kind, content)
            except Exception as error:
                log.debug("A command was left to itself: %r", error)
            finally:
                done.set()

    def _serve(self, call: _Call, kind: str, content: dict[str, Any]) -> None:
        if content["stamp"] != self.stamp:
            call.link.send("refused", "it has another version or model cache; `tts serve --stop` ends it")
            return
        if self.idle_seconds and content["keep_warm"]:
            self.idle_seconds = content["keep_warm"]
        pool = _OfflinePool(self.worker, keeps_all=bool(self.idle_seconds))
        try:
            with self.worker.slot():
                if kind == "preload":
                    preload(protocol.unpack_settings(content["settings"]), pool)
                    call.accept(None)
                else:
                    self._speak(call, protocol.unpack_order(content), pool)
        except (_Download, TtsError) as error:
            if call.held is not None:
                call.link.send("declined", {"needs_download": isinstance(error, _Download)})
            elif isinstance(error, TtsError):
                call.link.send(
                    "error", {"message": str(error), "is_request": isinstance(error, RequestError)}
                )

    def _speak(self, call: _Call, order: Order, pool: WorkerPool) -> None:
        order.source.rest = call.more_text()
        speech = order.perform(order.cast(pool))
        if order.pipe:
            speech = encoded(speech, order.pipe)
        call.accept(asdict(speech.header))
        with closing(speech.uncounted) as chunks:
            for chunk in chunks:
                samples = chunk.samples if order.pipe else chunk.samples.astype("<f4", copy=False)
                call.link.send("chunk", protocol.pack_chunk(chunk), samples.tobytes())
        call.link.send("end")


def stay_warm(idle_seconds: float) -> None:
    """Answer commands until none has called for this long."""
    worker = Worker()
    loader.cache.capacity = MODELS
    with process.claim() as listener:
        if not listener:
            return
        worker.last_used += FIRST_CALL
        service = Service(listener, worker, idle_seconds)
        while worker.active or time.monotonic() - worker.last_used < (service.idle_seconds or 0):
            time.sleep(0.1)
