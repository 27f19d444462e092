"""One side of a comparison: load a model, then speak once for each line on stdin and report the times.

It runs under our Python for our side, and under the oracle's for the makers'.
"""

import json
import re
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

RATE = 24_000


def ours(folder, frames, **options):
    from tts_cli.pipeline import Speech
    from tts_cli.plan import make_plan
    from tts_cli.settings import Settings
    from tts_cli.text.sources import from_pieces

    plan = make_plan(Settings.of({"model": folder, "seed": 1, "settings": {"frames": frames}, **options}))

    def begin(text):
        return (len(chunk.samples) for chunk in Speech(plan, from_pieces([text])).chunks() if chunk.cost)

    return begin


def pocket_tts(folder, frames, quantize):
    from tests.oracle.pocket import load

    model = load(Path(folder).name, folder, quantize=quantize)
    model._estimate_max_gen_len = lambda tokens: frames
    voice = model.get_state_for_audio_prompt(Path(folder, "embeddings/alba.safetensors"))
    return lambda text: map(len, model.generate_audio_stream(voice, text))


def measure(chunks):
    started, arrivals, samples = time.perf_counter(), [], 0
    for count in filter(None, chunks):
        arrivals.append(time.perf_counter() - started - samples / RATE)  # how late it is for playback
        samples += count
    wall = time.perf_counter() - started
    peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return {
        "rtf": wall / (samples / RATE),
        "first": arrivals[0],
        "delay": max(arrivals),
        "peak": int(peak[1]) * 1024,
    }


if __name__ == "__main__":
    report = sys.stdout
    with redirect_stdout(sys.stderr):
        speak = globals()[sys.argv[1]](**json.loads(sys.argv[2]))
        for line in sys.stdin:
            print(json.dumps(measure(speak(json.loads(line)))), file=report, flush=True)
