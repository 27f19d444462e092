"""A PulseAudio server whose only output is a null sink, recorded with parec."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RATE = 48_000
NEEDS = "pulseaudio", "pactl", "parec", "paplay", "aplay", "libportaudio"


@contextmanager
def sound_server():
    """Yields the variables with which a program plays into it."""
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/socket"
        modules = [
            f"--load=module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
            f"--load=module-null-sink rate={RATE} norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *modules]
        alsa = Path(folder, "alsa.conf")
        alsa.write_text('pcm.default { type pulse hint.description "test" }\nctl.default { type pulse }\n')
        variables = {"HOME": folder, "PATH": os.environ["PATH"]}
        with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as process:
            try:
                while subprocess.run(["pactl", "-s", address, "info"], capture_output=True).returncode:
                    assert process.poll() is None
                    time.sleep(0.05)
                yield {"PULSE_SERVER": address, "ALSA_CONFIG_PATH": str(alsa)}
            finally:
                process.kill()


@contextmanager
def recorded(variables, path):
    """Yields a function that returns all that has been played so far."""
    command = f"parec -d null.monitor --format=float32le --channels=1 --rate={RATE} --latency-msec=20"
    with (
        path.open("wb") as file,
        subprocess.Popen(command.split(), stdout=file, env=os.environ | variables) as recorder,
    ):
        try:
            while not path.stat().st_size:
                time.sleep(0.02)
            yield lambda: np.fromfile(path, np.float32)
        finally:
            recorder.kill()


def only(monkeypatch, *players):
    """Hide PortAudio, and every player but these."""
    Path("sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    for player in players:
        os.symlink(shutil.which(player), player)
    monkeypatch.setenv("PYTHONPATH", os.getcwd(), prepend=os.pathsep)
    monkeypatch.setenv("PATH", os.getcwd())


def sounds(samples):
    """The lengths in seconds of the stretches of sound between silences of 2 ms or more."""
    loud = np.flatnonzero(np.abs(samples) > 0.002)
    return [
        (run[-1] - run[0]) / RATE
        for run in np.split(loud, np.flatnonzero(np.diff(loud) > RATE // 500) + 1)
        if len(run)
    ]


def wait_for_sound(recording, run):
    while not sounds(recording()):
        assert run.poll() is None
        time.sleep(0.05)
