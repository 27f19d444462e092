"""LavaSR's two networks against its makers' code: by a golden file, and at full size, live, on real speech."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.lavasr import LavaSr
from engines.lavasr.denoiser import Denoiser
from engines.lavasr.extender import Extending
from engines.nn.backends.arrays import split
from engines.nn.signal.resample import resample
from engines.nn.weights.checkpoint import Weights
from tests.support import lavasr
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import TORCH, load, snr


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    """The clip is a whole number of frames long, as the makers' code cuts off the rest."""
    if request.param == "tiny":
        folder, answers = request.getfixturevalue("tiny_lavasr"), read_answer(GOLDEN / "lavasr.safetensors")
        return SimpleNamespace(
            folder=folder, clip=lavasr.signal(1.024), answers=answers, stride=lavasr.STRIDE
        )
    folder = lavasr.build(lavasr.FULL, tmp_path_factory.mktemp("lavasr"))
    clip = soundfile.read(request.getfixturevalue("speech")(16_000), dtype="float32")[0][: 512 * 150]
    soundfile.write(folder / "clip.wav", clip, 16_000, "FLOAT")
    job = {"folder": folder, "sizes": lavasr.FULL, "clip": folder / "clip.wav", "stride": 1}
    answers = ask("lavasr", "answers", **job, **lavasr.makers_code())
    return SimpleNamespace(folder=folder, clip=clip, answers=answers, stride=1)


@torch.inference_mode()
def extended(subject, clip, precision="fp32"):
    network = Extending(load(LavaSr(), subject.folder, precision).extender)
    heard = resample(clip, 16_000, 48_000)
    parts = [*map(network, split(heard, 700)), network(heard[:0], is_last=True)]
    return np.concatenate(parts)[:: subject.stride]


@torch.inference_mode()
def denoised(subject, clip):
    denoiser = Denoiser(Weights.open(subject.folder / "denoiser/denoiser.bin", TORCH))
    return denoiser(torch.from_numpy(clip))[:: subject.stride]


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("network", [extended, denoised])
def test_each_network_gives_the_makers_waveform(subject, network, scale):
    ratio = snr(
        subject.answers[f"{network.__name__}@{scale}"], network(subject, subject.clip * np.float32(scale))
    )
    print(network.__name__, scale, f"{ratio:.0f} dB")
    assert ratio > 70


@pytest.mark.parametrize("network", [extended, denoised])
def test_another_clip_would_not_pass(subject, network):
    assert snr(subject.answers[f"{network.__name__}@1"], network(subject, subject.clip[::-1].copy())) < 25


def test_the_denoisers_mask_is_not_a_constant(subject):
    quiet, loud = (subject.answers[f"denoised@{scale}"] for scale in (0.01, 1))
    assert snr(loud, 100 * quiet) < 45


def test_our_kernels_keep_50_db(subject):
    ratio = snr(subject.answers["extended@1"], extended(subject, subject.clip, "int8"))
    print(f"{ratio:.0f} dB")
    assert ratio > 50


def test_our_sinc_is_torchaudios(subject):
    assert snr(subject.answers["resampled"], resample(subject.clip, 16_000, 22_050)[:: subject.stride]) > 80


def test_the_full_size_has_the_published_tensors():
    assert lavasr.extender_layout(lavasr.FULL) == json.loads(
        published("lavasr/enhancer_v2/tensors.json").read_text()
    )
    assert lavasr.denoiser_layout() == json.loads(published("lavasr/denoiser/tensors.json").read_text())
