"""Text to speech on your own machine. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from engines.errors import DownloadError, ModelError, RequestError, TtsError
from tts_cli.api import (
    Audio,
    astream,
    list_chapters,
    list_voices,
    speak,
    stream,
    synthesize,
    synthesize_to_file,
)

if TYPE_CHECKING:
    from engines.contract import (
        Engine,
        HubFile,
        Model,
        Runtime,
        Sampling,
        Segment,
        Setting,
        Speaker,
        Stream,
        Synthesizer,
        Utterance,
        Voice,
    )
    from tts_cli.pipeline.progress import Progress
    from tts_cli.playback.speech import Speech

__all__ = [
    "Audio",
    "DownloadError",
    "Engine",
    "HubFile",
    "Model",
    "ModelError",
    "Progress",
    "RequestError",
    "Runtime",
    "Sampling",
    "Segment",
    "Setting",
    "Speaker",
    "Speech",
    "Stream",
    "Synthesizer",
    "TtsError",
    "Utterance",
    "Voice",
    "astream",
    "list_chapters",
    "list_voices",
    "speak",
    "stream",
    "synthesize",
    "synthesize_to_file",
]


def __getattr__(name: str) -> object:
    """The types are imported when they are asked for, which a call to a warm process never does."""
    if name not in __all__:
        raise AttributeError(f"module 'tts_cli' has no attribute {name!r}")
    modules = {"Progress": "tts_cli.pipeline.progress", "Speech": "tts_cli.playback.speech"}
    return getattr(import_module(modules.get(name, "engines.contract")), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
