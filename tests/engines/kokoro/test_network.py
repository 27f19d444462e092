"""The decoder and generator on our kernels, against the whole graph on ONNX Runtime, with the trained weights."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import onnx
import pytest

from engines import native
from engines.kokoro import graph, phonemes
from engines.kokoro.network import TASK_FRAMES, Network
from engines.kokoro.packing import pack
from engines.kokoro.phonemizer import read_vocabulary
from engines.kokoro.synthesizer import _read_styles
from engines.nn.backends.graphs import open_session
from tests.support.hearing import SENTENCES
from tests.support.seeded import snr

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _kernels():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")


@pytest.fixture(scope="module")
def opened(kokoro):
    """Each is opened once, within a test, where the cache is the tests' own."""
    return cache(lambda kind: kind(kokoro / "onnx/model.onnx", 2))


def inputs_for(kokoro, text, voice="af_heart", pace=1.0):
    ids = read_vocabulary(kokoro / "tokenizer.json")
    tokens = [ids[each] for each in phonemes.respell(text, "en-US") if each in ids]
    return {
        "input_ids": np.array([[0, *tokens, 0]]),
        "style": _read_styles(kokoro / f"voices/{voice}.bin")[None, len(tokens) - 1],
        "speed": np.array([pace], np.float32),
    }


@pytest.mark.parametrize(
    ("text", "voice", "pace"),
    [
        (".", "am_onyx", 1.5),
        ("Hush. She sleeps.", "af_nicole", 1.0),
        ("Six, at best.", "bm_george", 0.8),
        pytest.param(" ".join(SENTENCES[:10]), "af_heart", 1.0, marks=pytest.mark.full, id="long"),
    ],
)
def test_every_kernel_keeps_50_db(kokoro, opened, monkeypatch, text, voice, pace):
    inputs = inputs_for(kokoro, text, voice, pace)
    (whole,) = opened(open_session).run(None, inputs)[0]
    for kernel in native.kernels():
        monkeypatch.setenv("TTS_KERNEL", kernel)
        native.start(2)
        if native.can_convolve():
            assert snr(whole, opened(Network)(inputs)) > 50, kernel


def test_the_sound_does_not_depend_on_what_came_before_or_runs_beside_it(kokoro, opened):
    network = opened(Network)
    short, long = inputs_for(kokoro, "Hi."), inputs_for(kokoro, "Good morning to you.")
    alone = [network(each) for each in (short, long, short)]
    native.start(1)
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(network, (short, long)))
    assert np.array_equal(alone[0], alone[2])
    assert all(map(np.array_equal, alone, together))


@pytest.mark.parametrize("frames", [1, TASK_FRAMES, TASK_FRAMES + 1, 3 * TASK_FRAMES])
def test_the_spectrum_in_parts_is_that_of_the_whole(opened, frames):
    network = opened(Network)
    source = np.random.default_rng(0).normal(size=(1, (frames - 1) * graph.HOP + graph.WINDOW)).astype("f")
    source[:, 6003:9001] = -0.03
    (whole,) = network.stft.run(None, {graph.SOURCE: source})[0]
    np.testing.assert_allclose(network.spectrum(source), whole.T, atol=1e-6)


def test_a_graph_with_another_decoder_is_not_packed(kokoro, tmp_path):
    model = onnx.load_model_from_string((kokoro / "onnx/model.onnx").read_bytes())
    (node,) = (each for each in model.graph.node if each.name == graph.DECODER + "encode/actv/LeakyRelu")
    node.op_type = "Elu"
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ValueError, match="expected LeakyRelu"):
        pack(tmp_path / "other.onnx")
