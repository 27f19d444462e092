"""CosyVoice3 against its makers' code: a tiny checkpoint by its golden file, and the full-size one live."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.codecs.dit_flow import MOST_FRAMES, fixed_noise
from engines.codecs.flow import STEPS, Prompt
from engines.cosyvoice3 import PUBLISHED, REPO, CosyVoice3, cloning, synthesizer
from engines.cosyvoice3.model import SOUNDS
from engines.cosyvoice3.text import clean
from engines.cosyvoice3.tokenizer import ADDED, END_OF_PROMPT
from engines.nn.compute import Compute
from engines.storage import derived
from tests.support import cosyvoice3
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import activations, agreement, load, snr, uniform

TINY = read_answer(GOLDEN / "cosyvoice3.safetensors")


def read(*path):
    return json.loads(published("cosyvoice3", *path).read_text("utf-8"))


def build_published(folder):
    """Around the published config and vocabulary. The merges are Qwen3's, of which the real ones seem a part."""
    cosyvoice3.build(cosyvoice3.FULL, folder)
    texts = folder / "CosyVoice-BlankEN"
    shutil.copyfile(published("cosyvoice3/CosyVoice-BlankEN/config.json"), texts / "config.json")
    for name in ("vocab.json", "merges.txt"):
        shutil.copyfile(published("qwen3/common", name), texts / name)
    return folder


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    if request.param == "tiny":
        folder, stride, answers = request.getfixturevalue("tiny_cosyvoice3"), cosyvoice3.STRIDE, TINY
    else:
        job = cosyvoice3.job(tmp_path_factory.mktemp("cosyvoice3"), cosyvoice3.FULL, stride := 1)
        folder = build_published(job["folder"])
        answers = ask("cosyvoice3", "answers", **job, yaml=published("cosyvoice3/cosyvoice3.yaml"))
    yield SimpleNamespace(folder=folder, cases=cosyvoice3.cases(folder), answers=answers, stride=stride)
    if request.param == "full":
        for path in folder.glob("*.pt"):
            derived.forget(path)
        shutil.rmtree(folder)


@pytest.fixture
def speak(exactly, subject, hub, monkeypatch):
    """With no Whisper on disk, which would check the transcript."""
    monkeypatch.setattr(synthesizer, "MOST", cosyvoice3.MOST)
    return lambda case: exactly(subject.folder, case)[:: subject.stride]


def test_each_mode_has_the_makers_waveform(speak, subject):
    ratios = {}
    for name, case in subject.cases.items():
        samples = speak(case)
        ratios[name] = round(snr(subject.answers[name], samples))
        assert np.abs(samples).max() < 0.98, name
    print(ratios)
    assert min(ratios.values()) > 50


def test_another_instruction_transcript_or_clip_would_not_pass(speak, subject, tmp_path):
    clip = soundfile.read(subject.folder / "clip.wav")[0]
    soundfile.write(tmp_path / "reversed.wav", clip[::-1], 24_000)
    changes = {
        "instructed": {"instruct": "Please say a sentence in a very soft voice."},
        "greedy": {"speaker_text": "They sold it all."},
        "plain": {"speaker_file": tmp_path / "reversed.wav"},
    }
    for name, change in changes.items():
        ratio = agreement(subject.answers[name], speak(subject.cases[name] | change))
        assert ratio < 30, name


def test_the_tiny_cases_meet_the_end_the_cap_and_a_second_draw():
    drawn = TINY["json"]["drawn"].values()
    assert {case[-1][0] >= SOUNDS for case in drawn} == {True, False}
    assert any(is_second for case in drawn for _, is_second in case)


