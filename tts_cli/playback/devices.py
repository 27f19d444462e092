"""Sound outputs: PortAudio where it is installed, else one of the system's players."""

import math
import shutil
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from engines.contract import Samples
from engines.errors import RequestError, TtsError
from tts_cli.audio import wav

LATENCY = 0.2  # seconds that a device holds, to ride out a busy machine
PLAYER_RATE = 48_000
PIPE_BYTES = 16_384


class Device(ABC):
    name: str
    rate: int
    continuous = True  # it plays as it is written to, and wants silence between sentences
    holds = LATENCY  # seconds of what it was given that it may not yet have played

    @abstractmethod
    def write(self, samples: Samples) -> None:
        """Block while the device's buffer is full."""

    def end_sentence(self) -> None:  # noqa: B027
        pass

    def is_busy(self) -> bool:
        """Whether it is still playing the sentence that was ended, and can take no other."""
        return False

    @abstractmethod
    def close(self, *, drain: bool) -> None:
        """Play out what was written, or drop it at once. Another write opens it again."""


class PortAudio(Device):
    def __init__(self, sounddevice: Any, name: str | None) -> None:
        device = int(name) if name and name.isdecimal() else name
        self.error = sounddevice.PortAudioError
        info = sounddevice.query_devices(device, "output")
        self.name = info["name"]
        self.rate = int(info["default_samplerate"])
        self.channels = min(2, info["max_output_channels"])
        self.open = partial(
            sounddevice.OutputStream,
            self.rate,
            device=device,
            channels=self.channels,
            dtype="float32",
            latency=LATENCY,
        )
        self.stream = self.open()

    def write(self, samples: Samples) -> None:
        try:
            if self.stream.closed:
                self.stream = self.open()
            if not self.stream.active:
                self.stream.start()
            self.stream.write(samples.clip(-1, 1)[:, None].repeat(self.channels, 1))
        except self.error as error:
            raise TtsError(f"The sound output failed ({error}). Check that it is still connected.") from error

    def close(self, *, drain: bool) -> None:
        if self.stream.closed:
            return
        if drain:
            self.stream.stop()
        self.stream.close()  # which drops what it holds


class Piped(Device):
    """A player that reads 16-bit samples on its stdin."""

    rate = PLAYER_RATE
    holds = LATENCY + PIPE_BYTES / 2 / PLAYER_RATE

    def __init__(self, command: list[str]) -> None:
        self.name = command[0]
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def write(self, samples: Samples) -> None:
        if not self.process:
            quiet = subprocess.DEVNULL
            self.process = subprocess.Popen(
                self.command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                pipesize=PIPE_BYTES,
                process_group=0,  # if Ctrl-Z stopped it first, our write would never return
            )
        assert self.process.stdin
        try:
            self.process.stdin.write(wav.encode(samples, "s16"))
        except OSError as error:
            raise TtsError(f"{self.name} stopped playing. Check that the sound server is running.") from error

    def close(self, *, drain: bool) -> None:
        if not self.process:
            return
        try:
            if drain:
                self.process.communicate()
                if self.process.returncode:
                    raise TtsError(f"{self.name} failed. Check that the sound server is running.")
        finally:
            self.process.kill()
            self.process.communicate()
            self.process = None


class Afplay(Device):
    """macOS's player takes only files, so it gets one for each sentence."""

    name = "afplay"
    rate = PLAYER_RATE
    continuous = False
    holds = math.inf

    def __init__(self) -> None:
        self.pending = bytearray()
        self.process: subprocess.Popen[bytes] | None = None
        self.playing = ExitStack()

    def write(self, samples: Samples) -> None:
        self.pending += wav.encode(samples, "s16")

    def end_sentence(self) -> None:
        if not self.pending:
            return
        path = Path(self.playing.enter_context(tempfile.TemporaryDirectory()), "speech.wav")
        path.write_bytes(wav.header(self.rate, "s16", len(self.pending)) + self.pending)
        self.pending.clear()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(["afplay", path], stdin=quiet, stdout=quiet, stderr=quiet, process_group=0)
        self.process = self.playing.enter_context(process)
        self.playing.callback(process.kill)

    def is_busy(self) -> bool:
        status = self.process.poll() if self.process else 0
        if status is None:
            return True
        self.process = None
        self.playing.close()
        if status:
            raise TtsError("afplay failed. Check the sound output in System Settings.")
        return False

    def close(self, *, drain: bool) -> None:
        with self.playing:
            if drain:
                self.end_sentence()
            while drain and self.is_busy():
                time.sleep(0.01)
        self.pending.clear()
        self.process = None


def open_device(name: str | None) -> Device:
    try:
        import sounddevice
    except OSError:
        problem = "PortAudio is not installed"
    else:
        try:
            return PortAudio(sounddevice, name)
        except (sounddevice.PortAudioError, ValueError) as error:
            outputs = [
                f"{d['index']} ({d['name']})" for d in sounddevice.query_devices() if d["max_output_channels"]
            ]
            if name and outputs:
                raise RequestError(
                    f"Cannot use --audio-device {name!r}. The outputs are: {', '.join(outputs)}."
                ) from error
            problem = "PortAudio finds no sound output"
    player = _system_player(name)
    if player:
        return player
    package = (
        "`brew install portaudio`"
        if sys.platform == "darwin"
        else "libportaudio2 (Debian, Ubuntu) or portaudio"
    )
    remedy = f"Install {package}" if "installed" in problem else "Connect one, or start the sound server"
    which = f" --audio-device {name!r}" if name else ""
    raise TtsError(
        f"{problem}, and none of pw-play, paplay, aplay or afplay can play{which}. {remedy}. "
        "`tts synth -o FILE` needs neither."
    )


def _system_player(name: str | None) -> Device | None:
    """The first player that is installed and can reach its server."""
    milliseconds = round(LATENCY * 1000)
    players = (
        (f"pw-play --format=s16 --channels=1 --rate={PLAYER_RATE}", "--target"),
        (
            f"paplay --raw --format=s16le --channels=1 --rate={PLAYER_RATE} --latency-msec={milliseconds // 2}",
            "--device",
        ),
        (f"aplay -q -t raw -f S16_LE -c 1 -r {PLAYER_RATE} -B {milliseconds * 1000}", "--device"),
    )
    for line, choose in players:
        command = line.split() + ([f"{choose}={name}"] if name else [])
        with suppress(OSError, subprocess.SubprocessError):
            if command[0] == "pw-play":  # newer versions want --raw, and older ones refuse it
                usage = subprocess.run([command[0], "--help"], capture_output=True, timeout=5).stdout
                command += ["--raw", "-"] if b"--raw" in usage else ["-"]
            subprocess.run(command, input=bytes(96), capture_output=True, timeout=5, check=True)
            return Piped(command)
    return Afplay() if shutil.which("afplay") and not name else None
