"""POST /v1/audio/speech."""

import base64
import json
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from engines import notices
from engines.errors import RequestError, TtsError
from tts_cli.config.settings import Settings
from tts_cli.models.worker import Worker
from tts_cli.output.formats import Output, encoding_for
from tts_cli.pipeline.run import begin
from tts_cli.pipeline.speech import Speech
from tts_cli.planning.plan import Plan
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.fields import MEDIA_TYPES, Order, read_order
from tts_cli.server.relay import Body, relay
from tts_cli.server.reply import audio_of, open_input
from tts_cli.text.sources import Source

PCM_RATE = 24_000  # bare samples have no header, so OpenAI's rate is the only one a client can expect
ABOUT = ("x-tts-engine", "x-tts-model", "x-tts-voice", "x-tts-seed", "x-tts-sample-rate")
IGNORED = "x-tts-ignored"
HEADERS = (*ABOUT, IGNORED)


def error_body(message: str, kind: str, param: str | None = None, code: str | None = None) -> dict[str, Any]:
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


class SpeechRoute:
    def __init__(self, catalogue: Catalogue, worker: Worker) -> None:
        self.catalogue = catalogue
        self.worker = worker

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        order = await read_order(Request(scope, receive))
        with self.worker.slot(), ExitStack() as stack:
            clip = None
            if order.clip is not None:
                clip = Path(stack.enter_context(tempfile.TemporaryDirectory()), "speaker_ref")
                clip.write_bytes(order.clip)
            media = "text/event-stream" if order.as_events else MEDIA_TYPES[order.format]
            headers = {"content-type": media, "cache-control": "no-store"}
            body = self._audio(order, clip, headers)
            if order.as_events:
                body = _events(body, order.text)
            try:
                await relay(body, headers, receive, send)
            except RequestError as error:
                if clip:
                    error.args = (str(error).replace(str(clip), clip.name),)
                raise

    def _plan(self, order: Order, clip: Path | None, source: Source, headers: dict[str, str]) -> Plan:
        """Some clients send instructions with every request, so a voice that takes none speaks without."""
        options = order.options | {"speaker_file": clip and str(clip)}
        try:
            plan = self.catalogue.plan(options, source)
        except RequestError as refusal:
            if not options.pop("instruct", None):
                raise
            plan = self.catalogue.plan(options, source)
            headers[IGNORED] = "instructions"
            notices.warn("ignored", f"Ignoring instructions: {refusal}", topic=f"instructions {plan.choice}")
        return replace(plan, lexicon={**plan.lexicon, **order.hotwords})

    def _audio(self, order: Order, clip: Path | None, headers: dict[str, str]) -> Body:
        """Fills in the headers before its first bytes."""
        rate = {"sample_rate": PCM_RATE} if order.format == "pcm" else {}
        output = encoding_for(order.format, Settings.of(rate), to_file=False)
        source = open_input(order.text, self.catalogue.settings, "input")
        plan = self._plan(order, clip, source, headers)
        speech = begin(plan, source, live=True, pool=self.catalogue.pool(self.worker))
        headers |= _about(speech, output)
        yield from audio_of(speech, source, output)


def _about(speech: Speech, output: Output) -> dict[str, str]:
    who = speech.header.who
    values = (
        who.engine,
        Path(who.model).name,
        who.voice or "custom",
        speech.header.seed,
        output.rate_for(speech.sample_rate),
    )
    return {name: quote(str(value), "/+") for name, value in zip(ABOUT, values, strict=True)}


def _events(body: Body, text: str) -> Body:
    def event(content: dict[str, Any]) -> bytes:
        return f"data: {json.dumps(content)}\n\n".encode()

    begun = False
    try:
        with closing(body):
            for part in body:
                begun = begun or bool(part)
                yield part and event({"type": "speech.audio.delta", "audio": base64.b64encode(part).decode()})
    except TtsError as error:
        if not begun:
            raise
        yield event({"type": "error", **error_body(str(error), "server_error")})
    else:
        usage = {"input_tokens": len(text), "output_tokens": 0, "total_tokens": len(text)}  # in characters
        yield event({"type": "speech.audio.done", "usage": usage})
