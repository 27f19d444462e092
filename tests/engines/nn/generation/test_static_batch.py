"""The step of fixed shapes, as CUDA graphs: on an NVIDIA card if there is one, and otherwise on a stand-in.

scripts/gpu.sh runs this file without tts's other dependencies, so it takes no fixture from a conftest.py.
"""

import shutil
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from engines.contract import Runtime, Sampling, Segment, Speaker, collect
from engines.nn.backends.cuda_graphs import Graph
from engines.nn.generation import static_batch
from engines.nn.generation.static_batch import StaticBatch
from engines.nn.layers.transformer import Transformer
from tests.support import (
    audio8,
    chatterbox,
    cosyvoice3,
    gpu,
    lfm3,
    moss,
    moss_large,
    parler,
    pocket,
    qwen3,
    seeded,
    soprano,
)
from tests.support.outside import GOLDEN, read_answer
from tests.support.seeded import snr

IS_REAL = torch.cuda.is_available()
MODELS = {  # the description's name, and what builds a tiny checkpoint in a folder
    "qwen3": ("Qwen3", lambda at: qwen3.build_tiny("1.7B-CustomVoice", at)),
    "pocket": ("Pocket", lambda at: pocket.build_small(at, ends=False)),
    "soprano": ("Soprano", lambda at: soprano.build(soprano.SIZES["1.1"], at)),
    "moss": ("Moss", lambda at: moss.build(moss.TINY, at)),
    "moss.large": (
        "MossLarge",
        lambda at: moss_large.build_tiny(at, [moss_large.SPEECH]) / moss_large.SPEECH,
    ),
    "audio8": ("Audio8", lambda at: audio8.build(audio8.TINY, at)),
    "lfm3": ("Lfm3", lambda at: lfm3.build(lfm3.TINY, at)),
    "cosyvoice3": ("CosyVoice3", lambda at: cosyvoice3.build(cosyvoice3.TINY, at, encodes=False)),
    "parler": ("Parler", lambda at: parler.build(parler.TINY["mini"], at)),
    "chatterbox nano": ("Chatterbox", lambda at: chatterbox.build("nano", chatterbox.TINY, at)),
    "chatterbox multilingual": (
        "Chatterbox",
        lambda at: chatterbox.build("multilingual", chatterbox.TINY, at),
    ),
}
EVERY_MODEL = [name if name == "pocket" else pytest.param(name, marks=pytest.mark.slow) for name in MODELS]
TEXTS = "Hi.", "The ferry leaves at noon, when the tide turns.", "We painted it red."


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return cache(lambda name: MODELS[name][1](tmp_path_factory.mktemp("tiny") / "model"))


@pytest.fixture(autouse=True)
def card(monkeypatch):
    """Its sizes are small, so that a short segment passes through several, and outgrows the cache."""
    monkeypatch.setattr(static_batch, "SMALLEST", 16)
    monkeypatch.setattr(static_batch, "SMALLEST_CROSS", 16)
    return None if IS_REAL else gpu.install(monkeypatch)


class Subject:
    def __init__(self, name, folder, device="cuda", precision="fp32"):
        engine = getattr(import_module(f"engines.{name.split()[0]}"), MODELS[name][0])()
        found = engine.find_models(str(folder), {})[0]
        self.model = engine.load(found, found.files, Runtime(device, precision, 1))
        self.model.batch.context = 16
        self.voice = self.model.prepare(self.model.stand_in())
        self.defaults = {setting.name: setting.default for setting in engine.settings}

    def sampling(self, frames=6, temperature=None):
        return Sampling(temperature, self.defaults | {"frames": frames}, live=False)

    def start(self, text, voice=None, **options):
        segment = Segment(text, text, seed=len(text))
        with torch.inference_mode():
            return self.model.start(segment, self.voice if voice is None else voice, self.sampling(**options))

    def step(self, rows, **options):
        with torch.inference_mode():
            self.model.step(rows, self.model.rules(self.sampling(**options)))

    def alone(self, text, voice=None, **options):
        row = self.start(text, voice, **options)
        while row.ended is None:
            self.step([row], **options)
        return outcome(row)


def outcome(row):
    """Its frames, and the state that every one of them has gone into."""
    return [np.asarray(frame.cpu() if torch.is_tensor(frame) else frame).tolist() for frame in row.frames], (
        row.hidden.cpu().numpy()
    )


def is_same(one, other):
    return one[0] == other[0] and np.array_equal(one[1], other[1])


