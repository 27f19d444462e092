"""Qwen3 0.6B on a GPU, from a seeded checkpoint: python -m benchmarks.gpu [--device mps]

It needs only the wheels that scripts/gpu.sh lists.
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.timing import FIRST_AUDIO, FRAMES, RTF, SENTENCE, repeat
from engines import machine
from engines.contract import Runtime, Sampling, Segment, Speaker
from engines.qwen3 import Qwen3
from tests.support import qwen3
from tts_cli.models.gpu.trial import TEXT, Subject

ENGINE = Qwen3()
SAMPLING = Sampling(settings={setting.name: setting.default for setting in ENGINE.settings})
ROWS = 8


def checkpoint():
    folder = machine.folder("cache") / "benchmarks" / "gpu" / "0.6B-CustomVoice"
    if not (folder / "clip.wav").exists():
        qwen3.build_full(folder.name, folder, [SENTENCE, TEXT])
    return folder


def loaded(folder, device):
    (model,) = ENGINE.find_models(str(folder), {})
    synthesizer = ENGINE.load(model, model.files, Runtime(device, "auto", machine.usable_cores()))
    return Subject.warmed(synthesizer, Speaker("en", "ryan"), SAMPLING)


def lasting(subject, frames):
    return replace(subject, sampling=replace(SAMPLING, settings=SAMPLING.settings | {"frames": frames}))


def live(subject):
    timing = subject.timed()
    return {"rtf": timing.rtf, "first": timing.first_audio}


def to_a_file(subject, rows):
    """With each row's prompt and codec, which are not shared."""
    segments = [Segment(SENTENCE, SENTENCE, seed=i) for i in range(rows)]
    started = time.perf_counter()
    list(subject.model.synthesize(segments, subject.voice, replace(subject.sampling, live=False)))
    return {"wall": time.perf_counter() - started}


def rows(folder, device, frames):
    started = time.perf_counter()
    subject = loaded(folder, device)
    yield "Load, with any graphs", f"{time.perf_counter() - started:.1f} s", ""
    yield "Precision; rows in a step", f"{subject.model.precision}; {subject.model.width}", ""
    long = lasting(subject, frames)
    result = repeat(5, lambda: live(long))
    yield "RTF", RTF.text(result), "0.15"
    yield "First audio", FIRST_AUDIO.text(result), "100 ms"
    one, many = (repeat(3, lambda count=count: to_a_file(long, count))["wall"] for count in (1, ROWS))
    yield f"{ROWS} rows, against one", f"{many / one:.2f}x", "under 2x"
    if device != "cpu":
        yield "GPU memory", f"{ENGINE.gpu_memory(device) / 1e9:.1f} GB", ""
    reference = loaded(folder, "cpu")
    yield (
        f"Agreement with the CPU's {reference.model.precision}",
        f"{reference.agreement(*subject.lead()):.0%}",
        "80%",
    )
    yield "RTF on the CPU", RTF.text(live(reference)), ""
    if subject.model.compute.captures:
        del subject, long
        os.environ["TTS_CUDA_GRAPHS"] = "0"
        yield "RTF without graphs", RTF.text(live(lasting(loaded(folder, device), frames))), ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--device", default="cuda", choices=("cuda", "mps", "cpu"))
    parser.add_argument("--frames", default=FRAMES, type=int)
    parser.add_argument("--model", type=Path, help="another Qwen3 CustomVoice folder")
    given = parser.parse_args()
    if not getattr(torch, given.device).is_available():
        parser.error(f"torch {torch.__version__} finds no {given.device}")
    name = torch.cuda.get_device_name() if given.device == "cuda" else given.device
    print(f"{name}, torch {torch.__version__}\n\n| Measure | Here | Aim |\n|---|---|---|")
    for row in rows(given.model or checkpoint(), given.device, given.frames):
        print("|", " | ".join(row), "|", flush=True)
