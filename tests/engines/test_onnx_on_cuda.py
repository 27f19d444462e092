"""--device cuda for the engines that are ONNX graphs. The CPU's provider passes for CUDA's."""

from importlib.machinery import ModuleSpec
from pathlib import Path

import pytest
import soundfile

from engines import registry
from engines.nn import family
from tests.support import onnx_cuda
from tests.support.seeded import snr
from tts_cli.models.gpu import driver

pytestmark = pytest.mark.skipif("cuda" in family.onnx_devices(), reason="these simulate the provider")


@pytest.mark.parametrize("engine", ["piper", "kokoro", "supertonic"])
def test_without_the_provider_the_refusal_says_how_to_get_it(tts, hub, engine):
    done = tts("synth", "Hi.", "-e", engine, "--device", "cuda", "-o", "a.wav")
    assert done.fails(2, "--device cuda", "pip install onnxruntime-gpu") and not hub.heads


@pytest.mark.parametrize("library", ["libonnxruntime_providers_cuda.so", "onnxruntime_providers_cuda.dll"])
def test_the_provider_is_found_by_its_library(monkeypatch, library):
    spec = ModuleSpec("onnxruntime", None, origin=str(Path("__init__.py").absolute()))
    monkeypatch.setattr(family, "find_spec", lambda name: spec)
    Path("capi").mkdir()
    assert family.onnx_devices() == ("cpu",)
    Path("capi", library).touch()
    assert family.onnx_devices() == ("cpu", "cuda")


@pytest.fixture
def asked(monkeypatch, unload):
    for name in ("piper", "kokoro"):
        monkeypatch.setattr(type(registry.get(name)), "devices", ("cpu", "cuda"))
    yield onnx_cuda.install(monkeypatch)
    unload()


@pytest.mark.parametrize("engine", ["piper", pytest.param("kokoro", marks=pytest.mark.slow)])
def test_the_whole_graph_goes_there_in_fp32_and_only_when_it_is_named(tts, asked, request, engine):
    files = request.getfixturevalue(engine)
    common = "synth", "Hi.", *(("-e", "piper") if engine == "piper" else ("-m", files)), "--seed", 1, "--json"
    assert tts(*common, "--precision", "fp32", "-o", "a.wav").rows[0]["device"] == "cpu" and not asked
    (row,) = tts(*common, "--device", "cuda", "-o", "b.wav").rows
    assert (row["device"], row["precision"]) == ("cuda", "fp32") and asked
    assert snr(soundfile.read("a.wav")[0], soundfile.read("b.wav")[0]) > 60


@pytest.mark.slow
def test_the_doctor_compares_its_sound_with_the_cpus(tts, asked, piper, monkeypatch):
    monkeypatch.setattr(driver, "nvidia", lambda: "NVRM version: 580.95")
    done = tts("doctor", "--speed", "--offline", "-m", registry.get("piper").models()[0].name, "--json")
    on_cpu, on_gpu = (row for row in done.rows if row["check"] == "speed")
    assert done.status == 0 and on_cpu["rtf"] and on_gpu["agreement"] > 0.95
