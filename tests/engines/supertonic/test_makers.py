"""Every tensor that our driver feeds the graphs, against what the `supertonic` package feeds them."""

import json
import shutil

import numpy as np
import onnx
import pytest
import soundfile

from engines.supertonic import version_of
from tests.support import supertonic
from tests.support.outside import GOLDEN, ask, published, read_answer


@pytest.fixture
def run(tts, monkeypatch):
    def speak(folder, case, stride):
        """What was fed, and the audio."""
        who = ("--speaker-file", folder / "mine.json") if case["file"] else ("--voice", case["voice"])
        flags = "--lang", case["lang"], "--speed", case["speed"], "--set", f"steps={case['steps']}"
        exact = "--verbatim", "--seed", 1, "--sample-format", "f32"
        with monkeypatch.context() as patches:
            feeds = supertonic.record_feeds(patches.setattr, stride)
            done = tts("synth", case["text"], "-m", folder, *who, *flags, *exact, "-o", "a.wav")
        assert done.status == 0, done.err
        return feeds, soundfile.read("a.wav", dtype="float32")[0][::stride]

    return speak


def differences(name, answers, feeds, samples, tolerance):
    theirs = {key.removeprefix(f"{name}/"): x for key, x in answers.items() if key.startswith(f"{name}/")}
    theirs["audio"] = answers[name]
    ours = feeds | {"audio": samples}
    shared = [key for key in ours if key in theirs and ours[key].shape == theirs[key].shape]
    equal = {key for key in shared if np.abs(ours[key] - theirs[key]).max() <= tolerance}
    return sorted({*ours, *theirs} - equal)


@pytest.mark.parametrize("version", supertonic.CASES)
def test_each_feed_is_the_makers(run, tmp_path, version):
    folder = supertonic.build(version, tmp_path / "model")
    answers = read_answer(GOLDEN / f"supertonic-{version}.safetensors")
    for name, case in supertonic.cases(version).items():
        assert differences(name, answers, *run(folder, case, supertonic.STRIDE), tolerance=1e-3) == []


@pytest.mark.parametrize("change", [{"text": "Well <laugh> fire!"}, {"lang": "de"}, {"voice": "F2"}])
def test_another_request_would_not_pass(run, tiny_supertonic, change):
    answers = read_answer(GOLDEN / "supertonic-3.safetensors")
    case = supertonic.cases(3)["tags"] | change
    assert "audio" in differences("tags", answers, *run(tiny_supertonic, case, supertonic.STRIDE), 1e-3)


@pytest.mark.full
@pytest.mark.parametrize("version", supertonic.CASES)
def test_with_the_published_config_and_characters_each_value_is_the_makers_exactly(run, tmp_path, version):
    folder = supertonic.build(version, tmp_path / "model")
    for path in published("supertonic", str(version)).iterdir():
        shutil.copyfile(path, folder / "onnx" / path.name)
    cases = supertonic.cases(version)
    answers = ask("supertonic", "answers", folder=folder, version=version, cases=cases, stride=1)
    for name, case in cases.items():
        assert differences(name, answers, *run(folder, case, 1), tolerance=0) == []


def test_the_stand_ins_have_the_published_inputs(tiny_supertonic):
    for name, graph in json.loads(published("supertonic/graphs.json").read_text()).items():
        ours = {}
        for each in onnx.load(tiny_supertonic / f"onnx/{name}.onnx").graph.input:
            kind = each.type.tensor_type
            dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type).name
            ours[each.name] = {"dtype": dtype, "shape": [d.dim_param or d.dim_value for d in kind.shape.dim]}
        assert ours == graph["inputs"]


@pytest.mark.parametrize("version", supertonic.CASES)
def test_a_published_config_tells_its_version(version):
    assert version_of(published("supertonic", str(version), "tts.json")) == version
