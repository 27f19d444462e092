"""Read and check the fields of a speech request. A WebSocket's config has most of the same."""

import asyncio
import base64
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from engines import languages
from engines.contract import Setting
from engines.errors import RequestError, suggest
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output, encoding_for

BODY_BYTES, BODY_SECONDS = 16_000_000, 60
TEXT_CHARS, HOTWORDS, HOTWORD_CHARS = 4096, 500, 100
MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
    "ulaw": "audio/pcmu",
    "alaw": "audio/pcma",
}
PCM_RATE = 24_000  # bare samples have no header, so OpenAI's rate is the only one a client can expect
RESPONSE_FORMAT = Setting("response_format", str, "", choices=tuple(MEDIA_TYPES))
STREAM_FORMAT = Setting("stream_format", str, "", choices=("audio", "sse"))
TEXTS = ("model", "voice", "instructions", "lang", "language", "response_format")
NO_INSTRUCTIONS = ("", "none", "null")  # what clients send when their user chose none
SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half of a pair, which is no character
FLAGS = ("speed", "seed", "verify", "enhance", "denoise")
SHORT = (
    *FLAGS,
    "sample_rate",
    "word_timestamps",
    "stream",
    "stream_format",
    "stream_audio",
)  # errors quote them
SHARED = (*TEXTS, *FLAGS, "hotwords", "sample_rate", "word_timestamps")
KNOWN = (*SHARED, "input", "stream_format", "stream", "speaker_text", "speaker_ref_b64", "speaker_ref")


class FieldError(RequestError):
    def __init__(self, param: str, message: str) -> None:
        super().__init__(message)
        self.param = SURROGATE.sub("?", param)


@dataclass(frozen=True)
class SpeechConfig:
    """How a text is to be spoken and encoded."""

    output: Output
    options: dict[str, Any]  # under the flags' names
    hotwords: dict[str, str]
    clip: bytes | None
    is_timed: bool


@dataclass(frozen=True)
class SpeechRequest:
    text: str
    as_events: bool
    config: SpeechConfig


async def read_fields(request: Request) -> dict[str, Any]:
    body = await _body(request)
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return given(await _form(request, body))
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RequestError(f"The body is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise RequestError('The body must be a JSON object, such as {"input": "Hello."}.')
    return given(fields)


async def _body(request: Request) -> bytes:
    body = bytearray()
    too_large = HTTPException(413, f"The body is over {BODY_BYTES // 10**6} MB. Send a shorter clip.")
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for part in request.stream():
                body += part
                if len(body) > BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} s.") from None
    return bytes(body)


async def _form(request: Request, body: bytes) -> dict[str, Any]:
    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    async with Request(request.scope, replay).form(
        max_files=2, max_fields=20, max_part_size=BODY_BYTES
    ) as form:
        return {
            name: await part.read() if isinstance(part, UploadFile) else part for name, part in form.items()
        }


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Clients send null or an empty string for what their user left open."""
    return {name: value for name, value in fields.items() if value is not None and value != ""}


def speech_request(fields: dict[str, Any]) -> SpeechRequest:
    check_names(fields, KNOWN)
    if "input" not in fields:
        raise FieldError("input", "input is missing. Give the text to speak.")
    _check_text("input", fields["input"])
    is_on(fields, "stream")  # clients send it, but every reply is streamed
    as_events = STREAM_FORMAT.parse(fields.get("stream_format", "audio"), "stream_format") == "sse"
    config = speech_config(fields, "mp3", _clip(fields), transcript="speaker_text")
    if config.is_timed and not as_events:
        raise FieldError("word_timestamps", 'word_timestamps come in events. Add "stream_format": "sse".')
    return SpeechRequest(fields["input"], as_events, config)


def speech_config(
    fields: dict[str, Any], format: str, clip: bytes | None, *, transcript: str
) -> SpeechConfig:
    """`format` is the default one, and `transcript` the field that has the clip's words."""
    voice = fields.get("voice")
    if isinstance(voice, dict) and "id" in voice:
        fields["voice"] = voice["id"]
    for name in (*TEXTS, transcript):
        _check_text(name, fields.get(name, ""))
    options = {name: fields.get(name) for name in ("model", "voice", *FLAGS)}
    options |= {"lang": _language(fields), "speaker_text": fields.get(transcript)}
    if fields.get("instructions", "").strip().lower() not in NO_INSTRUCTIONS:
        options["instruct"] = fields["instructions"]
    output = _output(fields.get("response_format", format), fields.get("sample_rate"))
    hotwords = _hotwords(fields.get("hotwords", {}))
    return SpeechConfig(output, options, hotwords, clip, is_on(fields, "word_timestamps"))


