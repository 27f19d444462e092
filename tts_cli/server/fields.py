"""Read and check the body of a speech request."""

import asyncio
import base64
import json
import re
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from engines import languages
from engines.contract import Setting
from engines.errors import RequestError, suggest

BODY_BYTES, BODY_SECONDS = 16_000_000, 60
TEXT_CHARS, HOTWORDS, HOTWORD_CHARS = 4096, 500, 100
MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}
RESPONSE_FORMAT = Setting("response_format", str, "", choices=tuple(MEDIA_TYPES))
STREAM_FORMAT = Setting("stream_format", str, "", choices=("audio", "sse"))
TEXTS = (
    "input",
    "model",
    "voice",
    "instructions",
    "lang",
    "language",
    "speaker_text",
    "response_format",
    "stream_format",
)
STREAM = Setting("stream", bool, "")  # clients send it, but every reply is streamed
NO_INSTRUCTIONS = ("", "none", "null")  # what clients send when their user chose none
SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half of a pair, which is no character
FLAGS = ("speed", "seed", "verify", "enhance", "denoise")
KNOWN = (*TEXTS, *FLAGS, "stream", "hotwords", "speaker_ref_b64", "speaker_ref")


class FieldError(RequestError):
    def __init__(self, param: str, message: str) -> None:
        super().__init__(message)
        self.param = SURROGATE.sub("?", param)


@dataclass(frozen=True)
class SpeechRequest:
    text: str
    format: str
    as_events: bool
    options: dict[str, Any]  # under the flags' names
    hotwords: dict[str, str]
    clip: bytes | None


async def read_request(request: Request) -> SpeechRequest:
    body = await _body(request)
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return _checked(await _form(request, body))
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RequestError(f"The body is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise RequestError('The body must be a JSON object, such as {"input": "Hello."}.')
    return _checked(fields)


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


def _checked(given: dict[str, Any]) -> SpeechRequest:
    fields = {name: value for name, value in given.items() if value is not None and value != ""}
    unknown = fields.keys() - set(KNOWN)
    if unknown:
        name = min(unknown)[:50]
        raise FieldError(name, f"Unknown field {name!r}.{suggest(name, KNOWN)} Leave it out.")
    voice = fields.get("voice")
    if isinstance(voice, dict) and "id" in voice:
        fields["voice"] = voice["id"]
    for name in TEXTS:
        value = fields.get(name, "")
        if not isinstance(value, str):
            kinds = "a string or an object with an id" if name == "voice" else "a string"
            raise FieldError(name, f"{name} must be {kinds}.")
        check_length(name, len(value))
        if name != "input":  # whose readers drop them, as clients cut an emoji between two chunks
            check_characters(name, value)
    if "input" not in fields:
        raise FieldError("input", "input is missing. Give the text to speak.")
    STREAM.parse(fields.get("stream", True), "stream")
    options = {name: fields.get(name) for name in ("model", "voice", "speaker_text", *FLAGS)}
    options["lang"] = _language(fields)
    if fields.get("instructions", "").strip().lower() not in NO_INSTRUCTIONS:
        options["instruct"] = fields["instructions"]
    return SpeechRequest(
        fields["input"],
        RESPONSE_FORMAT.parse(fields.get("response_format", "mp3"), "response_format"),
        STREAM_FORMAT.parse(fields.get("stream_format", "audio"), "stream_format") == "sse",
        options,
        _hotwords(fields.get("hotwords", {})),
        _clip(fields),
    )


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
    if encoded is None:
        return upload
    try:
        return base64.b64decode("".join(encoded.rpartition("base64,")[2].split()), validate=True)
    except (ValueError, TypeError, AttributeError):
        raise FieldError(
            "speaker_ref_b64", "speaker_ref_b64 must be an audio file's bytes in base64."
        ) from None
