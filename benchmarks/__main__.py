"""python -m benchmarks [NAME...] runs these, or all, and prints Markdown. Run nothing else meanwhile."""

import re
import sys
from pathlib import Path

from benchmarks import commands, models
from engines import machine, native

BENCHMARKS = {
    "pocket": models.pocket,
    "qwen3-0.6b": lambda: models.qwen3("0.6B"),
    "qwen3-1.7b": lambda: models.qwen3("1.7B"),
    "piper": models.piper,
    "kokoro": models.kokoro,
    "cold": commands.cold,
    "warm": commands.warm,
    "batch": commands.batch,
    "scaling": commands.scaling,
}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
processor = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
name = f"{processor.get('model name')} (family {processor.get('cpu family')})"
print(f"{name}, {machine.usable_cores()} cores, kernel {native.start(1)}\n")
print("| Work | Measure | tts | Other | Ratio |\n|---|---|---|---|---|")
for name in sys.argv[1:] or BENCHMARKS:
    for row in BENCHMARKS[name]():
        print("|", " | ".join([*row, "", ""][:5]), "|", flush=True)
