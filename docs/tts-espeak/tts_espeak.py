"""espeak-ng as an engine for tts."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tts_cli import (
    Engine,
    Model,
    ModelError,
    Runtime,
    Sampling,
    Segment,
    Setting,
    Speaker,
    Stream,
    Synthesizer,
    Voice,
)

VOICES = (Voice("robot", "en", "GPL-3.0"), Voice("roboter", "de", "GPL-3.0"))


class Espeak(Engine):
    name = "espeak"
    summary = "The espeak-ng program."
    settings = (Setting("pitch", int, "How high the voice is.", default=50, bounds=(0, 99)),)

    def models(self) -> list[Model]:
        return [Model("espeak-ng", languages=("en", "de"), licence="GPL-3.0", files={}, voices=VOICES)]

    def load(self, model: Model, files: Mapping[str, Path], runtime: Runtime) -> Synthesizer:
        if not shutil.which("espeak-ng"):
            raise ModelError("espeak-ng is not installed. Install it.")
        return EspeakSynthesizer()


class EspeakSynthesizer(Synthesizer):
    sample_rate = 22_050

    def stream(self, segment: Segment, voice: Speaker, sampling: Sampling) -> Stream:
        import numpy as np

        command = ["espeak-ng", "--stdout", "-v", voice.language[:2], "-p", str(sampling.settings["pitch"])]
        text = segment.spoken.replace("[", "[ ")  # [[ would start phonemes
        wav = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
        yield np.frombuffer(wav[44:], "<i2").astype(np.float32) / 32768
        return True