def without_graphs(subject):
    """The same shapes, run eagerly."""
    subject.model.batch._compiled = lambda function, inputs: function
    return subject


@pytest.mark.parametrize("name", ["qwen3", *EVERY_MODEL[1:]])
def test_graphs_that_were_recorded_on_one_frame_give_the_eager_result_on_others(folders, name):
    eager, replayed = without_graphs(Subject(name, folders(name))), Subject(name, folders(name))
    for text in TEXTS:
        assert is_same(eager.alone(text), replayed.alone(text)), text
    batch = replayed.model.batch
    assert len(batch.draws) == 1 and all(
        isinstance(each, Graph) for each in (*batch.steps.values(), *batch.draws.values())
    )
    assert not is_same(eager.alone(TEXTS[0]), replayed.alone(TEXTS[2]))


def test_a_python_number_that_is_baked_into_a_graph_is_caught(folders, monkeypatch):
    run, step, now = StaticBatch._run, static_batch._step, {}

    def noting(self, size, x, places):
        now["position"] = int(places[0, 1])
        return run(self, size, x, places)

    def by_a_number(transformer, cache, size, x, places):
        places = places.clone()
        places[:, 1].fill_(now["position"])
        return step(transformer, cache, size, x, places)

    right = Subject("pocket", folders("pocket")).alone(TEXTS[1])
    monkeypatch.setattr(StaticBatch, "_run", noting)
    monkeypatch.setattr(static_batch, "_step", by_a_number)
    assert is_same(right, without_graphs(Subject("pocket", folders("pocket"))).alone(TEXTS[1]))
    assert not is_same(right, Subject("pocket", folders("pocket")).alone(TEXTS[1]))


@pytest.mark.skipif(IS_REAL, reason="a failed capture may spoil a real card for the other tests")
@pytest.mark.parametrize(
    "slip", [lambda x: x * x.sum().item(), lambda x: x[x > 0], lambda x: x + torch.tensor([1.0])]
)
def test_the_stand_in_refuses_what_a_capture_would(slip):
    with pytest.raises(RuntimeError, match="not permitted"):
        Graph(slip, [torch.ones(3)])


@pytest.mark.parametrize("name", ["qwen3", *EVERY_MODEL[1:]])
def test_the_host_reads_once_a_frame(folders, name):
    subject = without_graphs(Subject(name, folders(name)))
    rows = [subject.start(text) for text in TEXTS]
    with gpu.Reads() as reads:
        for _ in range(4):
            subject.step(rows)
    assert reads.count == 4


