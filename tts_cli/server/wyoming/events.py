"""Read and check a client's events.

The package's own reader takes any length that a header claims, and cannot tell a bad event from a client that left.
"""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from wyoming.event import Event

from engines.contract import Setting
from engines.errors import RequestError
from tts_cli.server.fields import check_characters, check_length

EVENT_BYTES = 100_000  # the longest text fits, even with every character escaped
TOO_LARGE = f"An event may have {EVENT_BYTES:,} bytes at most. Send less text."
TEXT_FORMAT = Setting("text_format", str, "", choices=("text", "ssml"))


@dataclass(frozen=True)
class SpeechOptions:
    """How a text is to be read, and by whom."""

    voice: str | None
    speaker: str | None
    language: str | None
    is_ssml: bool


async def read_event(reader: asyncio.StreamReader) -> Event | None:
    """None once the client has no more. The reader's own limit must be EVENT_BYTES."""
    try:
        line = await reader.readline()
    except ValueError:
        raise RequestError(TOO_LARGE) from None
    if not line:
        return None
    header = _object(line, "An event's first line")
    kind = header.get("type")
    if not isinstance(kind, str):
        raise RequestError('An event needs a type, as in {"type": "describe"}.')
    data = header.get("data") or {}
    if not isinstance(data, dict):
        raise RequestError("An event's data must be a JSON object.")
    data_length = _length(header, "data_length")
    payload_length = _length(header, "payload_length")
    if len(line) + data_length + payload_length > EVENT_BYTES:
        raise RequestError(TOO_LARGE)
    try:
        rest = await reader.readexactly(data_length + payload_length)
    except asyncio.IncompleteReadError:
        raise RequestError("An event ended before its data_length and payload_length were reached.") from None
    if data_length:
        data |= _object(rest[:data_length], "An event's data")
    return Event(kind, data, rest[data_length:] or None)


def _object(encoded: bytes, what: str) -> dict[str, Any]:
    try:
        value = json.loads(encoded)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise RequestError(f"{what} must be a JSON object in UTF-8. This port speaks Wyoming, not HTTP.")
    return value


def _length(header: dict[str, Any], name: str) -> int:
    length = header.get(name) or 0
    if type(length) is not int or length < 0:
        raise RequestError(f"{name} must be a number of bytes.")
    return length


def text_of(event: Event) -> str:
    text = event.data.get("text")
    if not isinstance(text, str):
        raise RequestError(f"{event.type} needs a text, which must be a string.")
    check_length("The text", len(text))
    return text


def options_of(event: Event) -> SpeechOptions:
    voice = event.data.get("voice") or {}
    if not isinstance(voice, dict):
        raise RequestError('voice must be an object, such as {"name": "default"}.')
    format = TEXT_FORMAT.parse(event.data.get("text_format") or "text", "text_format")
    return SpeechOptions(
        _name(voice, "name"), _name(voice, "speaker"), _name(voice, "language"), format == "ssml"
    )


def _name(voice: dict[str, Any], key: str) -> str | None:
    value = voice.get(key)
    if value is None:
        return None
    if type(value) not in (str, int):  # Home Assistant passes on `speaker: 3` as a number
        raise RequestError(f"The voice's {key} must be a string.")
    name = str(value).strip()
    check_length(f"The voice's {key}", len(name))
    check_characters(f"The voice's {key}", name)
    return name or None
