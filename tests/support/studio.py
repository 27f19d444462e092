"""Plug-in engines whose voices differ in what they honour. They wait at the word gate until it is opened."""

import json
import os
import time
from pathlib import Path

from engines.contract import HubFile
from tests.support.tone import Tone, ToneSynthesizer
from tts_cli import Engine, Model, Voice

MARKUP = "<img src=x onerror=\"document.title='run'\">"
ENTRY_POINTS = ("studio = tests.support.studio:Studio", "steady = tests.support.studio:Steady")
REMOTE = "remote = tests.support.studio:Remote"
WEIGHTS = HubFile("studio/remote", "weights.bin", "a" * 40, 63_000_000)


class StudioSynthesizer(ToneSynthesizer):
    def stream(self, segment, voice, sampling):
        folder = Path(os.environ["STUDIO"])
        (folder / "speaker.json").write_text(json.dumps([voice.voice, voice.language, voice.instruct]))
        while "gate" in segment.spoken and not (folder / "gate").exists():
            time.sleep(0.01)
        return (yield from super().stream(segment, voice, sampling))


class Studio(Engine):
    name = "studio"
    summary = "Hums in several voices."
    settings = Tone.settings

    def models(self):
        actors = (Voice("ada", "en", gender="female"), Voice("bob", "en", note="Gravelly", gender="male"))
        return [
            Model("actors", ("en", "de"), "MIT", {}, actors, frozenset({"instruct"})),
            Model("french", ("fr",), "MIT", {}, (Voice("zoé", "fr", gender="female"),)),
            Model("odd", ("en",), "MIT", {}, (Voice("<b>a/b?#%", "en", note=MARKUP),)),
        ]

    def load(self, model, files, runtime):
        return StudioSynthesizer()


class Steady(Studio):
    name = "steady"
    is_random = False

    def models(self):
        return [Model("drone", ("de",), "MIT", {}, (Voice("uwe", "de", gender="male"),))]


class Remote(Studio):
    """Its voice has to be downloaded."""

    name = "remote"

    def models(self):
        return [Model("faraway", ("en",), "MIT", {"weights": WEIGHTS}, (Voice("distant", "en"),))]
