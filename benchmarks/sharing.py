"""What a live text's later sentences, and several clients, gain by sharing each read of the weights."""

import os
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.client import HTTPException
from pathlib import Path

from benchmarks import checkpoints
from benchmarks.timing import (
    FIRST_AUDIO,
    FRAME_SECONDS,
    FRAMES,
    RTF,
    SENTENCE,
    START_DELAY,
    TIME,
    Row,
    alternate,
)
from engines.machine import folder
from tests.support.hearing import SENTENCES
from tests.support.http import active, call, start
from tests.support.processes import PROGRAM, serving, until

BYTES_A_SECOND = 48_000
SPEECH = FRAMES * FRAME_SECONDS  # seconds in each segment
CLIENTS = (("ryan", "en"), ("eric", "en"), ("dylan", "en"), ("ryan", "de"))


def flags(size):
    return "-m", str(checkpoints.qwen3_preset(size)), "--seed", "1", "--set", f"frames={FRAMES}"


@contextmanager
def warm(size):
    """Yields a function that speaks some paragraphs to a pipe. The model is already loaded."""

    def speak(paragraphs):
        command = [
            PROGRAM,
            "synth",
            "\n\n".join(paragraphs),
            "-o",
            "-",
            "--format",
            "pcm",
            "--keep-warm",
            "5m",
        ]
        started = time.perf_counter()
        lateness = []  # of each block, for a player that starts with the command
        size_so_far = 0
        with subprocess.Popen([*command, *flags(size)], stdout=subprocess.PIPE, env=environment) as process:
            for block in iter(process.stdout.read1, b""):
                lateness.append(time.perf_counter() - started - size_so_far / BYTES_A_SECOND)
                size_so_far += len(block)
        assert process.returncode == 0
        rtf = (time.perf_counter() - started - lateness[0]) / (len(paragraphs) * SPEECH - FRAME_SECONDS)
        return {"rtf": rtf, "first": lateness[0], "delay": max(lateness) - lateness[0]}

    with tempfile.TemporaryDirectory() as home:
        Path(home, "cache").symlink_to(folder("cache"))
        environment = os.environ | {"TTS_HOME": home}
        try:
            speak([SENTENCE])
            yield speak
        finally:
            subprocess.run([PROGRAM, "serve", "--stop", "--quiet"], env=environment)


def live(size):
    """The RTF counts from the first sample, and leaves the pauses out of the audio."""
    with warm(size) as speak:
        if size == "1.7B":
            yield START_DELAY.row("Qwen3 1.7B, two minutes to a pipe", speak(SENTENCES[:18]))
            return
        many, one = alternate(3, partial(speak, SENTENCES[:12]), partial(speak, SENTENCES[:1]))
    work = f"Qwen3 {size}, 12 paragraphs to a pipe"
    for measure in (RTF, FIRST_AUDIO, START_DELAY):
        yield measure.row(work, many, one, "one sentence", is_alike=measure is not START_DELAY)


def clients():
    replies = {}

    def ask(client):
        voice, language = client
        reply = call(server, {"input": SENTENCE, "voice": voice, "lang": language, "response_format": "pcm"})
        assert reply.status == 200, reply.body
        replies.setdefault(client, set()).add(reply.body)

    def ask_all(at_once):
        started = time.perf_counter()
        with ThreadPoolExecutor(at_once) as threads:
            list(threads.map(ask, CLIENTS))
        return {"rtf": (time.perf_counter() - started) / (len(CLIENTS) * SPEECH)}

    with serving(*flags("0.6B")) as server:
        together, in_turn = alternate(3, partial(ask_all, len(CLIENTS)), partial(ask_all, 1))
    work = "Qwen3 0.6B, four HTTP clients"
    yield RTF.row(work, together, in_turn, "one at a time")
    yield Row(work, "audio", "identical" if all(len(each) == 1 for each in replies.values()) else "DIFFERS")


def newcomer():
    """A short request, alone and while four long ones are being spoken."""

    def short():
        started = time.perf_counter()
        with start(server, {"input": SENTENCE, "response_format": "pcm"}) as link:
            reply = link.getresponse()
            reply.read(2)
            first = time.perf_counter() - started
            reply.read()
        return {"first": first, "wall": time.perf_counter() - started}

    def long(link):
        with suppress(OSError, HTTPException):
            link.getresponse().read()

    def crowded():
        with ExitStack() as stack:
            threads = stack.enter_context(ThreadPoolExecutor(len(CLIENTS)))
            for _ in CLIENTS:
                link = stack.enter_context(
                    start(server, {"input": " ".join(SENTENCES * 4), "response_format": "pcm"})
                )
                stack.callback(link.sock.shutdown, socket.SHUT_RDWR)
                threads.submit(long, link)
            time.sleep(2)
            result = short()
        until(lambda: not active(server))
        return result

    pocket = "-m", checkpoints.pocket_english(), "--set", "frames=40"
    for name, model in {"Piper": ("-e", "piper"), "Pocket": pocket}.items():
        with serving(*model) as server:
            results = alternate(5, crowded, short)
        for measure in (FIRST_AUDIO, TIME):
            yield measure.row(f"{name}, a short request beside four long", *results, "alone", is_alike=False)
