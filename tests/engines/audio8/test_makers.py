"""Audio8 against its makers' code: a tiny checkpoint by its golden file, and the full-size one live."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.audio8 import Audio8, synthesizer
from engines.nn.backends.arrays import split
from tests.support import audio8
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import agreement, load, snr, uniform


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    """At full size, the clip is real speech."""
    if request.param == "tiny":
        answers = read_answer(GOLDEN / "audio8.safetensors")
        folder = request.getfixturevalue("tiny_audio8")
        return SimpleNamespace(folder=folder, answers=answers, stride=audio8.STRIDE)
    folder = audio8.build_published(tmp_path_factory.mktemp("audio8"))
    shutil.copyfile(request.getfixturevalue("speech")(44_100), folder / "clip.wav")
    job = {"folder": folder, "cases": audio8.cases(folder), "stride": 1, "longest": audio8.LONGEST}
    return SimpleNamespace(
        folder=folder, answers=ask("audio8", "answers", **job, **audio8.makers_code()), stride=1
    )


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", audio8.LONGEST)


def test_each_case_streams_the_makers_whole_waveform(exactly, subject):
    for name, case in audio8.cases(subject.folder).items():
        samples = exactly(subject.folder, case)
        ratio = snr(subject.answers[name], samples[:: subject.stride])
        print(name, f"{ratio:.0f} dB")
        assert ratio > 60 and np.abs(samples).max() < 0.99, name


def test_another_text_would_not_pass(exactly, subject):
    case = audio8.cases(subject.folder)["greedy"] | {"text": "Quite another text."}
    assert agreement(subject.answers["greedy"], exactly(subject.folder, case)[:: subject.stride]) < 25


def test_the_tiny_cases_meet_both_the_end_and_the_cap():
    answers = read_answer(GOLDEN / "audio8.safetensors")
    frames = [round(len(answers[name]) * audio8.STRIDE / 2048) for name in audio8.CASES]
    assert min(frames) < max(frames) == audio8.LONGEST


def test_a_clip_has_the_makers_codes(subject):
    clip = soundfile.read(subject.folder / "clip.wav", dtype="float32")[0]
    codes = load(Audio8(), subject.folder).encode(clip, None, True)["codes"]
    assert codes.tolist() == subject.answers["clip/codes"].tolist() and len(np.unique(codes[:, 0])) > 5


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_both_transformers_match_closely(subject, scale):
    model = load(Audio8(), subject.folder).model
    rows = uniform("rows", (9, model.slow.shape.dim)) * scale
    for name, stack in (("layers", model.slow), ("fast_layers", model.fast)):
        assert snr(subject.answers[f"{name}@{scale}"], stack.step(rows, [stack.cache()])) > 100


@torch.inference_mode()
def test_the_codec_matches_past_every_window(subject):
    loaded = load(Audio8(), subject.folder)
    encoder = loaded.encoder()
    for scale in (1, 0.01):
        latents = encoder.latents(uniform("samples", (140 * 2048,)).numpy() * np.float32(scale))
        assert snr(subject.answers[f"encoder@{scale}"], latents[-2:]) > 70
    frames = uniform("frames", (10, 140), 0, loaded.model.size).long().numpy().T
    state = loaded.decoder.state()
    samples = np.concatenate([loaded.decoder(chunk, state) for chunk in split(frames, 8)])
    assert snr(subject.answers["long decode"], samples[-4 * 2048 :: subject.stride]) > 70


@torch.inference_mode()
def test_int8_keeps_the_logits_and_the_sound_when_fed_the_same_codes(subject):
    def outputs(precision):
        loaded = load(Audio8(), subject.folder, precision)
        model = loaded.model
        frames = np.random.default_rng(0).integers(0, 64, (20, 10))
        hidden = model.slow.step(model.embed_frames(frames), [model.slow.cache()])
        logits = model.fast_head(model.fast.step(hidden, [model.fast.cache()]))
        return logits, loaded.decoder(frames, loaded.decoder.state())

    logits, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, sound {sound:.1f} dB")
    assert 30 < logits < 100 and sound > 35


def test_the_full_size_has_the_published_tensors():
    assert audio8.model_layout(audio8.FULL) == json.loads(published("audio8/tensors.json").read_text())
    assert audio8.codec_layout(audio8.FULL) == json.loads(published("audio8/codec_tensors.json").read_text())
