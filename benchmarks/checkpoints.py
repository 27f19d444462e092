"""Full-size seeded checkpoints, made once and kept in the cache. Speed does not depend on their values."""

import json
import shutil

from engines.machine import folder
from engines.pocket.packs import PACKS
from tests.support import pocket, qwen3
from tests.support.outside import published

HOME = folder("cache") / "benchmarks"


def pocket_english():
    checkpoint = HOME / "english"
    if not (checkpoint / "clip.wav").exists():
        checkpoint.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(published("pocket/tokenizer.json"), checkpoint / "tokenizer.json")
        layout = json.loads(published("pocket/tensors/english.json").read_text())
        pocket.build(PACKS["english"], layout, checkpoint, ends=False, voice_length=126)
    return checkpoint


def qwen3_preset(size):
    checkpoint = HOME / f"{size}-CustomVoice"
    if not (checkpoint / "clip.wav").exists():
        qwen3.build_full(checkpoint.name, checkpoint)
    return checkpoint
