"""POST /v1/audio/speech."""

import base64
import json
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from engines.errors import TtsError
from engines.notices import Notice
from tts_cli.output.captions import Placer
from tts_cli.output.formats import Output
from tts_cli.pipeline.chunks import Chunk, TimedWord
from tts_cli.pipeline.run import Run
from tts_cli.pipeline.threaded import Threaded
from tts_cli.server.caller import Caller, open_caller
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.fields import MEDIA_TYPES, SpeechRequest, read_fields, speech_request
from tts_cli.server.relay import Body, relay
from tts_cli.server.reply import audio_of, open_input
from tts_cli.server.wording import Wording
from tts_cli.text.sources import Source

SYNONYMS = {"lang": "language", "speaker_ref": "speaker_ref_b64"}
ABOUT = ("x-tts-engine", "x-tts-model", "x-tts-voice", "x-tts-seed", "x-tts-sample-rate")
IGNORED, NOTICES = "x-tts-ignored", "x-tts-notices"
HEADERS = (*ABOUT, IGNORED, NOTICES)
NOTICE_BYTES = 3000  # in the header; a proxy may allow 4 kB for them all


def error_body(message: str, kind: str, param: str | None = None, code: str | None = None) -> dict[str, Any]:
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


class SpeechRoute:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        fields = await read_fields(Request(scope, receive))
        wording = Wording(self.catalogue.settings, "input")
        wording.learn(fields, {own: other for own, other in SYNONYMS.items() if other in fields})
        with wording.of_errors():
            asked = speech_request(fields)
            with self.catalogue.worker.slot(), open_caller(self.catalogue, asked.config) as caller:
                reply = _Reply(caller, asked, wording)
                body = reply.events() if asked.as_events else reply.audio()
                with self.catalogue.new_notices(reply.tell).collecting():
                    await relay(Threaded(body, reply.cancelled), reply.headers, receive, send)


class _Reply:
    """Its headers are filled in until its first bytes."""

    def __init__(self, caller: Caller, asked: SpeechRequest, wording: Wording) -> None:
        self.caller = caller
        self.asked = asked
        self.output = asked.config.output
        self.wording = wording
        self.cancelled = Event()
        self.notices: list[dict[str, str]] = []
        media = "text/event-stream" if asked.as_events else MEDIA_TYPES[self.output.format]
        self.headers = {"content-type": media, "cache-control": "no-store", NOTICES: "[]"}

    def tell(self, notice: Notice) -> None:
        told = self.wording.notice(notice)
        if not told:
            return
        self.notices.append(told)
        listed = json.dumps(self.notices).replace("\x7f", "\\u007f")  # the one control that it keeps
        if len(listed) <= NOTICE_BYTES:
            self.headers[NOTICES] = listed

    def audio(self) -> Body:
        yield from audio_of(*self._start(), self.output)

    def events(self) -> Body:
        """Words ride in the deltas and notices in the last, as clients take any other kind of event for audio."""
        begun = False
        try:
            with closing(self._deltas()) as deltas:
                for part, words in deltas:
                    begun = begun or bool(part)
                    timed = {"words": list(map(_timing, words))} if self.asked.config.is_timed else {}
                    audio = base64.b64encode(part).decode()
                    yield _event("speech.audio.delta", audio=audio, **timed) if part or words else b""
        except TtsError as error:
            if not begun:
                raise
            body = error_body(str(self.wording.error(error)), "server_error")
            yield _event("error", **body, notices=self.notices)
        else:
            count = len(self.asked.text)  # in characters
            usage = {"input_tokens": count, "output_tokens": 0, "total_tokens": count}
            yield _event("speech.audio.done", usage=usage, notices=self.notices)

    def _deltas(self) -> Generator[tuple[bytes, list[TimedWord]], None, None]:
        """A timed segment is made whole before its first sound, so its audio can wait to go with its words."""

        def watch(chunk: Chunk) -> None:
            words.extend(word for placed in placer.add(chunk) for word in placed.words)

        run, source = self._start()
        placer = Placer(run.sample_rate, trimmed=run.header.is_trimmed)
        words: list[TimedWord] = []
        held = b""
        with closing(audio_of(run, source, self.output, watch)) as parts:
            for part in parts:
                held += part
                if held and not (self.asked.config.is_timed and placer.open):
                    yield held, words
                    held, words = b"", []
        yield held, words

    def _start(self) -> tuple[Run, Source]:
        source = open_input(self.asked.text, self.caller.catalogue.settings, "input")
        run = self.caller.start(source, self.cancelled)
        self.headers |= _about(run, self.output)
        if self.caller.ignores_instructions:
            self.headers[IGNORED] = "instructions"
        return run, source


def _timing(word: TimedWord) -> dict[str, Any]:
    return {"word": word.text, "start": round(word.start, 3), "end": round(word.end, 3)}


def _about(run: Run, output: Output) -> dict[str, str]:
    who = run.header.who
    values = (
        who.engine,
        Path(who.model).name,
        who.voice or "custom",
        run.header.seed,
        output.rate_for(run.sample_rate),
    )
    return {name: quote(str(value), "/+") for name, value in zip(ABOUT, values, strict=True)}


def _event(kind: str, **content: Any) -> bytes:
    return f"data: {json.dumps({'type': kind, **content})}\n\n".encode()