def check_names(fields: Mapping[str, Any], known: Collection[str]) -> None:
    unknown = fields.keys() - set(known)
    if unknown:
        name = min(unknown)[:50]
        raise FieldError(name, f"Unknown field {name!r}.{suggest(name, known)} Leave it out.")
    for name in fields.keys() & SHORT:
        check_length(name, len(str(fields[name])))


def is_on(fields: Mapping[str, Any], name: str) -> bool:
    return bool(Setting(name, bool, "").parse(fields.get(name, False), name))


def _check_text(name: str, value: Any) -> None:
    if not isinstance(value, str):
        kinds = "a string or an object with an id" if name == "voice" else "a string"
        raise FieldError(name, f"{name} must be {kinds}.")
    check_length(name, len(value))
    if name != "input":  # whose readers drop them, as clients cut an emoji between two chunks
        check_characters(name, value)


def _output(format: str, rate: Any) -> Output:
    format = RESPONSE_FORMAT.parse(format, "response_format")
    try:
        encoding_for(format, Settings.of({}), to_file=False)
    except RequestError as error:  # it needs ffmpeg
        raise FieldError("response_format", str(error)) from error
    rate = PCM_RATE if rate is None and format == "pcm" else rate
    return encoding_for(format, Settings.of({"sample_rate": rate}), to_file=False)


def check_length(name: str, length: int) -> None:
    if length > TEXT_CHARS:
        raise FieldError(name, f"{name} has {length} characters. The limit is {TEXT_CHARS}; split it.")


def check_characters(name: str, text: str) -> None:
    half = SURROGATE.search(text)
    if half:
        raise FieldError(name, f"{name} holds {half[0]!a}, half of a surrogate pair. Send whole characters.")


def _language(fields: dict[str, Any]) -> str | None:
    """`language` is other servers' name for `lang`, and their clients send auto when none was chosen."""
    lang, language = fields.get("lang"), fields.get("language", "auto")
    if language.lower() == "auto":
        return lang
    if lang and languages.parse(lang) != languages.parse(language):
        raise FieldError("language", "lang and language name different languages. Give one of them.")
    return language


def _hotwords(given: Any) -> dict[str, str]:
    try:
        given = json.loads(given) if isinstance(given, str) else given  # a form holds only strings
        pairs = (
            list(given.items()) if isinstance(given, dict) else [(each["from"], each["to"]) for each in given]
        )
        if all(written.strip() and isinstance(spoken, str) for written, spoken in pairs):
            if len(pairs) <= HOTWORDS and all(len(text) <= HOTWORD_CHARS for pair in pairs for text in pair):
                check_characters("hotwords", "".join(text for pair in pairs for text in pair))
                return {written.strip(): spoken for written, spoken in pairs}
            raise FieldError(
                "hotwords", f"hotwords takes {HOTWORDS} entries of {HOTWORD_CHARS} characters at most."
            )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise FieldError(
        "hotwords", 'hotwords must be like {"K3": "K three"} or [{"from": "K3", "to": "K three"}].'
    )


def _clip(fields: dict[str, Any]) -> bytes | None:
    upload, encoded = fields.get("speaker_ref"), fields.get("speaker_ref_b64")
    if upload is not None and (encoded is not None or not isinstance(upload, bytes)):
        raise FieldError("speaker_ref", "Give one clip: a multipart file as speaker_ref, or speaker_ref_b64.")
    return decoded_clip("speaker_ref_b64", fields) if upload is None else upload


def decoded_clip(name: str, fields: Mapping[str, Any]) -> bytes | None:
    """Base64, bare or in a data: URL."""
    if name not in fields:
        return None
    try:
        return base64.b64decode("".join(fields[name].rpartition("base64,")[2].split()), validate=True)
    except (ValueError, TypeError, AttributeError):
        raise FieldError(
            name, f"{name} must be an audio file's bytes in base64, not a path or URL."
        ) from None
