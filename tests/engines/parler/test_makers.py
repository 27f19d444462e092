"""Parler against its makers' package: tiny checkpoints by their golden files, and the full-size ones live."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from engines.contract import Sampling, Segment, collect
from engines.nn.compute import Compute
from engines.nn.generation.frames import Frames
from engines.nn.generation.stepped import RowInputs
from engines.parler import LARGE, Parler, synthesizer
from tests.support import parler
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import agreement, load, snr, uniform

FULL = [pytest.param(f"full {name}", marks=pytest.mark.full) for name in parler.FULL]


@pytest.fixture(scope="module", params=[*parler.TINY, *FULL])
def subject(request, tmp_path_factory):
    name = request.param.split()[-1]
    if name == request.param:
        answers = read_answer(GOLDEN / f"parler-{name}.safetensors")
        folder = request.getfixturevalue("tiny_parler") / name
        return SimpleNamespace(folder=folder, answers=answers, stride=parler.STRIDE)
    folder = parler.build_published(name, tmp_path_factory.mktemp("parler"))
    job = {"folder": folder, "cases": parler.cases(), "stride": 1, "longest": parler.LONGEST}
    return SimpleNamespace(folder=folder, answers=ask("parler", "answers", **job), stride=1)


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", parler.LONGEST)


def test_each_case_streams_the_makers_whole_waveform(exactly, subject):
    for name, case in parler.cases().items():
        samples = exactly(subject.folder, case)
        ratio = snr(subject.answers[name], samples[:: subject.stride])
        print(name, f"{ratio:.0f} dB")
        assert ratio > 80 and np.abs(samples).max() < 0.99, name


@pytest.mark.parametrize("change", [{"text": "The lazy dog."}, {"instruct": "A fox speaks."}])
def test_another_text_or_description_would_not_pass(exactly, subject, change):
    samples = exactly(subject.folder, parler.cases()["greedy"] | change)
    assert agreement(subject.answers["greedy"], samples[:: subject.stride]) < 25


def test_the_tiny_cases_meet_the_end_the_cap_and_frames_that_are_left_out(exactly, tiny_parler, monkeypatch):
    rows = []
    start = synthesizer.ParlerSynthesizer.start
    monkeypatch.setattr(
        synthesizer.ParlerSynthesizer, "start", lambda *given: rows.append(start(*given)) or rows[-1]
    )
    for name in parler.TINY:
        for case in parler.cases().values():
            exactly(tiny_parler / name, case)
    assert {row.ended for row in rows} == {True, False}
    assert any(row.ended and row.finished > 1 for row in rows)
    assert any(len(row.frames) < (row.end or row.limit) for row in rows)


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_the_decoder_matches_closely(subject, scale):
    model = load(Parler(), subject.folder).model
    stack = model.transformer
    rows, encoded = (uniform(name, (9, stack.shape.dim)) * scale for name in ("rows", "encoded"))
    hidden = stack.step(rows, [stack.cache(0, stack.cross_kv(encoded))])
    assert snr(subject.answers[f"decoder@{scale}"], hidden) > 100


@torch.inference_mode()
def test_t5_matches_and_the_codec_streams_any_length_to_its_last_sample(subject, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    loaded = load(Parler(), subject.folder)
    tokens = uniform("tokens", (150,), 3, 60).long().tolist()
    assert snr(subject.answers["t5"], loaded.model.describer(tokens)[::30]) > 100
    for count in (3, 16, 50):
        frames = uniform("codes", (9, count), 0, loaded.model.end_code).long().numpy().T
        job = RowInputs(Segment("", ""), None, Sampling())
        samples = collect(loaded.decode(job, Frames(frames=list(frames), ended=True), None)).samples
        assert snr(subject.answers[f"dac@{count}"], samples[:: subject.stride]) > 90


@torch.inference_mode()
def test_int8_keeps_the_logits_and_the_sound_when_fed_the_same_codes(subject):
    def outputs(precision):
        loaded = load(Parler(), subject.folder, precision)
        model = loaded.model
        cache = model.transformer.cache(0, model.describe(list(range(3, 40))))
        logits = model.heads(model.read(list(range(5, 30)), cache)[None]).reshape(9, -1)[:, : model.end_code]
        frames = list(np.random.default_rng(0).integers(0, 32, (20, 9)))
        history = {}
        return logits, np.concatenate([loaded.codec(frames, history, False), loaded.codec([], history, True)])

    logits, sound = map(snr, outputs("fp32"), outputs("int8"))
    print(f"logits {logits:.1f} dB, sound {sound:.1f} dB")
    assert 30 < logits < 100 and sound > 35


@pytest.mark.parametrize(("name", "file"), [("mini", "mini-v1"), ("indic", "indic")])
def test_the_full_size_has_the_published_tensors(name, file):
    assert parler.layout(parler.FULL[name]) == json.loads(
        published(f"parler/{file}.tensors.json").read_text()
    )


def test_the_sizes_that_we_take_for_large_give_its_published_download():
    """No list of its tensors is known, but 9,335.5 MB is, with the tokenizers."""
    weights = sum(4 * math.prod(spec["shape"]) for spec in parler.layout(parler.FULL["large"]).values())
    others = sum(file.size for role, file in LARGE.files.items() if role != "weights")
    assert abs(weights + others - 9_335.5e6) < 0.3e6