@pytest.mark.parametrize("precision", ["fp32", pytest.param("bf16", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", EVERY_MODEL)
def test_a_row_has_the_same_bits_alone_as_among_others_that_come_and_go(folders, name, precision):
    """There are more rows than the cache has, so they also push each other out."""
    subject = Subject(name, folders(name), precision=precision)
    described = subject.model.prepare(replace(subject.model.stand_in(), instruct="Slow."))
    cases = [(f"{TEXTS[i % 3]} {'Go. ' * (i // 3)}", described if i % 2 else None) for i in range(10)]
    rows = [subject.start(*case, frames=4) for case in cases]
    random = np.random.default_rng(0)
    while going := [row for row in rows if row.ended is None]:
        subject.step([going[i] for i in random.permutation(len(going))[: random.integers(2, 9)]])
    for row, case in zip(rows, cases, strict=True):
        assert is_same(outcome(row), subject.alone(*case, frames=4)), case[0]


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_the_cpu_agrees_with_it_frame_by_frame(folders, name):
    leader, follower = Subject(name, folders(name)), Subject(name, folders(name), "cpu")
    segment = Segment(TEXTS[1], TEXTS[1])
    samples, led = leader.model.lead(segment, leader.voice, leader.sampling(12))
    own, agreement = follower.model.follow(led, segment, follower.voice, follower.sampling(12))
    assert agreement > 0.99 and snr(own, samples) > 40


def test_a_row_of_nan_spoils_neither_its_neighbours_nor_the_next_in_its_place(folders):
    subject = Subject("pocket", folders("pocket"))
    right = subject.alone(TEXTS[0])
    sound, spoilt = subject.start(TEXTS[0]), subject.start(TEXTS[1])
    with torch.inference_mode():
        spoilt.cache.kv.fill_(torch.nan)
    while sound.ended is None:
        subject.step([spoilt, sound])
    assert np.isnan(spoilt.frames[-1]).all() and is_same(outcome(sound), right)
    del spoilt, sound
    rows = [subject.start(TEXTS[0]) for _ in range(subject.model.width)]
    while rows[0].ended is None:
        subject.step(rows)
    assert all(is_same(outcome(row), right) for row in rows)


def test_once_it_has_captured_no_length_within_its_context_needs_another_graph(folders):
    subject = Subject("pocket", folders("pocket"))
    batch = subject.model.batch
    batch.context = 64
    subject.alone(TEXTS[0], frames=2)
    subject.model.capture()
    made = dict(batch.steps)
    subject.alone(TEXTS[0], frames=30)
    assert batch.steps == made and [size.own for size in sorted(made)] == [16, 32, 64]


def test_other_sampling_gets_a_graph_of_its_own_and_only_a_few_are_kept(folders):
    eager, replayed = (
        without_graphs(Subject("soprano", folders("soprano"))),
        Subject("soprano", folders("soprano")),
    )
    for temperature in (0, 0.5, 1, 2, 3, 4, 0):
        assert is_same(*(each.alone(TEXTS[0], temperature=temperature) for each in (eager, replayed)))
    assert len(replayed.model.batch.draws) == static_batch.DRAWS_KEPT


def test_graphs_can_be_switched_off(folders, monkeypatch):
    with_graphs = Subject("qwen3", folders("qwen3")).alone(TEXTS[1])
    monkeypatch.setenv("TTS_CUDA_GRAPHS", "0")
    monkeypatch.delattr(torch.cuda, "CUDAGraph")
    frames, hidden = Subject("qwen3", folders("qwen3")).alone(TEXTS[1])
    assert frames == with_graphs[0] and snr(with_graphs[1], hidden) > 100


class TestAgainstQwensMakers:
    CASE = qwen3.cases("1.7B-CustomVoice", None)["instruct"]
    ANSWERS = GOLDEN / "qwen3-1.7B-CustomVoice.safetensors"

    def speak(self, folder, precision="fp32", others=(), frames=120):
        """The makers' case, after the others have begun."""
        model = Subject("qwen3", folder, precision=precision).model
        voice = model.prepare(Speaker("fr", "ryan", instruct=self.CASE["instruct"]))
        sampling = replace(qwen3.sampling(max_new_tokens=frames), live=False)
        *company, own = (
            model.begin(Segment(text, text), voice, sampling) for text in (*others, self.CASE["text"])
        )
        return collect(own.stream(lambda: company)).samples

    def plant(self, folder, target, monkeypatch):
        """Make one channel before the predictor's last down projection pass 130,000, as trained weights do.

        The projection undoes it. As the factor is a power of two, the makers' answer stays what it was, to the bit.
        """
        shutil.copytree(folder, target)
        tensors = load_file(target / "model.safetensors")
        at = "talker.code_predictor.model.layers.1.mlp."
        tensors[at + "up_proj.weight"][0] *= 2**17
        tensors[at + "down_proj.weight"][:, 0] /= 2**17
        seeded.save(tensors, target / "model.safetensors")
        activate = Transformer._activate
        peak = torch.zeros((), device="cuda" if IS_REAL else "cpu")

        def watched(self, x):
            y = activate(self, x)
            torch.maximum(peak, y.abs().max(), out=peak)
            return y

        monkeypatch.setattr(Transformer, "_activate", watched)
        return peak

    @pytest.mark.slow
    @pytest.mark.parametrize("others", [(), TEXTS], ids=["alone", "among others"])
    @pytest.mark.parametrize("is_planted", [False, True])
    def test_it_has_their_waveform(self, folders, tmp_path, monkeypatch, others, is_planted):
        folder = tmp_path / "planted" if is_planted else folders("qwen3")
        peak = self.plant(folders("qwen3"), folder, monkeypatch) if is_planted else None
        samples = self.speak(folder, others=others)[:: qwen3.STRIDE]
        assert snr(read_answer(self.ANSWERS)["instruct"], samples) > 50
        assert peak is None or peak > 130_000

    @pytest.mark.slow
    def test_bf16_bears_an_activation_that_fp16_cannot_hold(self, folders, tmp_path, monkeypatch):
        usual = self.speak(folders("qwen3"), "bf16", frames=6)
        peak = self.plant(folders("qwen3"), tmp_path / "planted", monkeypatch)
        assert np.array_equal(self.speak(tmp_path / "planted", "bf16", frames=6), usual)
        assert peak > 130_000 and peak.half().isinf()
