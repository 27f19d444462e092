"""Against the makers' code: tiny checkpoints by their golden files, and live at full width on two layers."""

import json
import shutil
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch
from huggingface_hub import constants

from engines.contract import Sampling, Segment, Speaker, SpeakerTurn, collect
from engines.moss.large import MossLarge, synthesizer, text
from engines.nn.backends.arrays import split
from engines.nn.compute import Compute
from tests.support import moss_large as seeds
from tests.support.moss_large import DESIGN, DIALOGUE, SPEECH
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import activations, agreement, load, snr, uniform

DEFAULTS = {setting.name: setting.default for setting in MossLarge.settings}


@pytest.fixture(scope="module", params=["tiny", pytest.param("wide", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    if request.param == "tiny":
        yield SimpleNamespace(
            folder=request.getfixturevalue("tiny_moss_large"),
            answers=lambda name: read_answer(GOLDEN / f"{name.lower()}.safetensors"),
            stride=seeds.STRIDE,
            longest=seeds.LONGEST,
        )
        return
    folder = tmp_path_factory.mktemp("wide")
    seeds.build_codec(seeds.FULL_CODEC._replace(depths=(2, 2, 2, 2)), folder)
    for name, sizes in seeds.FULL.items():
        seeds.build(sizes._replace(layers=2), folder / name)

    @cache
    def answers(name):
        if name in seeds.FULL:
            return ask("moss_large", "answers", **seeds.job(name, folder, 1, longest=4))
        return ask("moss_large", "codec", **seeds.codec_job(folder, 1), **seeds.makers_code())

    yield SimpleNamespace(folder=folder, answers=answers, stride=1, longest=4)
    shutil.rmtree(folder)


@pytest.fixture
def short(subject, monkeypatch, tmp_path):
    """With no Whisper on disk, nothing listens to a clip."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(synthesizer, "longest", lambda said: subject.longest)


def clip_of(path):
    return soundfile.read(path, dtype="float32")[0]


@pytest.mark.parametrize("name", seeds.CASES)
def test_each_case_streams_the_makers_whole_waveform(exactly, subject, short, unload, name):
    answers = subject.answers(name)  # first, so that both sides are not in memory at once
    ratios = {}
    for key, case in seeds.cases(name, subject.folder).items():
        samples = exactly(subject.folder / name, case)
        ratios[key] = snr(answers[key], samples[:: subject.stride])
        assert ratios[key] > 80 and np.abs(samples).max() < 1, key
    print(name, f"{min(ratios.values()):.0f} dB")
    unload()


@pytest.mark.parametrize(
    ("name", "key", "change"),
    [
        (SPEECH, "transcript", {"lang": "fr"}),
        (SPEECH, "clip", {"text": "Quite another text."}),
        (DESIGN, "described", {"instruct": "A shrill child."}),
    ],
)
def test_another_input_would_not_pass(exactly, subject, short, unload, name, key, change):
    samples = exactly(subject.folder / name, seeds.cases(name, subject.folder)[key] | change)
    assert agreement(subject.answers(name)[key], samples[:: subject.stride]) < 30
    unload()


def converse(model, folder, speakers, turns=seeds.TURNS):
    encodings = [clip and model.encode(clip_of(folder / clip), said, True) for clip, said in speakers]
    voices = [
        model.prepare(Speaker("en", encoding=encoding, transcript=said))
        for encoding, (_, said) in zip(encodings, speakers, strict=True)
    ]
    turns = [
        SpeakerTurn(Segment(said, said, seed=5 + at), voices[who]) for at, (who, said) in enumerate(turns)
    ]
    return collect(model.converse(turns, Sampling(None, DEFAULTS, verbatim=True))).samples


def test_each_conversation_is_the_makers_and_another_prompt_would_not_be(subject, short):
    answers = subject.answers(DIALOGUE)
    model = load(MossLarge(), subject.folder / DIALOGUE)
    for key, speakers in seeds.CONVERSATIONS.items():
        ratio = snr(answers[key], converse(model, subject.folder, speakers)[:: subject.stride])
        print(key, f"{ratio:.0f} dB")
        assert ratio > 80, key
    speakers = seeds.CONVERSATIONS["no clips"]
    swapped = converse(model, subject.folder, speakers, [*seeds.TURNS[:2], (1, seeds.TURNS[2][1])])
    model.prompter.fields = model.prompter.fields[:-1]
    for other in (swapped, converse(model, subject.folder, speakers)):
        assert agreement(answers["no clips"], other[:: subject.stride]) < 30


@pytest.mark.parametrize("name", [SPEECH, DIALOGUE])
def test_the_tiny_cases_meet_both_the_end_and_the_cap(name):
    answers = read_answer(GOLDEN / f"{name.lower()}.safetensors")
    keys = answers.keys() & {*seeds.CASES[name], *seeds.CONVERSATIONS}
    frames = [round(len(answers[key]) * seeds.STRIDE / 1920) for key in keys]
    assert min(frames) < max(frames) == seeds.LONGEST


def test_a_clip_has_the_makers_codes(subject):
    codes = load(MossLarge(), subject.folder / SPEECH).codes(clip_of(subject.folder / "clip.wav"))
    assert (
        codes.tolist() == subject.answers(SPEECH)["clip/codes"].tolist() and len(np.unique(codes[:, 0])) > 5
    )


@torch.inference_mode()
def test_each_module_matches_closely_past_its_windows(subject, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    loaded = load(MossLarge(), subject.folder / DESIGN)
    backbone = loaded.model.backbone
    job = seeds.codec_job(subject.folder, subject.stride)
    codec = subject.answers("MOSS-Audio-Tokenizer")
    for scale in (1, 0.01):
        rows = activations(xp, "rows", (9, backbone.shape.dim)) * scale
        assert (
            snr(subject.answers(DESIGN)[f"backbone@{scale}"], backbone.step(rows, [backbone.cache()])) > 100
        )
        latents = loaded.encoder().latents(uniform("samples", (job["samples"],)).numpy() * np.float32(scale))
        assert snr(codec[f"encoder@{scale}"], latents[-2:]) > 95
    state = loaded.decoder.state()
    samples = np.concatenate([loaded.decoder(chunk, state) for chunk in split(np.array(job["codes"]), 16)])
    assert snr(codec["samples"], samples[:: subject.stride]) > 95


@torch.inference_mode()
def test_int8_keeps_the_logits_and_the_sound_when_fed_the_same_codes(subject):
    def outputs(precision):
        loaded = load(MossLarge(), subject.folder / SPEECH, precision)
        model = loaded.model
        frames = np.random.default_rng(0).integers(0, model.size, (20, model.books))
        positions = loaded.prompter.delayed(frames, model.markers.go_on)
        hidden = model.backbone.prefill(model.embed(positions), model.backbone.cache())
        return model.heads(hidden), loaded.decoder(frames, loaded.decoder.state())

    logits, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, sound {sound:.1f} dB")
    assert 30 < logits < 100 and sound > 35


@pytest.mark.parametrize("given", seeds.TEXTS)
def test_text_is_tidied_as_its_makers_do(given):
    speech, dialogue = read_answer(GOLDEN / "moss-large-text.safetensors")["json"][given]
    assert text.for_speech(given) == speech
    assert text.for_dialogue(given) == dialogue.replace("\u200b", "")


def test_the_full_sizes_have_the_published_tensors_and_codec_config():
    def read(path):
        return json.loads(published("moss", path).read_text())

    for name, folder in {SPEECH: "tts-v1.5", DIALOGUE: "ttsd-v1.0", DESIGN: "voice-generator"}.items():
        assert seeds.model_layout(seeds.FULL[name]) == read(f"{folder}/tensors.json")
    assert seeds.codec_layout(seeds.FULL_CODEC) == read("codec/tensors.json")
    assert seeds.codec_config_of(seeds.FULL_CODEC).items() <= read("codec/config.json").items()
