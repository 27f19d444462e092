"""ONNX Runtime's CUDA provider, which this build lacks. Where a test needs one, the CPU's passes for it."""

import numpy as np
import onnxruntime as ort
import pytest

from engines.contract import Runtime, Sampling, Segment, Speaker, collect
from engines.errors import TtsError
from engines.nn.backends.graphs import CUDA
from engines.supertonic import Supertonic
from tests.support import onnx_cuda

pytestmark = pytest.mark.skipif(CUDA in ort.get_available_providers(), reason="these simulate the provider")


def speak(folder, device):
    (found,) = Supertonic().find_models(str(folder), {})
    model = Supertonic().load(found, found.files, Runtime(device))
    voice = model.prepare(Speaker("en", files=found.voices[0].files))
    return model, collect(model.stream(Segment("", "Hi."), voice, Sampling(settings={"steps": 2}))).samples


def test_each_graph_goes_to_cuda_in_full_float32(tiny_supertonic, monkeypatch):
    asked = onnx_cuda.install(monkeypatch)
    _, on_cpu = speak(tiny_supertonic, "auto")
    assert not asked
    model, samples = speak(tiny_supertonic, "cuda")
    assert model.device == "cuda" and np.allclose(samples, on_cpu, atol=1e-6)
    assert [options["use_tf32"] for options in asked] == ["0"] * 4


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_cpu_does_not_stand_in_for_a_cuda_that_did_not_start(tiny_supertonic, capfd):
    with pytest.raises(TtsError, match=r"--device cuda.*CUDA did not start.*--device cpu"):
        speak(tiny_supertonic, "cuda")
    assert not capfd.readouterr().out


def test_a_failure_on_the_gpu_names_the_way_out(tiny_supertonic, monkeypatch):
    def run(*arguments):
        raise RuntimeError("CUDA failure 2: out of memory")

    onnx_cuda.install(monkeypatch)
    monkeypatch.setattr(ort.InferenceSession, "run", run)
    with pytest.raises(TtsError, match=r"out of memory.*--device cpu"):
        speak(tiny_supertonic, "cuda")
