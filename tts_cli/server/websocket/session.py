"""One client's socket. It is read all the while, so that text and a cancel come in as speech goes out."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Generator
from contextlib import ExitStack, aclosing, suppress
from threading import Event
from typing import Any

from starlette.types import Receive, Send

from engines import notices
from engines.errors import RequestError, TtsError
from engines.notices import Notice
from tts_cli.models.worker import BusyError
from tts_cli.pipeline.threaded import Threaded
from tts_cli.server.arriving import TEXT_SECONDS
from tts_cli.server.caller import Caller, open_caller
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.failures import log_failure, unexpected
from tts_cli.server.fields import FieldError, given
from tts_cli.server.websocket.messages import SYNONYMS, SessionConfig, read_message, session_config
from tts_cli.server.websocket.sentences import Message
from tts_cli.server.websocket.speech import Speech
from tts_cli.server.wording import Wording
from tts_cli.text.sources import Source

CONFIG_SECONDS = 10.0
LINGER_SECONDS = 1.0  # after the audio could have been played. Until then, a listener may still interrupt it
TEXT_CHARS = 100_000  # in one speech
MISTAKES = 10  # messages that are refused, before the socket is
NORMAL, REFUSED, FAILED, BUSY = 1000, 1008, 1011, 1013  # codes for closing


class _Left(Exception):
    """The socket is closed."""


class Session:
    caller: Caller
    config: SessionConfig

    def __init__(self, catalogue: Catalogue, receive: Receive, send: Send) -> None:
        self.catalogue = catalogue
        self.receive = receive
        self.send = send
        self.wording = Wording(catalogue.settings, "text")
        self.resources = ExitStack()  # the caller's
        self.idle = asyncio.timeout(CONFIG_SECONDS)
        self.timeout_message: str | None = (
            f"No session.config came within {CONFIG_SECONDS:g} s. Send it first."
        )
        self.speech: Speech | None = None  # that is under way
        self.speaking: asyncio.Task[None] | None = None
        self.mistakes = 0

    async def run(self) -> None:
        with self.resources:
            try:
                await self._converse()
            except Exception as error:
                self._interrupt()
                await self._close(error)
            finally:
                self._interrupt()
                await self._settled()

    async def _converse(self) -> None:
        try:
            async with self.idle:
                kind, fields = read_message(await self._next_frame())
                if kind != "session.config":
                    raise FieldError("type", f"{kind} came first. Send session.config before it.")
                await self._configure(fields)
                while True:
                    await self._answer(await self._next_frame())
        except TimeoutError:
            if self.timeout_message:
                raise RequestError(self.timeout_message) from None
            await self._emit({"type": "websocket.close", "code": NORMAL})

    async def _next_frame(self) -> Any:
        await asyncio.sleep(0)  # frames that have already come would be read without letting others in
        frame = await self.receive()
        if frame["type"] == "websocket.disconnect":
            raise _Left
        return frame

    async def _answer(self, frame: Any) -> None:
        try:
            kind, fields = read_message(frame)
            self._check_order(kind)
        except RequestError as error:
            self.mistakes += 1
            if self.mistakes == MISTAKES:
                raise
            await self._send(_error(error))
            return
        if kind == "session.config":
            await self._configure(fields)
        elif kind == "input.cancel":
            self._interrupt()
            await self._send({"type": "session.cancelled"})
            await self._settled()  # so a socket never holds two slots
        elif kind == "input.done":
            self._open_speech().text.end()
        elif fields["text"]:
            self._add(fields["text"])
        self._keep_open()

    def _check_order(self, kind: str) -> None:
        if not self.speech or kind == "input.cancel":
            return
        if self.speech.text.has_ended or kind == "session.config":
            raise FieldError("type", f"{kind} must wait for session.done, or follow input.cancel.")

    async def _configure(self, fields: dict[str, Any]) -> None:
        """What is wrong whatever the text is refused now."""

        def check() -> Generator[Message, None, None]:
            for message in self.config.ignored:
                notices.warn("ignored", message)
            self.caller.plan(Source([]))
            yield from ()

        self.idle.reschedule(None)
        fields = given(fields)
        self.wording.learn(fields, {own: other for own, other in SYNONYMS.items() if own not in fields})
        self.config = session_config(fields)
        self.resources.close()
        self.caller = self.resources.enter_context(open_caller(self.catalogue, self.config.speech))
        await self._relay(check(), Event())
        self._keep_open()

    def _add(self, piece: str) -> None:
        text = self._open_speech().text
        if text.length + len(piece) > TEXT_CHARS:
            message = (
                f"The text is over {TEXT_CHARS:,} characters, which is the limit. Split it with input.done."
            )
            raise FieldError("text", message)
        self.wording.text += piece
        text.add(piece)

    def _open_speech(self) -> Speech:
        if not self.speech:
            self.wording.text = ""
            self.speech = Speech(self.caller, self.config)
            self.speaking = asyncio.create_task(self._speak(self.speech))
        return self.speech

    async def _speak(self, speech: Speech) -> None:
        try:
            with self.catalogue.worker.slot():
                await self._relay(speech.messages(), speech.cancelled)
            await self._send({"type": "session.done", "total_sentences": speech.sentences})
        except Exception as error:
            await self._close(error)
        else:
            self.speech = None
            self._wait(max(0, speech.heard_at - time.monotonic()) + LINGER_SECONDS, None)

    async def _relay(self, messages: Generator[Message, None, None], cancelled: Event) -> None:
        """Each goes after the notices that arose in making it, and so does a failure."""
        arisen: deque[Notice] = deque()

        async def tell() -> None:
            while arisen:
                if told := self.wording.notice(arisen.popleft()):
                    await self._send({"type": "notice", **told})

        with self.catalogue.new_notices(arisen.append).collecting():
            made = Threaded(messages, cancelled)
        try:
            async with aclosing(made):
                async for message in made:
                    await tell()
                    await self._send(message)
                    self._keep_open()
        except TtsError:
            await tell()
            raise
        await tell()

    def _interrupt(self) -> None:
        """Nothing more of the speech is sent after this, though its thread may take a moment to end."""
        if self.speech and self.speaking:
            self.speaking.cancel()
            self.speech.cancel()
        self.speech = None

    async def _settled(self) -> None:
        if self.speaking:
            await asyncio.wait([self.speaking])

    def _keep_open(self) -> None:
        """A client that has sent all its text may wait as long as the speech takes."""
        is_waiting = self.speech and self.speech.text.has_ended
        message = f"No message came for {TEXT_SECONDS:g} s. An empty input.text keeps a socket open."
        self._wait(None if is_waiting else TEXT_SECONDS, message)

    def _wait(self, seconds: float | None, message: str | None) -> None:
        """The socket is closed after these `seconds`, with an error if there is a `message`."""
        if not self.idle.expired():
            self.timeout_message = message
            self.idle.reschedule(seconds and asyncio.get_running_loop().time() + seconds)

    async def _send(self, message: Message) -> None:
        content = {"bytes": message} if isinstance(message, bytes) else {"text": json.dumps(message)}
        await self._emit({"type": "websocket.send", **content})

    async def _emit(self, event: dict[str, Any]) -> None:
        try:
            await self.send(event)
        except (OSError, RuntimeError) as error:  # the latter if uvicorn has begun to close it
            raise _Left from error

    async def _close(self, error: Exception) -> None:
        if isinstance(error, _Left):
            return
        code = (
            REFUSED if isinstance(error, RequestError) else BUSY if isinstance(error, BusyError) else FAILED
        )
        if code == FAILED:
            log_failure("A socket's speech failed", error)
        told = self.wording.error(error) if isinstance(error, TtsError) else TtsError(unexpected(error))
        with suppress(_Left):
            await self._send(_error(told))
            await self._emit({"type": "websocket.close", "code": code})


def _error(error: TtsError) -> Message:
    return {"type": "error", "message": str(error), "param": getattr(error, "param", None)}
