"""One side of a comparison: load a model, then speak once for each line on stdin and report the times.

It runs under our Python for our side, and under the oracle's for the makers'.
"""

import json
import re
import sys
import tempfile
import time
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

RATE = 24_000


def ours(live=True, **options):
    import tts_cli

    def speak(text):
        if live:
            chunks = tts_cli.stream(text, seed=1, **options)
            return (len(chunk.samples) * RATE / chunk.sample_rate for chunk in chunks)
        return [tts_cli.synthesize(text, seed=1, **options).seconds * RATE]

    return speak


def our_sound(folder, case):
    from engines.contract import Runtime
    from engines.effects import Effect
    from engines.machine import usable_cores
    from engines.soundeffect import SoundEffect

    model = SoundEffect().find_models(folder, {})[0]
    generator = SoundEffect().load(model, model.files, Runtime(threads=usable_cores()))

    def make(text):
        make.marks = []
        samples = generator.generate(
            Effect(text, **case), lambda done: make.marks.append(time.perf_counter())
        )
        return [len(samples) * RATE / generator.sample_rate]

    return make


def their_sound(folder, case, code):
    from tests.oracle.soundeffect import load, run

    pipeline = load(folder, code)

    def marking(steps):
        make.marks = [time.perf_counter()]
        for step in steps:
            yield step
            make.marks.append(time.perf_counter())

    def make(text):
        return [len(run(pipeline, case | {"description": text}, marking)) * RATE / pipeline.sample_rate]

    return make


def qwen_tts(folder, frames, dtype):
    from tests.oracle.qwen3 import load

    model = load(folder, dtype)
    options = {"speaker": "ryan", "language": "English", "max_new_tokens": frames + 1}
    return lambda text: map(len, model.generate_custom_voice(text, **options)[0])


def kokoro_onnx(folder):
    import numpy as np
    from kokoro_onnx import Kokoro

    with tempfile.NamedTemporaryFile(suffix=".npz") as voices:
        np.savez(
            voices.name, af_heart=np.fromfile(f"{folder}/voices/af_heart.bin", "<f4").reshape(-1, 1, 256)
        )
        model = Kokoro(f"{folder}/onnx/model.onnx", voices.name)
    return lambda text: [len(model.create(text, "af_heart")[0])]


def piper_tts(graph, threads):
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()  # as in PiperVoice.load, which cannot set the threads
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(Path(f"{graph}.json").read_bytes())))
    return lambda text: (
        len(chunk.audio_float_array) * RATE / chunk.sample_rate for chunk in voice.synthesize(text)
    )


def pocket_tts(folder, frames, quantize):
    from tests.oracle.pocket import load

    model = load(Path(folder).name, folder, quantize=quantize)
    model._estimate_max_gen_len = lambda tokens: frames
    voice = model.get_state_for_audio_prompt(Path(folder, "embeddings/alba.safetensors"))
    return lambda text: map(len, model.generate_audio_stream(voice, text))


def oracle(engine, **options):
    """The makers' code, as tests/oracle/<engine>.py runs it. Its `timed` speaks a text and gives the seconds."""
    speak = import_module(f"tests.oracle.{engine}").timed(**options)
    return lambda text: [speak(text) * RATE]


def measure(speak, text):
    started, arrivals, samples = time.perf_counter(), [], 0
    for count in filter(None, speak(text)):
        arrivals.append(time.perf_counter() - started - samples / RATE)  # how late it is for playback
        samples += count
    wall = time.perf_counter() - started
    peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    marks = getattr(speak, "marks", (0, 0))  # around each step of a sound effect
    return {
        "step": marks[1] - marks[0],
        "wall": wall,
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
            print(json.dumps(measure(speak, json.loads(line))), file=report, flush=True)
