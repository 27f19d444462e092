"""Kernels, devices, side-by-side decoding and the cache of prepared weights."""

import logging
import os
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from engines import native
from engines.codecs.qwen3 import Decoder
from engines.contract import Segment, Speaker, collect
from engines.nn.backends.torch_backend import TorchBackend
from engines.nn.generation.sampling import Sampler
from engines.nn.weights.checkpoint import Weights
from engines.pocket import codec as pocket_codec
from engines.pocket.backbone import Backbone
from engines.pocket.packs import PACKS
from engines.qwen3.predictor import Predictor
from engines.qwen3.prompt import Prompter
from engines.qwen3.talker import Talker
from tests.support import pocket, qwen3
from tests.support.seeded import activations

PACK = PACKS["english_2m_2026-10"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pocket", "qwen3"])
@pytest.mark.parametrize("kernel", native.kernels())  # the last has no convolutions, so torch works beside it
def test_a_segment_sounds_the_same_beside_others_as_streamed_alone(
    small_pocket, tiny_qwen3, monkeypatch, engine, kernel
):
    monkeypatch.setenv("TTS_KERNEL", kernel)
    if engine == "pocket":
        model = pocket.load(PACK, small_pocket, "int8")
        voice, sampling = pocket.alba(model, small_pocket), pocket.sampling(0.3, verbatim=False)
    else:
        model = qwen3.load(tiny_qwen3 / "1.7B-CustomVoice", "int8")
        voice, sampling = model.prepare(Speaker("en", "ryan")), qwen3.sampling(None, max_new_tokens=40)
    texts = [*pocket.ENDS, "zq " * 30, *(f"Row {'x' * i}." for i in range(8))]
    segments = [Segment(text, text, seed=i) for i, text in enumerate(texts)]
    together = list(model.synthesize(segments, voice, sampling))
    assert 1 < model.width < len(segments) and len({len(each.samples) for each in together}) > 1
    for segment, beside in zip(segments, together, strict=True):
        alone = collect(model.stream(segment, voice, sampling))
        assert np.array_equal(alone.samples, beside.samples) and alone.ended == beside.ended


@pytest.mark.parametrize("sampler", [Sampler(0), Sampler(0.9, 50), Sampler(1.2, 0, 0.7), Sampler(0.5, 5000)])
def test_the_c_predictor_draws_what_the_python_loop_does(tiny_qwen3, sampler):
    model = qwen3.load(tiny_qwen3 / "1.7B-Base", "int8")
    predictor = model.talker.predictor
    opening = activations(model.xp, "x", (40, 2, 48))
    uniforms = model.xp.array(np.random.default_rng(0).random((40, 15)))
    in_c, in_python = (
        kind.__call__(predictor, model.batch, sampler, opening, uniforms)
        for kind in (type(predictor), Predictor)
    )
    assert type(predictor) is not Predictor
    assert (in_c == in_python).all(1).sum() >= 38  # the two round their last norm differently


def test_without_our_kernels_it_speaks_singly_and_says_why(small_pocket, tts, monkeypatch):
    monkeypatch.setattr(native, "kernels", list)
    done = tts("synth", "Hi.", "-m", small_pocket, "--set", "frames=3", "-o", "a.wav")
    assert (
        done.status == 0 and "tts doctor" in done.err and pocket.load(PACK, small_pocket, "int8").width == 1
    )


def test_a_kernel_or_device_that_is_not_here_is_refused(small_pocket, tts, monkeypatch):
    common = ("synth", "Hi.", "-m", small_pocket, "-o", "a.wav")
    if not torch.cuda.is_available():
        assert tts(*common, "--device", "cuda").fails(2, "--device cpu")
    monkeypatch.setenv("TTS_KERNEL", "quantum")
    assert tts(*common, "--threads", 7).fails(2, "TTS_KERNEL=quantum", "torch")


class TestTheCache:
    @pytest.fixture
    def folder(self, small_pocket, tmp_path, monkeypatch):
        monkeypatch.setenv("TTS_HOME", str(tmp_path / "home"))
        return shutil.copytree(small_pocket, tmp_path / PACK.name)

    def say(self, folder):
        model = pocket.load(PACK, folder, "int8")
        return collect(
            model.stream(Segment("", "Hi."), pocket.alba(model, folder), pocket.sampling(frames=3))
        ).samples

    def file(self, folder):
        (path,) = folder.parent.glob("home/cache/derived/*/native.*")
        return path

    def test_it_is_built_once_and_again_when_stale(self, folder):
        first, built = self.say(folder), self.file(folder).stat().st_mtime_ns
        assert np.array_equal(self.say(folder), first) and self.file(folder).stat().st_mtime_ns == built
        os.utime(folder / "model.safetensors")
        assert np.array_equal(self.say(folder), first) and self.file(folder).stat().st_mtime_ns > built

    @pytest.mark.parametrize(
        "harm", [lambda b: b[:-99], lambda b: b"", lambda b: b[:9999] + bytes(99) + b[10098:]]
    )
    def test_damage_is_mended(self, folder, harm):
        first, whole = self.say(folder), self.file(folder).read_bytes()
        self.file(folder).write_bytes(harm(whole))
        assert np.array_equal(self.say(folder), first) and self.file(folder).read_bytes() == whole

    def test_it_is_done_without_where_it_cannot_be_written(self, folder, monkeypatch, caplog):
        first = self.say(folder)
        monkeypatch.setenv("TTS_HOME", str(folder / "clip.wav"))
        monkeypatch.setattr(logging.getLogger("engines"), "propagate", True)
        assert np.array_equal(self.say(folder), first) and "TTS_HOME" in caplog.text

    @pytest.mark.slow
    def test_of_several_cold_starts_one_builds_it(self, folder, shell):
        common = ("synth", "Hi.", "-m", folder, "--seed", 1, "--set", "frames=3", "--debug", "-o")
        runs = [shell.start(*common, f"{i}.wav", stderr=subprocess.PIPE) for i in range(4)]
        assert sum(b"Building" in run.communicate()[1] for run in runs) == 1
        assert len({soundfile.read(f"{i}.wav")[0].tobytes() for i in range(4)}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["bf16", "fp32"])
def test_every_tensor_of_a_frame_is_on_the_device(small_pocket, tiny_qwen3, precision):
    """Fake tensors hold no values, but refuse to mix devices. A CPU build of torch has only one other."""
    device = "cuda" if torch.cuda.is_available() else "meta"
    real = qwen3.load(tiny_qwen3 / "1.7B-Base")
    paths = small_pocket / "model.safetensors", real.files["weights"], real.files["codec"]
    opened = [Weights.open(path, TorchBackend(device)).at(precision) for path in paths]
    with FakeTensorMode(allow_non_fake_inputs=True):
        backbone, decoder = (
            Backbone(opened[0] / "flow_lm", PACK),
            pocket_codec.decoder(opened[0].at("fp32") / "mimi", PACK),
        )
        cache = backbone.prefill_voice(
            pocket_codec.encoder(opened[0] / "mimi", PACK)(torch.zeros(4000, device=device))
        )
        latent = backbone.flow(
            backbone.start([1, 2], cache), torch.zeros(1, 32, device=device), backbone.flow.schedule(1)
        )
        outputs = [backbone.end(backbone.advance(latent, [cache])), decoder(latent, decoder.state())]

        talker = Talker(opened[1] / "talker", real.config["talker_config"])
        prompter, frames = (
            Prompter(opened[1] / "talker", real.config, talker, real.tokenize),
            np.zeros((3, 16), np.int64),
        )
        body = prompter.body(prompter.reference("Hi.", frames), [1, 2], False)[0]
        hidden = talker.transformer.step(
            torch.cat([prompter.opening(Speaker("en"), None), body]), [talker.transformer.cache()]
        )[0]
        codec = Decoder(opened[2].at("fp32") / "decoder", real.codec_config["decoder_config"])
        outputs += (
            talker.head(hidden[None]),
            talker.predictor.narrow(hidden[None]),
            codec(frames, codec.state(frames)),
        )
    assert {(output.device.type, output.dtype) for output in outputs} == {(device, torch.float32)}
