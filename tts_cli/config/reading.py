"""Open a text in the way that the settings ask."""

from collections.abc import Iterable, Sequence
from typing import Any

from engines import languages
from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.text import formats
from tts_cli.text.passes.labels import Dialogue
from tts_cli.text.sources import Input, Source, file_input, from_inputs, from_text

# The reader's, and so no part of a request.
OPTIONS = (
    "input_format",
    "encoding",
    "everything",
    "chapters",
    "cast",
    "dialogue_voice",
)


def format_of(settings: Settings, path: str = "", *, found: str | None = None) -> str | None:
    """A default format gives way to a file's extension, or to one that was `found` in another way."""
    if settings.get("verbatim"):
        return formats.VERBATIM
    found = found or formats.named_by(path)
    return settings.typed.get("input_format") or found or settings.get("input_format")


def with_chapters(settings: Settings, chapters: Sequence[str]) -> Settings:
    """They are of one document, so no variable or config key gives them."""
    if not chapters:
        return settings
    if settings.get("verbatim"):
        raise RequestError("--verbatim finds no chapters, so it cannot go with --chapters. Leave one out.")
    return settings.with_typed(chapters=",".join(chapters))


def reader_options(settings: Settings) -> dict[str, Any]:
    return {
        "everything": settings.get("everything", False),
        "chapters": settings.get("chapters"),
        "cast": settings.cast,
        "dialogue": dialogue_of(settings),
    }


def dialogue_of(settings: Settings) -> Dialogue | None:
    voice = settings.get("dialogue_voice")
    if not voice:
        return None
    language = languages.parse(settings.typed.get("lang", "auto"))
    return Dialogue(voice, None if language == "auto" else language, settings.get("labels_all", False))


def open_text(text: str | Iterable[str], settings: Settings) -> Source:
    return from_text(text, format_of(settings), **reader_options(settings))


def input_of(path: str, settings: Settings) -> Input:
    return file_input(path, format_of(settings, path), settings.get("encoding"))


def open_inputs(inputs: Sequence[Input], settings: Settings) -> Source:
    if len(inputs) > 1 and settings.get("verbatim"):
        raise RequestError("--verbatim speaks one text as it stands. Give one -f, or leave it out.")
    return from_inputs(inputs, **reader_options(settings))
