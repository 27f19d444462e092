"""Loaded models: us and the makers' packages, alternately, on the same checkpoints."""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from functools import partial

import torch
from safetensors import safe_open

from benchmarks import checkpoints
from benchmarks.timing import (
    FIRST_AUDIO,
    FRAME_SECONDS,
    FRAMES,
    PEAK_MEMORY,
    RTF,
    SENTENCE,
    START_DELAY,
    TIME,
    Row,
    alternate,
    repeat,
)
from engines import registry
from engines.machine import usable_cores
from engines.storage import download, hub
from tests.support import kokoro as kokoro_files
from tests.support.hearing import SENTENCES
from tests.support.outside import ROOT, find_oracle

TEN_SENTENCES = " ".join(SENTENCES[:10])
POCKET_READS = {r"flow_lm\.(transformer|flow_net)": 1}  # how often a frame reads the tensors that match
QWEN3_READS = {
    r"talker\.(model\.layers|codec_head|code_predictor\.lm_head)": 1,
    r"talker\.code_predictor\.model\.layers": 15,
}


@contextmanager
def _worker(python, name, options, checkout=ROOT, environment=None):
    """A loaded model in a process of its own, which has spoken once. Yields a function that times a text."""
    command = [python, "-m", "benchmarks.worker", name, json.dumps(options, default=str)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def speak(text=SENTENCE):
        time.sleep(0.3)  # for the other side's threads to stop spinning
        print(json.dumps(text), file=process.stdin, flush=True)
        answer = process.stdout.readline()
        if not answer:
            log.seek(0)
            sys.exit(f"The worker for {name} failed:\n{log.read()[-3000:]}")
        return json.loads(answer)

    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, cwd=checkout, env=environment, text=True, stderr=log, **pipes) as process,
    ):
        speak()
        yield speak


def our_side(checkout=ROOT, environment=None, **options):
    return _worker(sys.executable, "ours", options, checkout, environment)


def our_sound_side(**options):
    return _worker(sys.executable, "our_sound", options)


def their_side(package, python=None, **options):
    """Yields None where the makers' packages are not installed. `python` is for those that are elsewhere."""
    python = python or find_oracle()
    return _worker(python, package, options) if python else nullcontext()


def bandwidth():
    """Bytes a second, summing 1 GB."""
    torch.set_num_threads(usable_cores())
    block = torch.ones(2**28)
    times = []
    for _ in range(5):
        started = time.perf_counter()
        block.sum()
        times.append(time.perf_counter() - started)
    return block.nbytes / min(times)


def weights_read(work, folder, reads, rtf):
    """A weight counts as one byte."""
    per_frame = 0
    with safe_open(folder / "model.safetensors", "pt") as file:
        for name in list(file.keys()):
            times = sum(count for pattern, count in reads.items() if re.match(pattern, name))
            per_frame += times * math.prod(file.get_slice(name).get_shape())
    used = per_frame / (rtf * FRAME_SECONDS)
    return Row(work, "weights read", f"{used / 1e9:.1f} GB/s", f"{bandwidth() / 1e9:.1f} GB/s (summing 1 GB)")


def quantise(folder):
    """It happens once, and would count towards the peak."""
    with our_side(model=folder, settings={"frames": 1}):
        pass


def pocket():
    folder = checkpoints.pocket_english()
    quantise(folder)
    with (
        our_side(model=folder, settings={"frames": FRAMES}) as us,
        their_side("pocket_tts", folder=folder, frames=FRAMES, quantize=True) as them,
    ):
        ours, theirs = alternate(7, us, them)
    for measure in (RTF, FIRST_AUDIO, PEAK_MEMORY):
        yield measure.row("Pocket", ours, theirs, "pocket-tts int8")
    yield weights_read("Pocket", folder, POCKET_READS, ours["rtf"])


def qwen3(size):
    work = f"Qwen3 {size}"
    folder = checkpoints.qwen3_preset(size)
    dtype = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"  # whichever is faster for them
    quantise(folder)
    with (
        our_side(model=folder, settings={"frames": FRAMES}) as us,
        their_side("qwen_tts", folder=folder, frames=FRAMES, dtype=dtype) as them,
    ):
        ours, theirs = alternate(3, partial(repeat, 3, us), them)
    yield RTF.row(work, ours, theirs, f"qwen-tts {dtype}")
    yield FIRST_AUDIO.row(work, ours)  # theirs does not stream
    yield PEAK_MEMORY.row(work, ours, theirs, f"qwen-tts {dtype}")
    yield weights_read(work, folder, QWEN3_READS, ours["rtf"])
    if size == "0.6B":
        yield from qwen3_long_texts(work, folder)


def qwen3_long_texts(work, folder):
    options = {"model": folder, "settings": {"frames": FRAMES}}
    with our_side(**options) as single, our_side(live=False, sentence_pause=0, **options) as together:
        one, many = alternate(2, single, partial(together, " ".join(SENTENCES[:16])))
    yield RTF.row(f"{work}, 16 sentences to a file", many, one, "one stream")
    with our_side(model=folder, settings={"frames": round(30 / FRAME_SECONDS)}) as long:
        yield START_DELAY.row(f"{work}, 30 s", repeat(3, long))


def piper_graph(name):
    (model,) = registry.get("piper").find_models(name, {})
    missing = hub.missing(model.files.values())
    if missing:
        download.fetch(missing, name)
    return hub.locate(model.files["graph"])


def piper_voice(work, name, rounds):
    """We add no pauses, which would count as audio. The two sides draw different noise, so lengths differ a little."""
    threads = usable_cores()
    graph = piper_graph(name)
    options = {"engine": "piper", "voice": name, "threads": threads, "sentence_pause": 0}
    with our_side(**options):
        pass  # packing the weights happens once, and would count towards the peak
    with (
        our_side(live=False, **options) as us,
        _worker(sys.executable, "piper_tts", {"graph": graph, "threads": threads}) as them,
    ):
        ten = alternate(rounds, partial(us, TEN_SENTENCES), partial(them, TEN_SENTENCES))
    for measure in (TIME, RTF, PEAK_MEMORY):
        yield measure.row(f"{work}, ten sentences", *ten, "piper-tts")


def piper():
    yield from piper_voice("Piper medium", "en_US-ljspeech-medium", 7)
    yield from piper_voice("Piper high", "en_GB-cori-high", 3)


def kokoro():
    folder = kokoro_files.folder()
    with our_side(live=False, model=folder) as us, their_side("kokoro_onnx", folder=folder) as them:
        one = alternate(5, us, them)
        ten = alternate(5, partial(us, TEN_SENTENCES), partial(them, TEN_SENTENCES) if them else None)
    yield TIME.row("Kokoro, one sentence", *one, "kokoro-onnx")
    yield TIME.row("Kokoro, ten sentences", *ten, "kokoro-onnx")
    yield RTF.row("Kokoro, ten sentences", *ten, "kokoro-onnx")


def kokoro_graph():
    """Against the whole graph in fp32, as we run it. TTS_KERNEL binds only our side, not ONNX Runtime."""
    folder = kokoro_files.folder()
    with (
        our_side(live=False, model=folder) as us,
        our_side(live=False, model=folder, precision="fp32") as whole,
    ):
        one = alternate(5, us, whole)
        ten = alternate(2, partial(us, TEN_SENTENCES), partial(whole, TEN_SENTENCES))
    yield TIME.row("Kokoro, one sentence", *one, "its fp32 graph")
    for measure in (TIME, RTF):
        yield measure.row("Kokoro, ten sentences", *ten, "its fp32 graph")
