"""POST /v1/audio/speech."""

import base64
import json
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from engines.errors import RequestError, TtsError
from tts_cli.audio.formats import Output, encoding_for
from tts_cli.audio.sinks import Spout, open_sink
from tts_cli.pipeline import begin
from tts_cli.plan import Plan, fetch
from tts_cli.server.fields import MEDIA_TYPES, Order, read_order
from tts_cli.server.offer import Offer
from tts_cli.server.worker import Body, Worker
from tts_cli.settings import Settings
from tts_cli.text.sources import Source, from_text

PCM_RATE = 24_000  # bare samples have no header, so OpenAI's rate is the only one a client can expect


def error_body(message: str, kind: str, param: str | None = None, code: str | None = None) -> dict[str, Any]:
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


class SpeechRoute:
    def __init__(self, offer: Offer, worker: Worker) -> None:
        self.offer, self.worker = offer, worker

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        order, clip = await read_order(Request(scope, receive)), None
        with self.worker.slot(), ExitStack() as stack:
            if order.clip is not None:
                clip = Path(stack.enter_context(tempfile.TemporaryDirectory()), "speaker_ref")
                clip.write_bytes(order.clip)
            try:
                plan, source, output = await run_in_threadpool(self._prepare, order, clip)
                media = "text/event-stream" if order.as_events else MEDIA_TYPES[order.format]
                headers = {"content-type": media, "cache-control": "no-store"}
                body = _audio(plan, source, output, headers)
                await self.worker.relay(
                    _events(body, order.text) if order.as_events else body, headers, receive, send
                )
            except RequestError as error:
                if clip:
                    error.args = (str(error).replace(str(clip), clip.name),)
                raise

    def _prepare(self, order: Order, clip: Path | None) -> tuple[Plan, Source, Output]:
        """Off the worker, so that a download holds up nobody else."""
        rate = {"sample_rate": PCM_RATE} if order.format == "pcm" else {}
        output = encoding_for(order.format, Settings.of(rate), to_file=False)
        source = from_text(order.text, self.offer.settings.get("input_format"), "input")
        plan = self.offer.plan(order.options | {"speaker_file": clip and str(clip)}, source.sample)
        return fetch(replace(plan, lexicon={**plan.lexicon, **order.hotwords})), source, output


def _audio(plan: Plan, source: Source, output: Output, headers: dict[str, str]) -> Body:
    """Fills in the headers before its first bytes, which wait for the first speech."""
    speech, pipe = begin(plan, source, live=True), Spout()
    choice = speech.plan.choice
    about = {
        "engine": choice.engine.name,
        "model": Path(choice.model.name).name,
        "voice": choice.voice.name if choice.voice else "custom",
        "seed": speech.seed,
        "sample-rate": output.rate_for(speech.sample_rate),
    }
    headers |= {f"x-tts-{name}": quote(str(value), "/+") for name, value in about.items()}
    with open_sink(output, speech.sample_rate, cast(BinaryIO, pipe)) as write:
        for chunk in speech.chunks():
            write(chunk.samples)
            yield pipe.drain() if speech.first_audio_seconds is not None else b""
    if speech.first_audio_seconds is None:
        speech.check()
    yield pipe.drain()
    speech.check()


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
