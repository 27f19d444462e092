"""How soon the player answers a key, and its memory over an hour: python -m benchmarks.player BOOK

Keys go through a pseudo-terminal, and the sound is recorded from a PulseAudio server.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from contextlib import chdir
from itertools import product
from pathlib import Path

import numpy as np

from tests.support import terminal as keys
from tests.support.outside import ROOT
from tests.support.plugins import install
from tests.support.processes import PROGRAM, memory, until
from tests.support.sound import RATE, recorded, sound_server, sounds
from tests.support.terminal import Terminal
from tts_cli.playback.channel import ask

ROUNDS = 15
HUM = "This sentence is hummed for nearly five seconds, without any gap in it, from its start to its end. "


def after(terminal, recording, key, seconds=0.7):
    """The times of the loud samples that follow a key. The recorder's own delay counts against us."""
    start = len(recording())
    terminal.press(key)
    time.sleep(seconds)
    return np.flatnonzero(np.abs(recording()[start:]) > 0.002) / RATE


def answers(recording):
    Path("hum.txt").write_text(HUM * 100)
    delays = {"pause": [], "play": [], "move": []}
    with Terminal() as terminal:
        terminal.run("tts speak -e tone -f hum.txt")
        until(lambda: sounds(recording()))
        for _ in range(ROUNDS):
            delays["pause"].append(after(terminal, recording, " ").max(initial=0))
            delays["play"].append(after(terminal, recording, " ")[0])
            loud = after(terminal, recording, keys.RIGHT)
            delays["move"].append(loud[np.diff(loud).argmax() + 1])
    for name, each in delays.items():
        print(f"{name}: median {statistics.median(each) * 1e3:.0f} ms, worst {max(each) * 1e3:.0f} ms")


def jump(recording, book, flags, listened):
    """So many seconds after the first sound, with a press of PgDn for every chapter at once."""
    listed = subprocess.run([PROGRAM, "chapters", book, "--json"], capture_output=True, check=True).stdout
    chapters = [row for row in map(json.loads, listed.splitlines()) if row["included"]]
    with Terminal() as terminal:
        before = len(recording())
        terminal.run(f"tts speak -e piper -f {shlex.quote(str(book))} {flags}")
        until(lambda: sounds(recording()[before:]))
        time.sleep(listened)
        terminal.press(" ")
        time.sleep(0.2)
        before = len(recording())
        terminal.press(keys.PAGE_DOWN * (len(chapters) - 1))
        last = f"| {chapters[-1]['title']} |".encode()
        until(lambda: last in terminal.output)
        terminal.press(" ")
        time.sleep(3)
        loud = until(lambda: list(np.flatnonzero(np.abs(recording()[before:]) > 0.002)))
        assert ask("status")["chapter"] == chapters[-1]["number"]
    print(f"to the last chapter after {listened} s {flags}: {loud[0] / RATE:.2f} s")


def hour(book):
    """Into a device that takes sound as fast as it is made."""
    Path("null.conf").write_text('pcm.default { type null hint.description "null" }')
    command = [PROGRAM, "speak", "-e", "piper", "-f", book, "--events", "-q"]
    variables = os.environ | {"ALSA_CONFIG_PATH": os.path.abspath("null.conf")}
    minutes = [10, 20, 30, 40, 50, 60]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, env=variables) as run:
        for event in map(json.loads, run.stdout):
            if event.get("start", 0) >= 60 * minutes[0]:
                print(f"memory after {minutes.pop(0)} min: {memory(run.pid) / 1e6:.0f} MB")
            if not minutes:
                break
        run.kill()


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.player", description=__doc__)
    parser.add_argument("book", type=lambda name: Path(name).absolute())
    book = parser.parse_args().book
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sound_server() as variables:
        install(Path(folder), "tone", ["tone = tests.support.tone:Tone"])
        os.environ.update(variables, TTS_HOME=folder, PYTHONPATH=os.pathsep.join([folder, str(ROOT)]))
        with recorded(variables, Path("keys")) as recording:
            answers(recording)
        for flags, listened in product(("", "--keep-warm 10s"), (0, 0, 0, 10)):
            with recorded(variables, Path("jump")) as recording:
                jump(recording, book, flags, listened)
        hour(book)


if __name__ == "__main__":
    main()
