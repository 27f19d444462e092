"""Soprano against `soprano-tts`: tiny checkpoints by their golden files, and the full-size one live."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from engines.nn.compute import Compute
from engines.soprano import Soprano, synthesizer
from engines.soprano.text import clean
from tests.support import soprano
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import activations, agreement, load, snr


@pytest.fixture(scope="module", params=[*soprano.SIZES, pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("soprano")
    if request.param == "full":
        job = {"cases": soprano.cases(), "stride": 1, "longest": soprano.LONGEST}
        answers = ask("soprano", "answers", folder=soprano.build_published(folder), **job)
        return SimpleNamespace(folder=folder, answers=answers, stride=1)
    soprano.build(soprano.SIZES[request.param], folder)
    answers = read_answer(GOLDEN / f"soprano-{request.param}.safetensors")
    return SimpleNamespace(folder=folder, answers=answers, stride=soprano.STRIDE)


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", soprano.LONGEST)


def test_each_case_streams_the_makers_text_and_whole_waveform(exactly, subject):
    for name, case in soprano.cases().items():
        assert clean(case["text"]) == subject.answers["json"][name]
        ratio = snr(subject.answers[name], exactly(subject.folder, case)[:: subject.stride])
        print(name, f"{ratio:.0f} dB")
        assert ratio > 80, name


def test_another_text_would_not_pass(exactly, subject):
    case = soprano.cases()["greedy"] | {"text": "The ferry leaves at nine"}
    assert agreement(subject.answers["greedy"], exactly(subject.folder, case)[:: subject.stride]) < 25


def test_the_tiny_cases_meet_both_the_end_token_and_the_cap():
    answers = [read_answer(GOLDEN / f"soprano-{version}.safetensors") for version in soprano.SIZES]
    states = {
        round(len(each[name]) * soprano.STRIDE / 2048) + 1 for each in answers for name in soprano.CASES
    }
    assert min(states) < max(states) == soprano.LONGEST


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    loaded = load(Soprano(), subject.folder, "fp32")
    model, vocos, rows = loaded.model, loaded.vocos, activations(xp, "rows", (20, 512)) * scale
    states = model.transformer.prefill(rows, model.transformer.cache())
    assert snr(subject.answers[f"model@{scale}"], states[-2:]) > 100
    assert snr(subject.answers[f"vocos@{scale}"], vocos.features(rows, vocos.state(), True)[-4:]) > 100


@torch.inference_mode()
def test_int8_keeps_the_states_and_their_sound_when_fed_the_same_tokens(subject):
    tokens = np.random.default_rng(0).integers(4, 64, 30).tolist()

    def outputs(precision):
        loaded = load(Soprano(), subject.folder, precision)
        cache = loaded.model.transformer.cache()
        states = loaded.xp.concat(
            [loaded.model.transformer.step(loaded.model.embed([token]), [cache]) for token in tokens]
        )
        return states, loaded.vocos(states, loaded.vocos.state(), is_last=True)

    states, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"states {states:.1f} dB, sound {sound:.1f} dB")
    assert 25 < states < 100 and sound > 25


def test_the_full_size_has_the_published_tensors_and_config():
    def read(name):
        return json.loads(published("soprano", name).read_text())

    assert soprano.model_layout(soprano.FULL) == read("model.tensors.json")
    assert soprano.decoder_layout(soprano.FULL) == read("decoder.tensors.json")
    assert soprano.config_of(soprano.FULL).items() <= read("config.json").items()
