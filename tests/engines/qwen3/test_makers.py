"""Qwen3-TTS against `qwen-tts`: tiny checkpoints by their golden files, and the five full-size ones live."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from engines.codecs.qwen3 import Decoder
from engines.nn.compute import Compute
from tests.support import qwen3
from tests.support.outside import GOLDEN, ask, read_answer
from tests.support.seeded import activations, snr, uniform

LONG = ("0.6B-CustomVoice", "0.6B-Base")  # the two that take longest
SIZES = [
    *(pytest.param(f"tiny {name}", marks=pytest.mark.slow if name in LONG else ()) for name in qwen3.TINY),
    *(pytest.param(f"full {name}", marks=pytest.mark.full) for name in qwen3.TINY),
]


@pytest.fixture(scope="module", params=SIZES)
def subject(request, tmp_path_factory):
    size, name = request.param.split()
    folder = tmp_path_factory.mktemp("qwen3") / name
    if size == "tiny":
        cases, stride = qwen3.cases(name, qwen3.build_tiny(name, folder)), qwen3.STRIDE
        answers = read_answer(GOLDEN / f"qwen3-{name}.safetensors")
    else:
        cases, stride = qwen3.cases(name, qwen3.build_published(name, folder), tokens=9), 1
        answers = ask("qwen3", "answers", folder=folder, cases=cases, stride=1)
    yield SimpleNamespace(folder=folder, cases=cases, answers=answers, stride=stride)
    shutil.rmtree(folder)


@pytest.fixture
def synth(tts, subject, monkeypatch):
    """Run the command, and return the codes that reached the codec and the samples in the file."""
    decode, seen = Decoder.__call__, []
    monkeypatch.setattr(
        Decoder, "__call__", lambda self, frames, state: seen.append(frames) or decode(self, frames, state)
    )

    def run(case):
        seen.clear()
        flags = [
            f"--{name.replace('_', '-')}={value}"
            for name, value in case.items()
            if name not in ("text", "set")
        ]
        flags += [f"--set={name}={value}" for name, value in case["set"].items()]
        exact = ["--verbatim", "--precision", "fp32", "--temperature", 0, "--sample-format", "f32"]
        done = tts("synth", case["text"], "-m", subject.folder, *flags, *exact, "-o", "a.wav")
        assert done.status == 0, done.err
        return np.concatenate(seen), soundfile.read("a.wav", dtype="float32")[0]

    return run


def test_each_case_has_the_makers_codes_and_waveform(synth, subject):
    for name, case in subject.cases.items():
        codes, samples = synth(case)
        assert codes.tolist() == subject.answers[f"{name}/codes"].tolist(), name
        print(
            subject.folder.name,
            name,
            len(codes),
            ratio := snr(subject.answers[name], samples[:: subject.stride]),
        )
        assert ratio > 50 and np.abs(samples).max() < 1, name


def test_another_text_would_not_pass(synth, subject):
    name, case = next(iter(subject.cases.items()))
    samples = synth(case | {"text": "Quite another text."})[1][:: subject.stride]
    length = min(len(samples), len(subject.answers[name]))
    assert snr(subject.answers[name][:length], samples[:length]) < 25


def test_the_tiny_cases_meet_the_end_code_and_pass_the_codecs_window():
    answers = [read_answer(GOLDEN / f"qwen3-{name}.safetensors") for name in qwen3.TINY]
    frames = [len(codes) for each in answers for name, codes in each.items() if name.endswith("/codes")]
    assert len({count for count in frames if count < 119}) >= 2 and max(frames) > 90


@pytest.mark.parametrize("scale", [1, 0.01])
@torch.inference_mode()
def test_each_module_matches_closely(subject, scale, xp, monkeypatch):
    monkeypatch.setattr(Compute, "backend", xp)
    model = qwen3.load(subject.folder)
    codec, samples = model.decoder, uniform("samples", (360_500,)) * scale
    latent = model.codec_config["decoder_config"]["latent_dim"]

    def run(module, x=None):
        x = activations(xp, "rows", (9, module.transformer.shape.dim)) * scale if x is None else x
        return module.transformer.prefill(x, module.transformer.cache())[-9:]

    ours = {
        "talker": run(model.talker),
        "predictor": run(model.talker.predictor),
        "codec_transformer": codec.widen(
            run(codec, codec.narrow(activations(xp, "rows", (90, latent)) * scale))
        ),
        "upsampler": codec._upsample(activations(xp, "latents", (3, latent)) * scale, codec.state())[-1000:],
    }
    if "Base" in subject.folder.name:
        ours["encoder"] = model.codec_encoder().latents(samples)[-4:]
        ours["speaker_encoder"] = model.speaker_encoder()(samples[:30_000])
    for name, value in ours.items():
        assert snr(subject.answers[f"{name}@{scale}"], value) > 100, name  # a relative error of 1e-5
