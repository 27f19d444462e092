"""One client's connection. Its requests are answered in turn."""

import asyncio
import logging
import threading
from collections.abc import Iterable
from contextlib import aclosing, suppress

from wyoming.error import Error
from wyoming.event import Event, async_write_event
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from engines.errors import RequestError, TtsError
from tts_cli.models.worker import BusyError
from tts_cli.pipeline.threaded import Threaded
from tts_cli.server.arriving import TEXT_SECONDS, ArrivingText
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.failures import log_failure, unexpected
from tts_cli.server.fields import SURROGATE, check_length
from tts_cli.server.relay import STALL
from tts_cli.server.wyoming.events import EVENT_BYTES, SpeechOptions, options_of, read_event, text_of
from tts_cli.server.wyoming.info import describe
from tts_cli.server.wyoming.speech import audio_events

IDLE_SECONDS = 60.0  # for the next request
LINGER_SECONDS = 5.0
OTHER_SERVICES = ("transcribe", "detect", "recognize", "run-pipeline")
log = logging.getLogger(__name__)


class Session:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, catalogue: Catalogue
    ) -> None:
        self.reader = reader
        self.writer = writer
        self.catalogue = catalogue
        writer.transport.set_write_buffer_limits(0)  # so nothing that was sent is lost on closing

    async def run(self) -> None:
        try:
            while event := await self._next_request():
                await self._answer(event)
        except ConnectionError as error:
            log.debug("A Wyoming client left: %r", error)
        except Exception as error:
            await self.refuse(error)
        finally:
            self.writer.transport.abort()

    async def refuse(self, error: Exception) -> None:
        """Also ends the connection: some versions of Home Assistant skip an error, and would wait for good."""
        message = str(error)
        log_failure("A Wyoming request failed", error)
        if not isinstance(error, TtsError):
            message = unexpected(error)
        with suppress(OSError):
            await self._send(Error(SURROGATE.sub("?", message), _code(error)).event())
            self.writer.write_eof()
            async with asyncio.timeout(LINGER_SECONDS):
                while await self.reader.read(EVENT_BYTES):
                    pass  # closing with input unread resets the connection, which may lose the error
        self.writer.transport.abort()

    async def _read(self, seconds: float) -> Event | None:
        async with asyncio.timeout(seconds):
            return await read_event(self.reader)

    async def _next_request(self) -> Event | None:
        with suppress(TimeoutError):
            return await self._read(IDLE_SECONDS)
        return None

    async def _send(self, event: Event) -> None:
        try:
            async with asyncio.timeout(STALL):
                await async_write_event(event, self.writer)
        except TimeoutError:
            log.warning("A reply was cut off: its client stopped reading.")
            raise ConnectionAbortedError from None

    async def _answer(self, event: Event) -> None:
        match event.type:
            case "synthesize":
                await self._speak(options_of(event), text_of(event))
            case "synthesize-start":
                await self._speak_stream(options_of(event))
            case "synthesize-chunk" | "synthesize-stop":
                raise RequestError(f"{event.type} is part of a stream. Send synthesize-start first.")
            case _:
                await self._answer_at_any_time(event)

    async def _answer_at_any_time(self, event: Event) -> None:
        """The protocol asks that an event of an unknown type be dropped, so that it can grow."""
        if event.type == "describe":
            info = await asyncio.to_thread(lambda: describe(self.catalogue).event())
            await self._send(info)
        elif event.type == "ping":
            text = event.data.get("text")
            await self._send(Pong(SURROGATE.sub("?", text) if isinstance(text, str) else None).event())
        elif event.type in OTHER_SERVICES:
            raise RequestError(f"This service only speaks. Send {event.type} to another.")

    async def _speak(self, options: SpeechOptions, text: str | Iterable[str]) -> None:
        cancelled = threading.Event()
        with self.catalogue.worker.slot(), self.catalogue.new_notices().collecting():
            made = audio_events(options, text, self.catalogue, cancelled)
            async with aclosing(Threaded(made, cancelled)) as events:
                async for event in events:
                    await self._send(event)

    async def _speak_stream(self, options: SpeechOptions) -> None:
        text = ArrivingText()
        tasks = [asyncio.create_task(self._speak(options, text)), asyncio.create_task(self._receive(text))]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            text.abandon()
            await asyncio.wait(tasks)
        await self._send(SynthesizeStopped().event())

    async def _receive(self, text: ArrivingText) -> None:
        """A stream repeats its whole text in a `synthesize`, for servers that cannot stream."""
        whole = ""
        while True:
            event = await self._next_in_stream()
            match event.type:
                case "synthesize-chunk":
                    _add(text, text_of(event))
                case "synthesize":
                    whole = text_of(event)
                case "synthesize-stop":
                    break
                case "synthesize-start":
                    raise RequestError("A stream is already open. End it with synthesize-stop.")
                case _:
                    await self._answer_at_any_time(event)
        if not text.length:
            _add(text, whole)
        text.end()

    async def _next_in_stream(self) -> Event:
        try:
            event = await self._read(TEXT_SECONDS)
        except TimeoutError:
            raise RequestError(
                f"No text came for {TEXT_SECONDS:g} s. End a stream with synthesize-stop."
            ) from None
        if not event:
            raise ConnectionAbortedError("The stream had no synthesize-stop.")
        return event


def _add(text: ArrivingText, piece: str) -> None:
    check_length("The streamed text", text.length + len(piece))
    text.add(piece)


def _code(error: Exception) -> str:
    if isinstance(error, BusyError):
        return "busy"
    return "invalid-request" if isinstance(error, RequestError) else "server-error"
