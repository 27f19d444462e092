"""A plug-in engine that hums for 50 ms a character, and misbehaves on request."""

import itertools
import os
import time

from engines import notices
from tts_cli import Engine, Model, Setting, Synthesizer, Voice

RATE = 16_000
WHISTLES = {"shrill": 900, "piping": 600}  # Hz; a hum is from 200 to 300


class ToneSynthesizer(Synthesizer):
    sample_rate = RATE

    def stream(self, segment, voice, sampling):
        import numpy as np

        print("chatter from Python")
        os.write(1, b"chatter from C\n")
        pitch = 200 + segment.seed % 100
        samples = 0.3 * np.sin(
            2 * np.pi * pitch * np.arange(len(segment.spoken) * 800) / RATE, dtype=np.float32
        )
        if "lacking" in segment.spoken:
            notices.warn("unspoken", f"A letter is lacking in {segment.spoken!r}.")
        if "crash" in segment.spoken:
            raise RuntimeError("the engine broke")
        if "mute" in segment.spoken or ("flaky" in segment.spoken and segment.seed % 2):
            samples *= 0
        if "clipped" in segment.spoken:
            samples = samples[:800]
        if log := os.environ.get("TONE_LOG"):
            with open(log, "a") as file:
                print(os.getpid(), segment.spoken, file=file)
        chunks = samples.reshape(-1, 800)
        if "lingering" in segment.spoken:
            chunks = itertools.chain(chunks, chunks[:8], itertools.repeat(chunks[0] * 1e-3))
        for chunk in itertools.cycle(chunks) if "babble" in segment.spoken else chunks:
            time.sleep(0.05 * sampling.settings["rtf"])
            yield chunk * (np.nan if "poison" in segment.spoken else 1)
        return "endless" not in segment.spoken


class WhistleSynthesizer(Synthesizer):
    """Higher, quieter and at another rate, and it takes several segments at once."""

    sample_rate = 24_000
    width = 2

    def stream(self, segment, voice, sampling):
        import numpy as np

        times = np.arange(len(segment.spoken) * 1200) / self.sample_rate
        yield 0.05 * np.sin(2 * np.pi * WHISTLES[voice.voice] * times, dtype=np.float32)
        return True


class Tone(Engine):
    name = "tone"
    summary = "Hums."
    max_chars = 100
    settings = (Setting("rtf", float, "Seconds of work for a second of audio.", 0.0, (0, 10)),)

    def models(self):
        return [
            Model("hum", ("en", "de"), "MIT", {}, (Voice("hum", "en"), Voice("javert", "en"))),
            Model("whistle", ("en", "eo"), "MIT", {}, (Voice("shrill", "en"), Voice("piping", "eo"))),
        ]

    def load(self, model, files, runtime):
        return WhistleSynthesizer() if model.name == "whistle" else ToneSynthesizer()


class Russian(Tone):
    name = "russian"

    def models(self):
        return [Model("gudok", ("ru",), "MIT", {}, (Voice("gudok", "ru"),))]


def said(log):
    """The segments that were spoken while TONE_LOG named this file."""
    return [line.split(" ", 1)[1] for line in log.read_text().splitlines()] if log.exists() else []
