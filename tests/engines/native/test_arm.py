"""tts itself on three generations of ARM, under QEMU, with no torch installed."""

import json
import os
import subprocess

import numpy as np
import pytest
import soundfile

from tests.support import forced, foreign, pocket
from tests.support.outside import ROOT
from tests.support.seeded import snr
from tests.support.tolerances import check_pocket, check_qwen3

pytestmark = [pytest.mark.slow, pytest.mark.needs(*foreign.ARM_NEEDS)]
KERNELS = {"cortex-a72": "neon", "cortex-a76": "neon-dotprod", "max": "neon-i8mm"}
EVERY_CPU = [pytest.param(cpu, marks=pytest.mark.full) for cpu in KERNELS]


@pytest.fixture(scope="module")
def endless_pocket(tmp_path_factory):
    """As in test_precision.py. One that is made to end has a magnified end logit."""
    return pocket.build_small(tmp_path_factory.mktemp("pocket"), ends=False)


def run_on(cpu, *arguments, **variables):
    machine = foreign.arm(cpu)
    command = [*machine.python, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | machine.variables | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def spoken_on(cpu, *arguments):
    return json.loads(run_on(cpu, "-m", "tts_cli", "synth", *arguments, "--json", "-o", "arm.wav"))


@pytest.mark.parametrize("cpu", KERNELS)
def test_qwen3_and_pocket_are_as_near_to_fp32_as_on_x86(cpu, tiny_qwen3, endless_pocket):
    folders = tiny_qwen3 / "1.7B-CustomVoice", endless_pocket
    script = ROOT / "tests/support/forced.py"
    assert run_on(cpu, "-P", script, *folders, "arm.npz").strip() == KERNELS[cpu]
    exact = forced.briefly(*folders, "fp32")
    with np.load("arm.npz") as fast:
        check_qwen3(exact, fast)
        check_pocket(exact, fast)


@pytest.mark.parametrize("cpu", EVERY_CPU)
@pytest.mark.parametrize("engine", ["pocket", "qwen3"])
def test_qwen3_and_pocket_speak(cpu, engine, tiny_qwen3, small_pocket):
    folder = {"pocket": small_pocket, "qwen3": tiny_qwen3 / "0.6B-CustomVoice"}[engine]
    assert spoken_on(cpu, "Good morning.", "-m", folder, "--set", "frames=3")["precision"] == "int8"
    assert soundfile.read("arm.wav")[0].any()


def check_against(whole, cpu, *arguments):
    assert spoken_on(cpu, *arguments)["precision"] == "int16"
    error = snr(whole, soundfile.read("arm.wav")[0])
    print(f"{error:.1f} dB")
    assert error > 50


@pytest.mark.parametrize("cpu", [EVERY_CPU[0], "cortex-a76", EVERY_CPU[2]])
def test_piper_sounds_as_its_whole_graph_does(tts, cpu, piper):
    say = "Hello.", "-e", "piper", "--verbatim", "--seed", "1"
    assert tts("synth", *say, "--precision", "fp32", "-o", "whole.wav").status == 0
    check_against(soundfile.read("whole.wav")[0], cpu, *say)


@pytest.mark.parametrize("cpu", EVERY_CPU)
def test_kokoro_sounds_as_its_whole_graph_does(cpu, kokoro):
    """Rounding decides its phases, so the graph too must run on that processor."""
    say = "Hi", "-m", kokoro, "--verbatim", "--set", "pace=1.5", "--threads", "1"
    assert spoken_on(cpu, *say, "--precision", "fp32")["precision"] == "fp32"
    check_against(soundfile.read("arm.wav")[0], cpu, *say)
