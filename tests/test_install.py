"""Builds, installed away from the checkout. TTS_TEST_PYTHON names another Python for them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engines import native
from tests.support.outside import ROOT

pytestmark = pytest.mark.full


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def test_it_speaks_from_a_wheel_and_from_git_with_and_without_a_compiler(piper, small_pocket, tiny_qwen3):
    for name in run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        (copy := Path("source", name)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    run(
        "sh",
        "-c",
        "cd source && git init && git add . && git -c user.name=test -c user.email=test commit -m test",
    )
    url, place = f"git+{Path('source').absolute().as_uri()}", Path("mes données é").absolute()
    python = os.environ.get("TTS_TEST_PYTHON", sys.executable)
    run("bash", "-c", 'source source/scripts/venv.sh && make_venv "$0"', place, PYTHON=python)
    pip, tts = (place / "bin/python", "-m", "pip", "install", "--no-cache-dir"), place / "bin/tts"
    run(*pip, "build")
    run(place / "bin/python", "-m", "build", "source", "-o", "dist")  # the wheel is built from the sdist
    run(*pip, wheel := next(Path("dist").glob("*.whl")))
    for source, variables in ((wheel, {}), (url, {}), (url, {"CC": "/no/compiler"})):
        run(*pip, "--force-reinstall", "--no-deps", source, **variables)
        findings = {
            row["check"]: row
            for row in map(json.loads, run(tts, "doctor", "--offline", "--json").stdout.splitlines())
        }
        assert findings["kernel"]["detail"].startswith("torch" if variables else native.kernels()[0])
        pocket = run(tts, "synth", "Hello.", "-m", small_pocket, "--set", "frames=5", "-o", place / "é.wav")
        run(tts, "synth", "Hello.", "-m", tiny_qwen3 / "0.6B-CustomVoice", "--set", "frames=5", "-o", "q.wav")
        assert ("slower kernels" in pocket.stderr) == bool(variables)
        spoken = run(
            tts, "synth", "It costs $5.", "-e", "piper", "-o", place / "é.mp3", "--json", "--keep-warm", "1m"
        )
        assert (
            json.loads(spoken.stdout)["audio_seconds"] > 1 and "Stopped" in run(tts, "serve", "--stop").stderr
        )
        assert all("--complete" in run(tts, "completions", shell).stdout for shell in ("bash", "zsh", "fish"))
        assert list(place.glob("lib/*/site-packages/tts_cli/server/page.html"))
