"""The warm route, which lends a loaded model to this user's own commands. It is never on TCP."""

import json
from contextlib import closing
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from engines import registry
from engines.contract import Samples, Sampling, Segment
from engines.errors import TtsError
from tts_cli import loader
from tts_cli.choose import choose
from tts_cli.plan import Plan
from tts_cli.request import Request
from tts_cli.server import wire
from tts_cli.server.worker import Body, Worker


class Lender:
    def __init__(self, worker: Worker, idle_seconds: float | None) -> None:
        self.worker, self.idle_seconds = worker, idle_seconds
        self.install = wire.install()  # as it was when this process began

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            order = await HttpRequest(scope, receive).json()
            plan = self._plan(order)
            if self.idle_seconds and order["keep_warm"]:
                self.idle_seconds = order["keep_warm"]
            with self.worker.slot():
                await self.worker.relay(_frames(plan, order), {}, receive, send, wire.frame(wire.WORKING))
        except (TtsError, HTTPException) as error:
            await PlainTextResponse(str(error), 409)(scope, receive, send)

    def _plan(self, order: dict[str, Any]) -> Plan:
        if order.get("install") != self.install:
            raise TtsError("it is another version or install; `tts serve --stop` ends it")
        request, script = Request(**order["request"]), order["script"]
        plan = Plan(
            request, choose(request, script, [registry.get(order["engine"])], order["declared"]), script, {}
        )
        if wire.resolved(plan) != order["resolved"]:
            raise TtsError("it sees other model files; `tts serve --stop` ends it")
        return plan


def _frames(plan: Plan, order: dict[str, Any]) -> Body:
    def audio(samples: Samples) -> bytes:
        return wire.frame(wire.AUDIO, samples.astype("float32", copy=False).tobytes())

    def end(ended: object) -> bytes:
        return wire.frame(wire.CAPPED if ended is False else wire.ENDED)

    model, voice = loader.prepare(plan, loader.clip_of(plan))
    segments, sampling = [Segment(**each) for each in order["segments"]], Sampling(**order["sampling"])
    if not segments:
        yield wire.frame(
            wire.READY, json.dumps([model.sample_rate, model.device, model.precision, model.width]).encode()
        )
    elif len(segments) > 1:
        for utterance in model.synthesize(segments, voice, sampling):
            yield audio(utterance.samples) + end(utterance.ended)
    else:
        with closing(model.stream(segments[0], voice, sampling)) as stream:
            try:
                while True:
                    yield audio(next(stream))
            except StopIteration as stop:
                yield end(stop.value)
