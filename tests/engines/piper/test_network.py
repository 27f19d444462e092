"""The flow and vocoder on our kernels, against the graph on ONNX Runtime."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from piper import PiperConfig, PiperVoice

from engines import native
from engines.contract import Runtime
from engines.piper import Piper
from engines.piper.network import NativeNetwork, open_network
from engines.piper.recognise import recognise
from engines.storage import derived, download, hub
from tests.support.hearing import SENTENCES
from tests.support.seeded import snr, uniform


@pytest.fixture(autouse=True)
def _kernels():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")


@pytest.fixture
def graph(piper):
    return min(piper.values())


@pytest.fixture
def model(graph):
    return onnx.load_model_from_string(graph.read_bytes())


def inputs_for(graph, text="Good morning.", **more):
    voice = PiperVoice(None, PiperConfig.from_dict(json.loads(Path(f"{graph}.json").read_bytes())))
    ids = voice.phonemes_to_ids(voice.phonemize(text)[0])
    return more | {
        "input": np.array([ids]),
        "input_lengths": np.array([len(ids)]),
        "scales": np.array([0.667, 1, 0.8], np.float32),
        "noise": np.random.default_rng(0).standard_normal(100_000, np.float32),
    }


def opened(graph, precision="auto", threads=2):
    return open_network(graph, Runtime(precision=precision, threads=threads))


def sound(network, inputs):
    sentence = network(inputs)
    return sentence.sound(range(sentence.frames))


def saved(model):
    onnx.save(model, "changed.onnx")
    return Path("changed.onnx")


def node(model, name):
    return next(each for each in model.graph.node if each.name == name)


def insert_before(model, name, *nodes):
    at = [each.name for each in model.graph.node].index(name)
    for each in reversed(nodes):
        model.graph.node.insert(at, each)


def constant(model, name, values):
    model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    return name


def add_speakers(model, source="sid"):
    """As VITS does: an embedding's projections are added before each gate, and after the vocoder's first layer."""
    for each in model.graph.initializer:  # with one speaker, the exporter gives this name to a weight
        each.name = "weight" if each.name == "sid" else each.name
    for each in model.graph.node:
        each.input[:] = ["weight" if name == "sid" else name for name in each.input]
    model.graph.input.append(helper.make_tensor_value_info("sid", TensorProto.INT64, [1]))
    table = constant(model, "table", uniform("table", (300, 8, 1)))
    model.graph.node.insert(0, helper.make_node("Gather", [table, source], ["speaker"]))

    def projection(name, size):
        weight = constant(model, f"{name}.weight", uniform(name, (size, 8, 1), -0.1, 0.1))
        return helper.make_node("Conv", ["speaker", weight], [name])

    for each in list(model.graph.node):
        if "/enc/ConstantOfShape_" in each.name:
            each.CopyFrom(projection(each.output[0], 384))
    first = node(model, "/dec/LeakyRelu")
    added = helper.make_node("Add", [first.input[0], "condition"], ["conditioned"])
    first.input[0] = "conditioned"
    insert_before(model, first.name, projection("condition", 256), added)


@pytest.mark.parametrize(
    "name",
    [
        "en_US-ljspeech-medium",
        pytest.param("en_US-john-medium", marks=pytest.mark.full),
        pytest.param("en_GB-cori-high", marks=pytest.mark.full),
    ],
)
def test_a_trained_voice_is_within_50_db_of_its_graph(name):
    (voice,) = Piper().find_models(name, {})
    missing = hub.missing(voice.files.values())
    if missing:
        download.fetch(missing, name)
    graph = hub.locate(voice.files["graph"])
    ours = opened(graph)
    theirs = opened(graph, "fp32")
    assert (ours.format, len(ours.flow), theirs.format) == ("int16", 4, "fp32")
    for text in SENTENCES[:3]:
        inputs = inputs_for(graph, text)
        assert snr(sound(theirs, inputs), sound(ours, inputs)) > 50


def test_the_comparison_notices_one_wrong_slope(graph, model):
    layout = recognise(model.graph)
    layout["vocoder"]["stages"][-1]["after"]["convolution"]["before"] = 0.1  # as every other; it is 0.01
    inputs = inputs_for(graph)
    assert snr(sound(opened(graph, "fp32"), inputs), sound(NativeNetwork(graph, 2, layout), inputs)) < 40


def test_samples_are_the_same_in_any_chunks_and_on_any_threads(graph):
    sentence = opened(graph)(inputs_for(graph, SENTENCES[2]))
    frames = range(sentence.frames)
    whole = sentence.sound(frames)
    chunks = frames[:1], frames[1:24], frames[24:101], frames[101:-1], frames[-1:]
    with ThreadPoolExecutor(2) as threads:
        assert np.array_equal(whole, np.concatenate(list(threads.map(sentence.sound, chunks))))
    for count in (1, 3):
        native.start(count)
        assert np.array_equal(whole, sentence.sound(frames))


def test_a_sentence_of_a_few_frames_is_the_graphs(graph):
    inputs = inputs_for(graph) | {"input": np.array([[14]]), "input_lengths": np.array([1])}
    inputs["scales"][1] = 1e-3
    assert opened(graph)(inputs).frames == 1
    assert snr(sound(opened(graph, "fp32"), inputs), sound(opened(graph), inputs)) > 50


@pytest.mark.slow
def test_each_speaker_conditions_the_flow_and_the_vocoder(graph, model):
    add_speakers(model)
    path = saved(model)
    ours = opened(path)
    theirs = opened(path, "fp32")
    first, second = (inputs_for(graph, sid=np.array([number])) for number in (0, 1))
    assert len(ours.flow) == 4 and len(ours.seam) == 18
    assert snr(sound(theirs, first), sound(ours, first)) > 50
    assert snr(sound(theirs, second), sound(ours, second)) > 50
    assert snr(sound(theirs, first), sound(ours, second)) < 20


@pytest.mark.slow
def test_another_flow_stays_in_the_graph(graph, model):
    next(each for each in model.graph.node if each.op_type == "Sigmoid").op_type = "HardSigmoid"
    path = saved(model)
    ours = opened(path)
    inputs = inputs_for(graph)
    assert (ours.format, ours.flow) == ("int16", [])
    assert snr(sound(opened(path, "fp32"), inputs), sound(ours, inputs)) > 50


def test_another_vocoder_runs_as_its_graph(graph, model):
    node(model, "/dec/resblocks.4/LeakyRelu").op_type = "Elu"
    path = saved(model)
    ours = opened(path)
    inputs = inputs_for(graph)
    assert ours.format == "fp32"
    assert np.array_equal(sound(opened(path, "fp32"), inputs), sound(ours, inputs))


@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [
        ("/dec/conv_pre/Conv", "pads", [6, 0]),
        ("/dec/conv_pre/Conv", "group", 2),
        ("/dec/conv_post/Conv", "strides", [2]),
        ("/dec/ups.1/ConvTranspose", "output_padding", [1]),
        ("/dec/ups.1/ConvTranspose", "pads", [3, 3]),
        ("/dec/LeakyRelu_1", "alpha", 2.0),
        ("/dec/Constant_1", "value", numpy_helper.from_array(np.float32(2))),
    ],
)
def test_one_other_attribute_is_enough_to_refuse_a_vocoder(model, name, attribute, value):
    changed = node(model, name)
    others = [each for each in changed.attribute if each.name != attribute]
    changed.ClearField("attribute")
    changed.attribute.extend([*others, helper.make_attribute(attribute, value)])
    with pytest.raises(ValueError, match="expected"):
        recognise(model.graph)


def test_a_condition_that_is_not_the_speakers_is_refused(model):
    add_speakers(model, source="input_lengths")
    with pytest.raises(ValueError, match="the speaker alone"):
        recognise(model.graph)


def test_the_precision_is_reported_and_plain_c_runs_the_graph(tts, graph, monkeypatch):
    say = "synth", "Hi.", "-e", "piper", "--json", "-o", "a.wav"
    assert tts(*say).rows[0]["precision"] == "int16"
    assert tts(*say, "--precision", "fp32").rows[0]["precision"] == "fp32"
    monkeypatch.setenv("TTS_KERNEL", "c")
    assert opened(graph).format == "fp32"


@pytest.mark.slow
def test_damaged_weights_are_rebuilt_and_whole_ones_need_neither_onnx_nor_torch(graph):
    script = """if True:
        import sys, zlib, tts_cli
        audio = tts_cli.synthesize("Hi.", engine="piper", seed=1)
        print(zlib.crc32(audio.samples.tobytes()), *{"onnx", "torch"} & set(sys.modules))"""

    def run():
        return subprocess.check_output([sys.executable, "-c", script], text=True).split()

    opened(graph)
    (checksum,) = run()
    (cached,) = derived._home(graph).glob("packed.*")
    whole = cached.read_bytes()
    cached.unlink()  # it may be mapped
    cached.write_bytes(whole[:900_000] + bytes(4000) + whole[904_000:])
    assert run() == [checksum, "onnx"] and cached.read_bytes() == whole
