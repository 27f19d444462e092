"""Answers from the `supertonic` package. Runs in the oracle's environment."""

from pathlib import Path

import numpy as np

from tests.oracle.serve import serve
from tests.support.supertonic import record_feeds

NAMES = {1: "supertonic", 2: "supertonic-2", 3: "supertonic-3"}


def answers(folder, version, cases, stride):
    from supertonic import TTS

    tts = TTS(NAMES[version], folder, auto_download=False)
    feeds = record_feeds(setattr, stride)
    found = {}
    for name, case in cases.items():
        random = np.random.default_rng(case["seed"])
        np.random.randn = lambda *shape, random=random: random.standard_normal(np.hstack(shape), np.float32)
        path = Path(folder, "mine.json" if case["file"] else f"voice_styles/{case['voice']}.json")
        style = tts.get_voice_style_from_path(path)
        feeds.clear()
        samples, _ = tts.synthesize(
            case["text"], style, case["steps"], 1.05 * case["speed"], lang=case["lang"]
        )
        found |= {f"{name}/{key}": value for key, value in feeds.items()} | {name: samples[0, ::stride]}
    return found


if __name__ == "__main__":
    serve(answers)
