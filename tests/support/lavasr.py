"""Seeded LavaSR checkpoints in the published layout."""

import numpy as np
import soxr
import torch

from tests.support import layouts, seeded
from tests.support.outside import GOLDEN, makers, read_answer

FULL = 512, 8  # the width and the blocks
TINY = 32, 2
STRIDE = 31


def makers_code():
    return {"code": [makers("LavaSR"), makers("vocos")]}


def signal(seconds, rate=16_000):
    return soxr.resample(seeded.voiced(seconds), 24_000, rate)


def extender_layout(sizes):
    at = "feature_extractor.mel_spec"
    features = [(f"{at}.mel_scale.fb", (1025, 80)), (f"{at}.spectrogram.window", (2048,))]
    return layouts.layout([*features, *layouts.vocos("backbone", 80, *sizes, (7, 7))], "F32")


def denoiser_layout():
    """As the makers' class has it."""
    return read_answer(GOLDEN / "lavasr-layout.safetensors")["json"]


def build(sizes, folder):
    extender = seeded.vocos(extender_layout(sizes), loudest=1000)
    distances = np.abs(np.arange(1025)[:, None] - np.linspace(3, 360, 80))
    extender["feature_extractor.mel_spec.mel_scale.fb"] = torch.tensor(
        (1 - distances / 5).clip(0) / 50
    ).float()
    extender["head.out.bias"][340:1025:300] = 0  # those that pass the limit stay below any crossover
    denoiser = seeded.fill(denoiser_layout())
    denoiser["erb.ierb_fc.weight"] = denoiser["erb.erb_fc.weight"].T  # the makers' two are one tensor
    for name, tensors in (("enhancer_v2/pytorch_model.bin", extender), ("denoiser/denoiser.bin", denoiser)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        torch.save(tensors, folder / name)
    return folder
