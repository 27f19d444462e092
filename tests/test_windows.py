"""The installed program on Python for Windows, under Wine."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support import foreign, sound
from tests.support.processes import until

pytestmark = [pytest.mark.slow, pytest.mark.needs(*foreign.WINDOWS_NEEDS)]
SAY = "synth", "Dinner is ready.", "-e", "piper", "--seed", "1"
STREAMS = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
QUICK = (
    "tests/tts_cli/config",
    "tests/tts_cli/playback/test_queue.py",
    "tests/tts_cli/playback/test_bookmarks.py",
)


@pytest.fixture(scope="module")
def windows():
    """Wine's server stays meanwhile, as starting it takes seconds, and then ends all that is left."""
    machine = foreign.windows()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    options = {"env": os.environ | machine.variables, "timeout": 300, **quiet}
    Path(machine.variables["WINEPREFIX"]).mkdir(exist_ok=True)
    subprocess.run([foreign.WINE / "wineserver64", "--persistent"], **options)
    subprocess.run([*machine.python, "-c", ""], check=True, **options)
    yield machine
    subprocess.run([foreign.WINE / "wineserver64", "--kill"], **options)


@pytest.fixture
def start(windows, home):
    def started(*arguments, **more):
        variables = os.environ | windows.variables | more
        variables["TTS_HOME"] = foreign.windows_path(home / "my files")
        command = [windows.python[0], windows.prefix / "Scripts/tts.exe", *arguments]
        return subprocess.Popen(command, env=variables, pipesize=1 << 20, **STREAMS)

    return started


@pytest.fixture
def run(start):
    """It waits for no pipe's end, as Wine keeps a Linux pipe open in the warm process."""

    def outcome(*arguments, **variables):
        with start(*arguments, **variables) as process:
            status = process.wait(120)
            for pipe in (process.stdout, process.stderr):
                os.set_blocking(pipe.fileno(), False)
            out, err = process.stdout.read(), (process.stderr.read() or b"").decode(errors="replace")
        assert status == 0, err
        return out, err

    return outcome


def test_piper_speaks_on_our_kernels_as_on_linux_and_a_warm_process_serves_the_second_call(run, tts, piper):
    def result(*flags):
        return json.loads(run(*SAY, "-o", "é.wav", "--json", *flags)[0]), soundfile.read("é.wav")[0]

    assert tts(*SAY, "-o", "linux.wav").status == 0
    linux = soundfile.read("linux.wav")[0]
    first, samples = result("--keep-warm", "2m")
    assert (first["precision"], first["notices"]) == ("int16", [])
    assert len(samples) == len(linux) and np.std(samples - linux) < 0.01 * np.std(linux)
    piped, imports = run(*SAY, "-o", "-", PYTHONPROFILEIMPORTTIME="1")
    assert "tts_cli.warm.client" in imports and "numpy" not in imports
    assert np.array_equal(soundfile.read(io.BytesIO(piped))[0], samples)
    assert [json.loads(run("serve", "--stop", "--json")[0])["stopped"] for _ in range(2)] == [True, False]


@pytest.mark.needs(*sound.NEEDS)
def test_the_player_is_steered_and_stopped(start, run, recording, piper):
    def player(action):
        return json.loads(run("player", action, "--json")[0])

    Path("book.txt").write_text(
        "".join(f"This is line {number} of a text that goes on. " for number in range(99))
    )
    with start("speak", "-e", "piper", "-f", "book.txt", "--quiet") as speaking:
        try:
            sound.wait_for_sound(recording, speaking)
            paused = player("pause")
            moved = player("next")
            assert (moved["state"], moved["index"]) == ("paused", paused["index"] + 1)
            heard = len(recording())
            until(lambda: len(recording()) > heard + sound.RATE // 2)
            assert not sound.sounds(recording()[heard:])
            assert player("play")["state"] == "playing"
            until(lambda: sound.sounds(recording()[heard:]))
            assert json.loads(run("stop", "--json")[0]) == {"stopped": 1}
            assert speaking.wait(30) == 130
        finally:
            speaking.kill()
    assert player("status") == {"state": "idle"}


def test_the_quick_tests_of_the_channel_and_the_queue_pass(windows):
    command = [*windows.python, "-X", "utf8", "-m", "pytest", "-q", *QUICK]
    variables = os.environ | windows.variables
    done = subprocess.run(command, cwd=windows.checkout, env=variables, text=True, timeout=300, **STREAMS)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-1000:]
