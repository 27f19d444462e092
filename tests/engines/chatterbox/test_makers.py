"""Chatterbox against its makers' code: tiny checkpoints by their golden files, and the three full-size ones live."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.chatterbox import Chatterbox, synthesizer
from engines.codecs.flow import Prompt
from engines.nn.compute import Compute
from tests.support import chatterbox
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import activations, agreement, load, snr, uniform

SIZES = ["tiny nano", pytest.param("tiny multilingual", marks=pytest.mark.slow)]
SIZES += [pytest.param(f"full {name}", marks=pytest.mark.full) for name in chatterbox.FULL]


@pytest.fixture(scope="module", params=SIZES)
def subject(request, tmp_path_factory, tiny_chatterbox):
    """At full size, the clip is real speech."""
    size, name = request.param.split()
    if size == "tiny":
        folder, stride = tiny_chatterbox(name), chatterbox.STRIDE
        answers = read_answer(GOLDEN / f"chatterbox-{name}.safetensors")
    else:
        folder, stride = chatterbox.build_published(name, tmp_path_factory.mktemp("chatterbox")), 1
        shutil.copyfile(request.getfixturevalue("speech")(24_000), folder / "clip.wav")
        answers = ask("chatterbox", "answers", **chatterbox.job(name, folder, stride))
    yield SimpleNamespace(folder=folder, cases=chatterbox.cases(name, folder), answers=answers, stride=stride)
    if size == "full":
        shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", chatterbox.LONGEST)


def test_each_case_has_the_makers_watermarked_waveform(exactly, subject):
    for name, case in subject.cases.items():
        samples = exactly(subject.folder, case)
        ratio = snr(subject.answers[name], samples[:: subject.stride])
        print(name, len(samples), f"{ratio:.0f} dB")
        assert ratio > 50 and np.abs(samples).max() < 0.98, name


def test_other_tokens_would_not_pass_with_the_same_noise(exactly, subject):
    case = subject.cases["built in"] | {"temperature": 3}
    assert agreement(subject.answers["built in"], exactly(subject.folder, case)[:: subject.stride]) < 25


@pytest.mark.parametrize("name", ["nano", "multilingual"])
def test_the_tiny_cases_meet_both_the_end_token_and_the_cap(name):
    answers = read_answer(GOLDEN / f"chatterbox-{name}.safetensors")
    tokens = [round(len(answers[case]) * chatterbox.STRIDE / 960) for case in chatterbox.cases(name, GOLDEN)]
    assert min(tokens) < max(tokens) == chatterbox.LONGEST + (3 if name == "nano" else -1)


def test_each_encoder_hears_a_clip_as_the_makers_does(subject):
    clip = soundfile.read(subject.folder / "clip.wav", dtype="float32")[0]
    model = load(Chatterbox(), subject.folder)
    voice, other = model.encode(clip, None, True), model.encode(clip[::-1].copy(), None, True)
    for name in ("tokens", "flow_tokens"):
        assert voice[name].tolist() == subject.answers[name].tolist() != other[name].tolist()
    for name, stride in (("speaker", 1), ("flow_speaker", 1), ("mel", subject.stride)):
        same, different = (snr(subject.answers[name], each[name][::stride]) for each in (voice, other))
        print(name, f"{same:.0f} dB, and for another clip {different:.0f} dB")
        assert same > 75 and different < 60, name


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    model = load(Chatterbox(), subject.folder)
    t3, estimator = model.t3, model.flow.estimator
    inputs = uniform("inputs", (20, 320)).numpy() * np.float32(scale)
    inputs[:, 160:240] = inputs[0, 160:240]  # the speaker
    state, conditions = xp.array(inputs[:, :80]), xp.array(inputs[:, 80:])
    rows = activations(xp, "rows", (40, t3.dim)) * scale
    rows = t3._placed(rows, 0) if model.is_english else rows
    ours = {
        "t3": t3.transformer.prefill(rows, t3.transformer.cache())[-2:],
        "conformer": model.flow.encoder(activations(xp, "tokens", (9, 512)) * scale)[-2:],
        "estimator": estimator(state, conditions, estimator.time(0.25, 0.75))[-4:],
        "pitch": model.vocoder.source.pitch(state),
    }
    for name, value in ours.items():
        assert snr(subject.answers[f"{name}@{scale}"], value) > 95, name


@torch.inference_mode()
def test_our_kernels_keep_the_logits_the_mel_and_the_sound(subject):
    """Each part is given the same input. So is the vocoder's source, whose phase drifts with any change of pitch."""
    tokens = np.random.default_rng(0).integers(0, 6561, 40)
    prompt = Prompt(tokens[:15], uniform("mel", (30, 80)).numpy(), uniform("x", 192).numpy())
    source = uniform("source", 20 * 480).numpy() / 10

    def outputs(precision):
        model = load(Chatterbox(), subject.folder, precision)
        t3, cache = model.t3, model.t3.prefill_voice(uniform("speaker", 256).numpy(), tokens)
        logits = t3.logits(t3.transformer.step(t3.prompts(range(9), cache.length, 0.5, False)[0], [cache]))
        model.vocoder.source = lambda mel, random: source
        sound = model.vocoder(activations(model.xp, "mel", (20, 80)), None)
        return logits, model.flow(prompt, tokens[15:], None, np.random.default_rng(0)), sound

    logits, mel, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, mel {mel:.1f} dB, sound {sound:.1f} dB")
    assert 30 < logits < 100 and mel > 45 and sound > 45


@pytest.mark.parametrize("name", chatterbox.FULL)
def test_the_full_size_has_the_published_tensors(name):
    lists = f"turbo/t3_{name}_v1", "turbo/s3gen_meanflow", "ve"
    if name == "multilingual":
        lists = "multilingual/t3_mtl23ls", "multilingual/s3gen", "ve"
    theirs = [json.loads(published(f"chatterbox/{each}.tensors.json").read_text()) for each in lists]
    ours = chatterbox.layouts_of(name, chatterbox.FULL[name])
    for layout in (*ours, *theirs):
        layout.pop("tokenizer.window", None)  # which one published file lacks
    assert ours == theirs
