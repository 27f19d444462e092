"""MOSS-SoundEffect against its makers' pipeline: by a golden file, and live, at full width on a few layers."""

import json
import math
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.effects import Effect
from engines.soundeffect import PATHS, SoundEffect
from engines.soundeffect.generator import noise
from tests.support import soundeffect
from tests.support.outside import GOLDEN, ask, read_answer
from tests.support.seeded import load, snr

FULL_CASES = {
    "plain": soundeffect.CASES["plain"] | {"steps": 2, "seconds": 30.0},
    "messy": soundeffect.CASES["messy"] | {"steps": 1},
}


@pytest.fixture(scope="module", params=["tiny", pytest.param("full", marks=pytest.mark.full)])
def subject(request, tmp_path_factory):
    if request.param == "tiny":
        folder = request.getfixturevalue("tiny_soundeffect")
        cases, answers = soundeffect.CASES, read_answer(GOLDEN / "soundeffect.safetensors")
    else:
        folder = soundeffect.build(soundeffect.SHALLOW, tmp_path_factory.mktemp("soundeffect"))
        cases, answers = FULL_CASES, ask("soundeffect", "answers", **soundeffect.job(folder, FULL_CASES))
    return SimpleNamespace(folder=folder, cases=cases, answers=answers)


@pytest.fixture
def agreement(tts, subject):
    """In dB, between the command's sound and the makers' for a case."""

    def compare(name, precision="fp32", **changes):
        case = subject.cases[name] | changes
        flags = [f"--{flag}={value}" for flag, value in case.items() if flag != "description"]
        exact = "--precision", precision, "--seed", soundeffect.SEED, "--sample-format", "f32"
        done = tts("sound", case["description"], "-m", subject.folder, *flags, *exact, "-o", "a.wav")
        assert done.status == 0, done.err
        return snr(subject.answers[name], soundfile.read("a.wav")[0][:: soundeffect.STRIDE])

    return compare


def test_the_command_gives_the_makers_sound(subject, agreement):
    ratios = {name: round(agreement(name)) for name in subject.cases}
    print(ratios)
    assert min(ratios.values()) > 80


@pytest.mark.parametrize("change", [{"description": "A dog barks"}, {"negative": "talk"}, {"guidance": 3}])
def test_another_request_would_not_pass(agreement, change):
    ratio = agreement("messy", **change)
    print(change, f"{ratio:.0f} dB")
    assert ratio < 40


@pytest.mark.parametrize(("precision", "least"), [("int8", 35), ("bf16", 25)])
def test_a_lower_precision_stays_near(agreement, precision, least):
    ratio = agreement("messy", precision)
    print(precision, f"{ratio:.0f} dB")
    assert least < ratio < 80


@pytest.mark.parametrize(("precision", "least"), [("fp32", 90), ("int8", 35)])
@torch.inference_mode()
def test_the_tokens_the_states_and_each_velocity_are_the_makers(subject, precision, least):
    generator = load(SoundEffect(), subject.folder, precision)
    xp, dit = generator.compute.backend, generator.load_dit()
    latents = xp.array(noise(soundeffect.SEED, generator.frames, generator.sizes.latent_dim))
    for name, case in subject.cases.items():
        tokens = generator.prompter(Effect(**case))
        assert tokens == subject.answers["json"]["tokens"][name][: len(tokens)]
        states = generator.encode(tokens)
        velocities = [dit(latents, 1000.0, dit.cross_kv(each)) for each in states]
        ratios = [
            snr(subject.answers[f"{name} states"], states[0].flatten()[:: soundeffect.STRIDE]),
            *map(snr, subject.answers[f"{name} velocities"], velocities),
        ]
        print(precision, name, np.round(ratios))
        assert min(ratios) > least


@pytest.mark.full
def test_the_codec_is_read_as_audiotools_saves_it(tiny_soundeffect, tmp_path):
    folder = shutil.copytree(tiny_soundeffect, tmp_path / "copy")
    job = {"folder": tiny_soundeffect, "target": folder / PATHS["codec"][0], **soundeffect.makers_code()}
    layouts = ask("soundeffect", "resaved", **job)["json"]
    assert layouts["dit"] == soundeffect.dit_layout(soundeffect.TINY)
    assert layouts["codec"] == soundeffect.codec_layout(soundeffect.TINY)
    assert (folder / PATHS["codec"][0]).read_bytes() != (tiny_soundeffect / PATHS["codec"][0]).read_bytes()
    effect = Effect("Rain", seconds=1, steps=1)
    ours, theirs = (load(SoundEffect(), each).generate(effect, int) for each in (tiny_soundeffect, folder))
    assert np.array_equal(ours, theirs)


def safetensors_size(layout, **metadata):
    header, end = dict(metadata), 0
    for name, spec in sorted(layout.items()):
        size = math.prod(spec["shape"]) * {"BF16": 2, "F32": 4}[spec["dtype"]]
        header[name] = spec | {"data_offsets": [end, end := end + size]}
    text = json.dumps(header, separators=(",", ":"))
    return 8 + len(text) + -len(text) % 8 + end


def test_the_full_size_fills_the_published_files():
    """We have their sizes, and no list of their tensors. A pickle spends a few hundred bytes on each."""
    assert safetensors_size(soundeffect.dit_layout(soundeffect.FULL)) == PATHS["weights"][1]
    text = safetensors_size(soundeffect.text_layout(soundeffect.FULL), __metadata__={"format": "pt"})
    assert text == PATHS["text_encoder"][1]
    codec = soundeffect.codec_layout(soundeffect.FULL)
    assert (
        0
        < PATHS["codec"][1] - sum(4 * math.prod(each["shape"]) for each in codec.values())
        < 400 * len(codec)
    )
