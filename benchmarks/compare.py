"""Time us and the makers' packages, alternately, on the same full-size seeded checkpoints.

python -m benchmarks.compare
"""

import json
import shutil
import statistics
import subprocess
import sys

from engines.machine import folder
from engines.pocket.packs import PACKS
from tests.support import pocket
from tests.support.outside import ROOT, oracle_python, published

SENTENCE = "The quick brown fox jumps over the lazy dog today."
ROUNDS = 5


class Side:
    def __init__(self, label, worker, **options):
        self.label, self.runs = label, []
        python = sys.executable if worker == "ours" else oracle_python()
        command = [python, "-m", "benchmarks.worker", worker, json.dumps(options, default=str)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=ROOT, text=True, **pipes)
        self.speak(SENTENCE)

    def speak(self, text):
        print(json.dumps(text), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def median(self, name):
        return statistics.median(run[name] for run in self.runs)


def main():
    checkpoint = folder("cache") / "benchmarks" / "english"
    if not (checkpoint / "clip.wav").exists():
        checkpoint.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(published("pocket/tokenizer.json"), checkpoint / "tokenizer.json")
        layout = json.loads(published("pocket/tensors/english.json").read_text())
        pocket.build(PACKS["english"], layout, checkpoint, ends=False, voice_length=126)
    common = {"folder": checkpoint, "frames": 75}
    sides = [Side("tts", "ours", **common), Side("pocket-tts int8", "pocket_tts", **common, quantize=True)]
    for _ in range(ROUNDS):
        for side in sides:
            side.runs.append(side.speak(SENTENCE))
    for side in sides:
        print(side.label, {name: side.median(name) for name in side.runs[0]})


if __name__ == "__main__":
    main()
