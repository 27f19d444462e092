"""This checkout against another, alternately: python -m benchmarks.against FOLDER [PATTERN]

FOLDER needs its kernels built. It gets a cache of its own, as the two may prepare weights differently.
"""

import argparse
import os
import re
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import checkpoints, commands
from benchmarks.models import TEN_SENTENCES, our_side
from benchmarks.timing import FRAMES, RTF, SENTENCE, TIME, alternate, compile_source
from engines.machine import folder
from tests.support import kokoro, parler
from tests.support.outside import ROOT
from tests.support.processes import PROGRAM


def frames(model, count=FRAMES, **options):
    return {"model": model, "settings": {"frames": count}, **options}


def clone(model, count, **options):
    return frames(model, count, speaker_file=model / "clip.wav", **options)


TO_FILE = {"live": False, "sentence_pause": 0}
LOADED = {  # rounds, the text, and a function that gives the options
    "Piper": (9, TEN_SENTENCES, lambda: {"engine": "piper"}),
    "Kokoro": (9, SENTENCE, lambda: {"model": kokoro.folder()}),
    "Pocket": (15, SENTENCE, lambda: frames(checkpoints.pocket_english())),
    "Pocket to a file": (5, TEN_SENTENCES, lambda: frames(checkpoints.pocket_english(), 40, **TO_FILE)),
    "Qwen3": (7, SENTENCE, lambda: frames(checkpoints.qwen3_preset("0.6B"), 40)),
    "Qwen3 to a file": (3, TEN_SENTENCES, lambda: frames(checkpoints.qwen3_preset("0.6B"), 40, **TO_FILE)),
    "Soprano": (15, SENTENCE, lambda: frames(checkpoints.soprano_80m())),
    "MOSS": (9, SENTENCE, lambda: clone(checkpoints.moss_nano(), 50)),
    "Chatterbox": (5, SENTENCE, lambda: frames(checkpoints.chatterbox_model("nano"), 50)),
    "Audio8": (5, SENTENCE, lambda: clone(checkpoints.audio8_air(), 50, speaker_text=SENTENCE)),
    "Parler": (
        5,
        SENTENCE,
        lambda: frames(checkpoints.parler_model("mini"), 130, instruct=parler.DESCRIPTION),
    ),
}
COMMANDS = {
    "--help": lambda: ["--help"],
    "synth --help": lambda: ["synth", "--help"],
    "Cold Piper": lambda: ["synth", SENTENCE, "-e", "piper", "-o", "a.wav"],
    "Cold Pocket": lambda: [
        "synth",
        SENTENCE,
        "-m",
        checkpoints.pocket_english(),
        "--set",
        "frames=5",
        "-o",
        "a.wav",
    ],
}


def environment(checkout):
    own = {} if checkout == ROOT else {"TTS_HOME": str(folder("cache") / "other-checkout")}
    return {"PYTHONPATH": str(checkout), **own}


@contextmanager
def loaded(checkout, text, options):
    with our_side(checkout, os.environ | environment(checkout), **options) as speak:
        yield partial(speak, text)


def rows(other, pattern):
    for name in filter(pattern.search, COMMANDS):
        variables = ([f"{key}={value}" for key, value in environment(each).items()] for each in (ROOT, other))
        sides = [partial(commands.run, "env", *each, PROGRAM, *COMMANDS[name]()) for each in variables]
        with commands.scratch():
            alternate(1, *sides)
            yield TIME.row(name, *alternate(21, *sides), other.name)
    for name in filter(pattern.search, LOADED):
        rounds, text, options = LOADED[name]
        with loaded(ROOT, text, options()) as ours, loaded(other, text, options()) as theirs:
            yield RTF.row(name, *alternate(rounds, ours, theirs), other.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.against", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile)
    given = parser.parse_args()
    for checkout in (ROOT, given.folder):
        compile_source(checkout)
    for row in rows(given.folder.resolve(), given.pattern):
        print("|", " | ".join(row), "|", flush=True)
