"""What the user asks for, as a plain value."""

from dataclasses import dataclass, field

from engines.contract import Value

OF_A_CLIP = ("speaker_text", "transcribe", "clip", "denoise")  # they go with their `speaker_file`


@dataclass(frozen=True)
class Request:
    engine: str | None = None
    model: str | None = None
    voice: str | None = None
    speaker_file: str | None = None
    speaker_text: str | None = None
    lang: str | None = None
    instruct: str | None = None
    lexicon: list[str] = field(default_factory=list)
    sentence_pause: float | None = None
    paragraph_pause: float | None = None
    speed: float = 1.0
    seed: int | None = None
    temperature: float | None = None
    settings: dict[str, Value] = field(default_factory=dict)
    device: str = "auto"
    precision: str = "auto"
    threads: int | None = None
    preview: float | None = None
    verbatim: bool = False
    offline: bool = False
    verify: bool = False
    recognizer: str | None = None
    transcribe: bool = False
    clip: str | None = None
    volume: float = 1.0
    enhance: bool = False
    denoise: bool = False
    enhancer: str | None = None
