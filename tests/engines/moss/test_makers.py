"""MOSS-TTS-Nano against its makers' code: a tiny checkpoint by its golden file, and the full-size one live."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.moss import Moss, synthesizer
from engines.nn.backends.arrays import split
from engines.nn.compute import Compute
from tests.support import moss
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import activations, agreement, load, snr, uniform


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    """At full size, the clip is real speech."""
    if request.param == "tiny":
        answers = read_answer(GOLDEN / "moss.safetensors")
        return SimpleNamespace(
            folder=request.getfixturevalue("tiny_moss"), answers=answers, stride=moss.STRIDE
        )
    folder = moss.build_published(tmp_path_factory.mktemp("moss"))
    shutil.copyfile(request.getfixturevalue("speech")(48_000), folder / "clip.wav")
    job = {"folder": folder, "cases": moss.cases(folder), "stride": 1, "longest": moss.LONGEST}
    return SimpleNamespace(
        folder=folder, answers=ask("moss", "answers", **job, **moss.makers_code()), stride=1
    )


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", moss.LONGEST)


def test_each_case_streams_the_makers_whole_waveform(exactly, subject):
    for name, case in moss.cases(subject.folder).items():
        samples = exactly(subject.folder, case)
        ratio = snr(subject.answers[name], samples[:: subject.stride])
        print(name, f"{ratio:.0f} dB")
        assert ratio > 80 and np.abs(samples).max() < 1, name


def test_another_text_would_not_pass(exactly, subject):
    case = moss.cases(subject.folder)["clip"] | {"text": "Quite another text."}
    assert agreement(subject.answers["clip"], exactly(subject.folder, case)[:: subject.stride]) < 25


def test_the_tiny_cases_meet_both_the_end_and_the_cap():
    answers = read_answer(GOLDEN / "moss.safetensors")
    frames = [round(len(answers[name]) * moss.STRIDE / 3840) for name in moss.CASES]
    assert min(frames) < max(frames) == moss.LONGEST


def test_a_clip_has_the_makers_codes(subject):
    clip = soundfile.read(subject.folder / "clip.wav", dtype="float32")[0]
    codes = load(Moss(), subject.folder).encode(clip, None, True)["codes"]
    assert codes.tolist() == subject.answers["clip/codes"].tolist() and len(np.unique(codes[:, 0])) > 5


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    loaded = load(Moss(), subject.folder)
    large = loaded.model.large
    rows = activations(xp, "rows", (9, large.shape.dim)) * scale
    assert snr(subject.answers[f"large@{scale}"], large.step(rows, [large.cache()])) > 100
    latents = loaded.encoder().latents(uniform("samples", (50_000,)).numpy() * np.float32(scale))
    assert snr(subject.answers[f"encoder@{scale}"], latents[11:13]) > 100


@torch.inference_mode()
def test_int8_keeps_the_logits_and_the_sound_when_fed_the_same_codes(subject):
    def outputs(precision):
        loaded = load(Moss(), subject.folder, precision)
        model = loaded.model
        frames = np.random.default_rng(0).integers(0, 64, (20, len(model.tables)))
        hidden = model.large.step(model.embed_frames(frames, 9), [model.large.cache()])
        logits = model.heads[0](model.small.step(hidden, [model.small.cache()]))
        return logits, loaded.decoder(frames, loaded.decoder.state())

    logits, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, sound {sound:.1f} dB")
    assert 30 < logits < 100 and sound > 35


@pytest.mark.full
@torch.inference_mode()
def test_the_full_decoder_streams_past_every_window(tmp_path):
    frames = np.random.default_rng(0).integers(0, 1024, (140, 16))
    folder = moss.build_published(tmp_path)
    theirs = ask("moss", "long_decode", folder=folder, codes=frames.tolist(), **moss.makers_code())["samples"]
    decoder = load(Moss(), folder).decoder
    state = decoder.state()
    assert snr(theirs, np.concatenate([decoder(chunk, state) for chunk in split(frames, 8)])) > 80


def test_the_full_size_has_the_published_tensors():
    assert moss.model_layout(moss.FULL) == json.loads(published("moss/nano/tensors.json").read_text())
    assert moss.codec_layout(moss.FULL) == json.loads(published("moss/nano-codec/tensors.json").read_text())
