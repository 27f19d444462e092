"""Text to speech on your own machine. The names here are the whole public API."""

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
from engines.errors import DownloadError, ModelError, RequestError, TtsError
from tts_cli.api import Audio, stream, synthesize

__all__ = [
    "Audio",
    "DownloadError",
    "Engine",
    "HubFile",
    "Model",
    "ModelError",
    "RequestError",
    "Runtime",
    "Sampling",
    "Segment",
    "Setting",
    "Speaker",
    "Stream",
    "Synthesizer",
    "TtsError",
    "Utterance",
    "Voice",
    "stream",
    "synthesize",
]
