"""Read and check what a client sends."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engines.errors import RequestError, either, suggest
from tts_cli.output.formats import HEADERLESS
from tts_cli.server.fields import (
    SHARED,
    FieldError,
    SpeechConfig,
    check_names,
    decoded_clip,
    is_on,
    speech_config,
)

COMMAS = 200_000  # more than any text may have. Millions of values would take a second to parse
TYPES = {"session.config": (), "input.text": ("text",), "input.done": (), "input.cancel": ()}
SYNONYMS = {"lang": "language", "speaker_ref": "ref_audio", "speaker_text": "ref_text"}
IGNORED = {  # vLLM-Omni's, with the reason for each
    "task_type": "the voice, ref_audio or instructions choose the model",
    "max_new_tokens": "each sentence is limited by its own length",
    "initial_codec_chunk_frames": "the first audio is sent as soon as it is made",
    "non_streaming_mode": "each model has one kind of prompt",
    "x_vector_only_mode": "a clip is cloned without its words if ref_text is left out",
    "split_granularity": "only a sentence that is too long for the model is cut at its clauses",
}
AS_WE_DO = {"split_granularity": "sentence", "x_vector_only_mode": False}
KNOWN = (*SHARED, *IGNORED, "stream_audio", "ref_audio", "ref_text")


@dataclass(frozen=True)
class SessionConfig:
    speech: SpeechConfig
    is_streamed: bool
    ignored: list[str]  # a sentence for each field that has no effect


def read_message(frame: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The type and the other fields of an ASGI frame's message."""
    if frame.get("text") is None:
        raise RequestError("A binary frame came. Send JSON in text frames.")
    if frame["text"].count(",") > COMMAS:
        raise RequestError(f"A message has over {COMMAS:,} commas. Send text in smaller pieces.")
    try:
        fields = json.loads(frame["text"])
    except (ValueError, RecursionError) as error:
        raise RequestError(f"A message is not JSON: {error}.") from error
    kind = fields.pop("type", None) if isinstance(fields, dict) else None
    if not isinstance(kind, str):
        raise FieldError("type", 'A message must be an object with a type, such as {"type": "input.done"}.')
    if kind not in TYPES:
        raise FieldError(
            "type", f"Unknown type {kind[:50]!r}.{suggest(kind[:50], TYPES)} Send {either(TYPES)}."
        )
    if kind != "session.config":
        check_names(fields, TYPES[kind])
    if kind == "input.text" and not isinstance(fields.get("text"), str):
        raise FieldError("text", "input.text needs a string as its text.")
    return kind, fields


def session_config(fields: dict[str, Any]) -> SessionConfig:
    if "speaker_embedding" in fields:
        raise FieldError("speaker_embedding", "speaker_embedding cannot be used. Send a clip as ref_audio.")
    check_names(fields, KNOWN)
    is_streamed = is_on(fields, "stream_audio")
    clip = decoded_clip("ref_audio", fields)
    speech = speech_config(fields, "pcm" if is_streamed else "wav", clip, transcript="ref_text")
    if is_streamed and speech.output.format not in HEADERLESS:
        raise FieldError(
            "response_format",
            f"stream_audio needs the response_format {either(HEADERLESS)}. Leave it out for a file a sentence.",
        )
    ignored = [name for name in IGNORED if name in fields and fields[name] != AS_WE_DO.get(name)]
    return SessionConfig(speech, is_streamed, [f"Ignoring {name}: {IGNORED[name]}." for name in ignored])
