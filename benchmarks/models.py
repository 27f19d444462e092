"""Loaded models: us and the makers' packages, alternately, on the same checkpoints."""

import json
import math
import re
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

import torch
from safetensors import safe_open

from benchmarks import checkpoints
from engines.machine import usable_cores
from tests.support import kokoro as kokoro_files
from tests.support.hearing import SENTENCES
from tests.support.outside import ROOT, oracle_python

SENTENCE = "The quick brown fox jumps over the lazy dog today."
FRAMES, FRAME_SECONDS = 75, 0.08


@contextmanager
def side(worker, **options):
    """A loaded model in a process of its own, which has spoken once. Yields a function that times a text."""
    python = sys.executable if worker == "ours" else oracle_python()
    command = [python, "-m", "benchmarks.worker", worker, json.dumps(options, default=str)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}

    def speak(text=SENTENCE):
        time.sleep(0.3)  # for the other side's threads to stop spinning
        print(json.dumps(text), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        speak()
        yield speak


def alternate(rounds, *sides):
    """Each side's medians."""
    runs = zip(*([each() for each in sides] for _ in range(rounds)), strict=True)
    return [{name: statistics.median(run[name] for run in own) for name in own[0]} for own in runs]


def compared(work, ours, theirs, other):
    for name, label, form, scale in (
        ("rtf", "RTF", "{:.3f}", 1),
        ("first", "first audio", "{:.0f} ms", 1e3),
        ("peak", "peak memory", "{:.2f} GB", 1e-9),
    ):
        a, b = (form.format(each[name] * scale) for each in (ours, theirs))
        yield work, label, a, f"{b} ({other})", f"{theirs[name] / ours[name]:.1f}x"


def bandwidth_share(work, folder, reads, rtf):
    """`reads` says how often a frame reads the tensors that match each pattern. A weight counts as one byte."""
    with safe_open(folder / "model.safetensors", "pt") as file:
        sizes = {name: math.prod(file.get_slice(name).get_shape()) for name in list(file.keys())}
    weights = sum(
        size * times
        for name, size in sizes.items()
        for match, times in reads.items()
        if re.match(match, name)
    )
    torch.set_num_threads(usable_cores())
    block, best = torch.ones(2**28), 0
    for _ in range(5):
        started = time.perf_counter()
        block.sum()
        best = max(best, block.nbytes / (time.perf_counter() - started))
    used = weights / (rtf * FRAME_SECONDS)
    return (
        work,
        "weights read",
        f"{used / 1e9:.1f} GB/s",
        f"{best / 1e9:.1f} GB/s (summing 1 GB)",
        f"{used / best:.0%}",
    )


def prepare(folder):
    """Quantising, which happens once, would count towards the peak."""
    with side("ours", model=folder, settings={"frames": 1}):
        pass


def pocket():
    prepare(folder := checkpoints.pocket_english())
    with (
        side("ours", model=folder, settings={"frames": FRAMES}) as us,
        side("pocket_tts", folder=folder, frames=FRAMES, quantize=True) as them,
    ):
        ours, theirs = alternate(7, us, them)
    yield from compared("Pocket", ours, theirs, "pocket-tts int8")
    yield bandwidth_share("Pocket", folder, {r"flow_lm\.(transformer|flow_net)": 1}, ours["rtf"])


def qwen3(size):
    work, folder = f"Qwen3 {size}", checkpoints.qwen3_preset(size)
    options = {"model": folder, "settings": {"frames": FRAMES}}
    dtype = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"  # whichever is faster for them
    prepare(folder)
    with side("ours", **options) as us, side("qwen_tts", folder=folder, frames=FRAMES, dtype=dtype) as them:
        ours, theirs = alternate(3, lambda: alternate(3, us)[0], them)
    yield from compared(work, ours, theirs, f"qwen-tts {dtype}")
    reads = {
        r"talker\.(model\.layers|codec_head|code_predictor\.lm_head)": 1,
        r"talker\.code_predictor\.model\.layers": 15,
    }
    yield bandwidth_share(work, folder, reads, ours["rtf"])
    if size == "0.6B":
        with (
            side("ours", **options) as single,
            side("ours", live=False, sentence_pause=0, **options) as together,
        ):
            one, many = alternate(2, single, lambda: together(" ".join(SENTENCES[:16])))
        ratio = f"{one['rtf'] / many['rtf']:.1f}x"
        yield (
            f"{work}, 16 sentences to a file",
            "RTF",
            f"{many['rtf']:.3f}",
            f"{one['rtf']:.3f} (one stream)",
            ratio,
        )
        with side("ours", model=folder, settings={"frames": round(30 / FRAME_SECONDS)}) as long:
            yield f"{work}, 30 s", "start delay for no gap", f"{alternate(3, long)[0]['delay']:.2f} s"


def piper():
    with side("ours", live=False, engine="piper") as us:
        yield (
            "Piper, ten sentences",
            "RTF",
            f"{alternate(5, lambda: us(' '.join(SENTENCES[:10])))[0]['rtf']:.3f}",
        )


def kokoro():
    folder, text = kokoro_files.folder(), " ".join(SENTENCES[:10])
    with side("ours", live=False, model=folder) as us, side("kokoro_onnx", folder=folder) as them:
        for work, texts in (("one sentence", SENTENCE), ("ten sentences", text)):
            ours, theirs = alternate(5, lambda t=texts: us(t), lambda t=texts: them(t))
            times = f"{ours['wall']:.2f} s", f"{theirs['wall']:.2f} s (kokoro-onnx)"
            yield f"Kokoro, {work}", "time", *times, f"{theirs['wall'] / ours['wall']:.2f}x"
    yield (
        "Kokoro, ten sentences",
        "RTF",
        f"{ours['rtf']:.3f}",
        f"{theirs['rtf']:.3f} (kokoro-onnx)",
        f"{theirs['rtf'] / ours['rtf']:.2f}x",
    )
