"""Our codec layers on trained weights: kyutai/mimi, from which both engines' codecs descend."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soxr
import torch
from huggingface_hub import snapshot_download

import tts_cli
from engines import native
from engines.codecs import mimi
from engines.contract import Runtime
from engines.nn.compute import choose_compute
from engines.nn.weights.checkpoint import Weights
from tests.support.hearing import SENTENCES
from tests.support.seeded import TORCH, snr

pytestmark = pytest.mark.slow
FRAME, GROUPS = 1920, 16


def read_config(folder):
    return json.loads((folder / "config.json").read_text())


@pytest.fixture(scope="module")
def folder():
    return Path(snapshot_download("kyutai/mimi", allow_patterns=["config.json", "model.safetensors"]))


@pytest.fixture(scope="module")
def reference(folder, piper):
    """Real speech with a pause in it, and the makers' codes, latents and sound for it."""
    from transformers import MimiModel

    speech = tts_cli.synthesize("\n\n".join(SENTENCES[:2]), engine="piper", seed=1)
    samples = torch.from_numpy(soxr.resample(speech.samples, speech.sample_rate, 24_000))
    samples = samples[: len(samples) // FRAME * FRAME]
    model = MimiModel.from_pretrained(folder)
    with torch.inference_mode():
        codes = model.encode(samples[None, None], num_quantizers=GROUPS).audio_codes
        return samples, codes[0].T, model.quantizer.decode(codes)[0].T, model.decode(codes).audio_values[0, 0]


@torch.inference_mode()
def test_the_encoder_gives_the_makers_codes(folder, reference):
    samples, codes, _, _ = reference
    weights = Weights.open(folder / "model.safetensors", TORCH)
    weights.skip("decoder", "upsample")
    ours = torch.from_numpy(mimi.CodeEncoder(weights, read_config(folder), GROUPS)(samples))
    assert (ours == codes).float().mean() > 0.99 > (ours.roll(1, 0) == codes).float().mean()


def decode(folder, compute, latents):
    """A few frames at a time, as a stream is."""
    config = read_config(folder)
    weights = compute.open(folder / "model.safetensors").for_codec()
    layout = mimi.TRANSFORMERS
    if compute.executor == "native":  # our kernels have only this form of GELU
        layout = replace(layout, architecture=replace(layout.architecture, activation="gelu_tanh"))
    decoder = mimi.Decoder(weights, mimi.shape_of(config, config["sliding_window"]), layout)
    state = decoder.state()
    parts = [decoder(compute.backend.array(part.numpy()), state) for part in latents.split(5)]
    return torch.from_numpy(np.concatenate(parts))


@pytest.mark.parametrize("kernel", [*native.kernels()[:2], "torch"])
@torch.inference_mode()
def test_the_decoder_keeps_the_sound_and_the_silence(folder, reference, monkeypatch, kernel):
    monkeypatch.setenv("TTS_KERNEL", kernel)
    _, _, latents, theirs = reference
    ours = decode(folder, choose_compute(Runtime("cpu", "int8", 2), lambda precision: 0), latents)
    loudness, noise = (each.view(-1, FRAME).square().mean(1) for each in (theirs, ours - theirs))
    in_pauses = 10 * np.log10(noise[loudness < 1e-6].mean().item())
    print(kernel, f"{snr(theirs, ours):.1f} dB; noise in pauses {in_pauses:.1f} dBFS")
    assert snr(theirs, ours) > (80 if kernel == "torch" else 45) and in_pauses < -105
