"""LFM3-Audio against its makers' code: a tiny checkpoint by its golden file, and the full-size one live."""

import json
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from engines import native
from engines.lfm3 import PUBLISHED, Lfm3, model, synthesizer
from engines.nn.backends.arrays import split
from engines.nn.layers.transformer import Transformer
from tests.support import lfm3
from tests.support.outside import GOLDEN, ask, published, read_answer
from tests.support.seeded import agreement, load, snr, uniform

FILES = ("", lfm3.model_layout), ("audio_tokenizer", lfm3.codec_layout)


def read(*path):
    return json.loads(published("lfm3-audio", *path).read_text())


def build_published(folder):
    """With every published tensor, around the published configs."""
    lfm3.build(lfm3.FULL, folder, ends=False, unused=[read(at, "tensors.json") for at, _ in FILES])
    for path in ("config.json", "generation_config.json", "audio_tokenizer/config.json"):
        shutil.copyfile(published("lfm3-audio", path), folder / path)
    return folder


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    if request.param == "tiny":
        folder, stride = request.getfixturevalue("tiny_lfm3"), lfm3.STRIDE
        answers = read_answer(GOLDEN / "lfm3.safetensors")
    else:
        job = lfm3.job(tmp_path_factory.mktemp("lfm3"), stride := 1)
        folder = build_published(job["folder"])
        answers = ask("lfm3", "answers", python=sys.executable, **job)
    return SimpleNamespace(folder=folder, answers=answers, stride=stride)


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    monkeypatch.setattr(synthesizer, "LONGEST", lfm3.LONGEST)


def test_each_case_streams_the_makers_whole_waveform_and_another_voice_would_not(exactly, subject):
    for name, case in lfm3.cases().items():
        samples = exactly(subject.folder, case)
        ratio = snr(subject.answers[name], samples[:: subject.stride])
        print(name, f"{ratio:.0f} dB")
        assert ratio > 60 and np.abs(samples).max() < 0.99, name
    for change in ({"voice": "male"}, {"text": "Quite another text."}):
        samples = exactly(subject.folder, lfm3.cases()["greedy"] | change)
        assert agreement(subject.answers["greedy"], samples[:: subject.stride]) < 25


def test_the_tiny_cases_meet_both_the_end_and_the_cap():
    answers = read_answer(GOLDEN / "lfm3.safetensors")
    frames = [round(len(answers[name]) * lfm3.STRIDE / 1920) for name in lfm3.CASES]
    assert 2 < min(frames) < max(frames) == lfm3.LONGEST


@pytest.mark.parametrize(("precision", "least"), [("fp32", 90), ("int8", 20)])
@torch.inference_mode()
def test_each_part_matches_past_its_window(subject, precision, least):
    """The backbone reads a prompt, more than a ring holds, and then single positions.

    At full size it magnifies any rounding: its makers' own bf16 keeps 25 dB, as our int8 does.
    """
    loaded = load(Lfm3(), subject.folder, precision)
    backbone, depth, xp = loaded.model.backbone, loaded.model.depth, loaded.xp
    found = {}
    for scale in (1, 0.01):
        rows = (
            xp.array(uniform("rows", (backbone.shape.local_window + 9, backbone.shape.dim)).numpy()) * scale
        )
        state = backbone.cache()
        outputs = [backbone.step(part, [state]) for part in (rows[:3], rows[3:-4], *split(rows[-4:], 1))]
        found[f"backbone@{scale}"] = xp.concat(outputs[-2:])
        slots = xp.array(uniform("slots", (2 * lfm3.BOOKS, depth.shape.dim)).numpy()) * scale
        found[f"depth@{scale}"] = depth.whole(slots, 2)[lfm3.BOOKS :][:3]
    frames = uniform("frames", (lfm3.BOOKS, 20), 0, loaded.model.end).long().numpy().T
    state = loaded.decoder.state()
    chunks = [loaded.decoder(chunk, state) for chunk in split(frames, 3)]
    found["long decode"] = np.concatenate([*chunks, loaded.decoder.flush(state)])[:: subject.stride]
    ratios = {name: round(snr(subject.answers[name], ours)) for name, ours in found.items()}
    print(ratios)
    assert min(ratios.values()) > least and ratios["long decode"] > 40


def test_the_c_pass_gives_what_the_python_layers_do_with_the_same_int8_weights(subject):
    if native.start(1) == "torch":
        pytest.skip("our kernels are not built")
    loaded = load(Lfm3(), subject.folder, "int8")
    backbone, depth, xp = loaded.model.backbone, loaded.model.depth, loaded.xp
    rows = xp.array(uniform("rows", (backbone.shape.local_window + 19, backbone.shape.dim)).numpy())
    in_c, in_python = backbone.cache(), backbone.cache()
    for part in (rows[:4], rows[4:-1], rows[-1:]):
        assert snr(Transformer._forward(backbone, part, [in_python]), backbone._forward(part, [in_c])) > 60
    slots = rows[: 2 * lfm3.BOOKS, : depth.shape.dim]
    assert snr(Transformer.whole(depth, slots, 2), depth.whole(slots, 2)) > 60


@pytest.mark.parametrize(("at", "layout"), FILES)
def test_the_full_size_has_the_published_tensors(at, layout):
    theirs = read(at, "tensors.json")
    assert layout(lfm3.FULL) == {
        name: spec for name, spec in theirs.items() if not name.startswith(lfm3.UNUSED)
    }


def test_the_full_size_has_the_published_configs_and_we_have_their_defaults():
    ours, theirs = lfm3.config_of(lfm3.FULL), read("config.json")
    for stack in ("lfm", "depthformer"):
        assert ours.pop(stack).items() <= theirs[stack].items()
    assert ours.items() <= theirs.items()
    assert lfm3.codec_config_of(lfm3.FULL).items() <= read("audio_tokenizer/config.json").items()
    defaults = {setting.name: setting.default for setting in Lfm3.settings}
    defaults |= {"temperature": synthesizer.TEMPERATURE, "repetition_window": model.PENALISED}
    assert lfm3.GENERATION.items() <= read("generation_config.json").items()
    assert lfm3.GENERATION.items() <= {f"audio_{name}": value for name, value in defaults.items()}.items()
    for file in PUBLISHED.files.values():
        assert file.revision == read("files.json")[file.repo]["revision"]
