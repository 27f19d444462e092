"""How soon the WebSocket sounds, and how soon it stops, with Piper: python -m benchmarks.websocket

Times are the client's, on this machine's loopback. Sound is the first frame with an audible sample, and counts from
when the piece with the sentence's final stop was sent.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from os import environ

import numpy as np

from tests.support.hearing import SENTENCES
from tests.support.http import active, start
from tests.support.processes import serving, until
from tests.support.websocket import session
from tts_cli.audio.trim import AUDIBLE

TOKEN_SECONDS = 0.02  # as from a language model that writes 50 tokens a second
SOUND, STOP = 0.2, 0.1  # the targets, in seconds


def tokens(text):
    """As a language model cuts it: a space goes with the word after it, and a stop stands alone."""
    return re.findall(r"\s*\w+|\s*\S", text)


def until_sound(client, following=()):
    """The `following` pieces are sent meanwhile, at the usual pace."""
    started = time.perf_counter()
    pieces = list(following)
    sent = 0
    while True:
        due = started + (sent + 1) * TOKEN_SECONDS - time.perf_counter()
        try:
            frame = client.socket.recv(timeout=max(0, due) if sent < len(pieces) else 60)
        except TimeoutError:
            client.say(pieces[sent])
            sent += 1
            continue
        if isinstance(frame, bytes) and np.abs(np.frombuffer(frame, "<i2") / 2**15).max() > AUDIBLE:
            return


def first_sound(server, pieces, following=()):
    with session(server, stream_audio=True) as client:
        for piece in pieces:
            time.sleep(TOKEN_SECONDS)
            started = time.perf_counter()
            client.say(piece)
        until_sound(client, following)
        return time.perf_counter() - started


def over_http(server, sentence):
    """What the model itself takes on this machine, for comparison."""
    started = time.perf_counter()
    with start(server, {"input": sentence, "response_format": "pcm"}) as link:
        link.getresponse().read(2)
        return time.perf_counter() - started


def cancel(server, sentence, delay):
    """While the rest of a long text is being made. Nothing is sent after session.cancelled."""
    with session(server, stream_audio=True) as client:
        client.say(" ".join(SENTENCES * 4))
        until_sound(client)
        deadline = time.perf_counter() + delay
        while time.perf_counter() < deadline:
            client.read()
        started = time.perf_counter()
        client.send("input.cancel")
        client.until("session.cancelled")
        stopped = time.perf_counter()
        client.say(f"{sentence} ")
        assert client.read()["sentence_text"] == sentence
        until_sound(client)
        return stopped - started, time.perf_counter() - stopped


def one_round(server, number):
    """Yields each measure's name, target and time."""
    sentence, after = SENTENCES[number % len(SENTENCES)], SENTENCES[number % len(SENTENCES) - 1]
    cases = {
        "sound, token by token, and more follows": (tokens(sentence), tokens(f" {after}")),
        "sound, token by token, and nothing follows the stop": (tokens(sentence),),
        "sound, one piece that ends in a space": ([f"{sentence} "],),
        "sound, one piece that ends in the stop": ([sentence],),
    }
    for name, case in cases.items():
        yield name, SOUND, first_sound(server, *case)
        until(lambda: not active(server))
    yield "first bytes over HTTP, of the same sentence", SOUND, over_http(server, sentence)
    until(lambda: not active(server))
    stop, again = cancel(server, sentence, delay=0.013 * (number % 20))
    yield "session.cancelled, from input.cancel", STOP, stop
    yield "sound, of a sentence sent straight after that", SOUND, again
    until(lambda: not active(server))


def crowded(server, rounds):
    """Beside sixteen sockets that have asked for minutes of speech, and read none. It is still being made."""
    with ExitStack() as stack:
        for _ in range(16):
            stack.enter_context(session(server, stream_audio=True)).say(" ".join(SENTENCES * 4))
        time.sleep(3)
        return [first_sound(server, [f"{SENTENCES[at % len(SENTENCES)]} "]) for at in range(rounds)]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.websocket", description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    times = {}
    with tempfile.TemporaryDirectory() as home:
        variables = environ | {"TTS_HOME": home}
        with serving("-e", "piper", "--seed", 1, env=variables, stderr=subprocess.DEVNULL) as server:
            print(f"the server's first sound: {first_sound(server, [f'{SENTENCES[0]} ']) * 1e3:.0f} ms")
            for number in range(rounds):
                for name, target, seconds in one_round(server, number):
                    times.setdefault((name, target), []).append(seconds)
            times["sound, beside sixteen sockets that do not read", SOUND] = crowded(server, rounds)
    for (name, target), each in times.items():
        within = sum(seconds <= target for seconds in each)
        print(
            f"{name}: median {statistics.median(each) * 1e3:.0f} ms, worst {max(each) * 1e3:.0f} ms; "
            f"{within} of {len(each)} within {target * 1e3:.0f} ms"
        )


if __name__ == "__main__":
    main()
