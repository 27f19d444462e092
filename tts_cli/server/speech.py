"""POST /v1/audio/speech."""

import base64
import json
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from engines import notices
from engines.errors import RequestError, TtsError
from engines.notices import Notice
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output, encoding_for
from tts_cli.pipeline.run import Run
from tts_cli.pipeline.threaded import Threaded
from tts_cli.planning.plan import Plan
from tts_cli.server.catalogue import Catalogue
from tts_cli.server.fields import MEDIA_TYPES, SpeechRequest, read_request
from tts_cli.server.relay import Body, relay
from tts_cli.server.reply import audio_of, open_input
from tts_cli.text.sources import Source

PCM_RATE = 24_000  # bare samples have no header, so OpenAI's rate is the only one a client can expect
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
        asked = await read_request(Request(scope, receive))
        with self.catalogue.worker.slot(), ExitStack() as stack:
            clip = None
            if asked.clip is not None:
                clip = Path(stack.enter_context(tempfile.TemporaryDirectory()), "speaker_ref")
                clip.write_bytes(asked.clip)
            reply = _Reply(self.catalogue, asked, clip)
            body = reply.events() if asked.as_events else reply.audio()
            try:
                with self.catalogue.new_notices(reply.tell).collecting():
                    await relay(Threaded(body, reply.cancelled), reply.headers, receive, send)
            except RequestError as error:
                error.args = (reply.without_paths(str(error)),)
                raise


class _Reply:
    """Its headers are filled in until its first bytes."""

    def __init__(self, catalogue: Catalogue, asked: SpeechRequest, clip: Path | None) -> None:
        self.catalogue = catalogue
        self.asked = asked
        self.clip = clip
        self.cancelled = Event()
        self.notices: list[dict[str, str]] = []
        media = "text/event-stream" if asked.as_events else MEDIA_TYPES[asked.format]
        self.headers = {"content-type": media, "cache-control": "no-store", NOTICES: "[]"}

    def without_paths(self, message: str) -> str:
        """A client learns nothing of the server's folders."""
        for path in map(Path, filter(None, (self.clip, *self.catalogue.settings.files))):
            if len(path.parts) > 1:
                message = message.replace(str(path.expanduser()), path.name)
        return message

    def tell(self, notice: Notice) -> None:
        if notice.kind == "setup":  # the server's own affair
            return
        self.notices.append(notice._replace(message=self.without_paths(notice.message)).as_json())
        listed = json.dumps(self.notices).replace(
            "\x7f", "\\u007f"
        )  # the one control character that it keeps
        if len(listed) <= NOTICE_BYTES:
            self.headers[NOTICES] = listed

    def audio(self) -> Body:
        asked = self.asked
        rate = {"sample_rate": PCM_RATE} if asked.format == "pcm" else {}
        output = encoding_for(asked.format, Settings.of(rate), to_file=False)
        source = open_input(asked.text, self.catalogue.settings, "input")
        run = self.catalogue.start(self._plan(source), source, self.cancelled)
        self.headers |= _about(run, output)
        yield from audio_of(run, source, output)

    def events(self) -> Body:
        """The notices come in the last, as clients take any other kind of event for audio."""
        begun = False
        try:
            with closing(self.audio()) as body:
                for part in body:
                    begun = begun or bool(part)
                    yield part and _event("speech.audio.delta", audio=base64.b64encode(part).decode())
        except TtsError as error:
            if not begun:
                raise
            yield _event(
                "error", **error_body(self.without_paths(str(error)), "server_error"), notices=self.notices
            )
        else:
            count = len(self.asked.text)  # in characters
            usage = {"input_tokens": count, "output_tokens": 0, "total_tokens": count}
            yield _event("speech.audio.done", usage=usage, notices=self.notices)

    def _plan(self, source: Source) -> Plan:
        """Some clients send instructions with every request, so a voice that takes none speaks without."""
        options = self.asked.options | {"speaker_file": self.clip and str(self.clip)}
        try:
            plan = self.catalogue.plan(options, source)
        except RequestError as refusal:
            if not options.pop("instruct", None):
                raise
            plan = self.catalogue.plan(options, source)
            self.headers[IGNORED] = "instructions"
            notices.warn("ignored", f"Ignoring instructions: {refusal}", topic=f"instructions {plan.choice}")
        return replace(plan, lexicon={**plan.lexicon, **self.asked.hotwords})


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