def test_the_graphs_and_the_flow_are_given_what_the_makers_give_them(subject, monkeypatch):
    given = []
    run = cloning.run_once
    monkeypatch.setattr(cloning, "run_once", lambda *each: given.append(each[2]) or run(*each))
    (model,) = CosyVoice3().find_models(str(subject.folder), {})
    voice = cloning.clone(model.files, soundfile.read(subject.folder / "clip.wav", dtype="float32")[0], 1)
    for name, ours in zip(("speech_tokenizer", "campplus", "mel"), (*given, voice["mel"]), strict=True):
        assert snr(subject.answers[name], ours.ravel()[:: subject.stride]) > 75, name


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    loaded = load(CosyVoice3(), subject.folder)
    transformer, estimator = loaded.model.transformer, loaded.flow.estimator
    inputs = uniform("inputs", (40, 320)).numpy() * np.float32(scale)
    inputs[:, 240:] = inputs[0, 240:]  # the speaker
    state, conditions = xp.array(inputs[:, :80]), xp.array(inputs[:, 80:])
    rows = activations(xp, "rows", (40, transformer.shape.dim)) * scale
    ours = {
        "llm": transformer.prefill(rows, transformer.cache())[-2:],
        "estimator": estimator(state, conditions, estimator.modulation(STEPS)[3])[-2:],
        "pitch": loaded.vocoder.source.pitch(state),
    }
    for name, value in ours.items():
        assert snr(subject.answers[f"{name}@{scale}"], value) > 95, name


@torch.inference_mode()
def test_our_kernels_keep_the_logits_the_mel_and_the_sound(subject):
    """Each part is fed the same input. So is the vocoder's source, whose phase drifts with any change of pitch."""
    tokens = np.random.default_rng(0).integers(0, SOUNDS, 30)
    prompt = Prompt(tokens[:15], uniform("mel", (30, 80)).numpy(), uniform("x", 192).numpy())
    source = uniform("source", 20 * 480).numpy() / 10

    def outputs(precision):
        loaded = load(CosyVoice3(), subject.folder, precision)
        model, xp = loaded.model, loaded.xp
        cache = model.transformer.cache()
        model.transformer.step(model.embed_text(range(9)), [cache])
        hidden = [model.batch.advance(model.embed_speech([token]), [cache]) for token in tokens[:12]]
        *_, mel = loaded.flow(prompt, tokens[15:], STEPS)
        loaded.vocoder.source = lambda mel, random: source
        return model.head(xp.concat(hidden)), mel, loaded.vocoder(activations(xp, "mel", (20, 80)), None)

    logits, mel, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, mel {mel:.1f} dB, sound {sound:.1f} dB")
    assert 25 < logits < 100 and mel > 45 and sound > 45


def test_the_flows_noise_is_torchs_at_seed_0():
    theirs = torch.randn(80, MOST_FRAMES, generator=torch.Generator().manual_seed(0))
    assert np.abs(fixed_noise().T - theirs.numpy()).max() < 1e-4


def test_text_is_cleaned_as_the_makers_clean_it():
    assert [clean(text, "en") for text in cosyvoice3.TEXTS] == TINY["json"]["cleaned"]


def test_the_added_tokens_the_silences_and_the_cap_are_the_makers():
    theirs = TINY["json"]
    assert {text: token for text, token in theirs["added"].items() if "|" not in text} == ADDED
    assert theirs["added"]["<|endofprompt|>"] == END_OF_PROMPT
    assert (set(theirs["silent"]), theirs["most"]) == (synthesizer.SILENT, synthesizer.MOST)
    assert list(synthesizer.shortened_silences(cosyvoice3.PAUSES)) == theirs["kept"] != cosyvoice3.PAUSES


def test_the_full_size_has_the_published_tensors_config_tokens_and_files():
    for role, layout in cosyvoice3.layouts_of(cosyvoice3.FULL).items():
        assert layout == read(f"{role}_tensors.json"), role
    assert cosyvoice3.config_of(cosyvoice3.FULL).items() <= read("CosyVoice-BlankEN/config.json").items()
    assert TINY["json"]["added"] == read("added_tokens.json")
    listed = read("files.json")[REPO]
    for file in PUBLISHED.files.values():
        assert (file.revision, file.size) == (listed["revision"], listed["files"][file.path]["bytes"])
