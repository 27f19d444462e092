"""The player, its tape and its controls, with a made-up text and device. Each segment is a level of its own."""

import random
import threading
import time
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from engines.errors import TtsError
from tests.support.processes import until
from tts_cli.pipeline.chunks import Caption, Chunk, Paragraph, Who
from tts_cli.playback import tape as tapes
from tts_cli.playback.actions import ACTIONS
from tts_cli.playback.controls import Controls
from tts_cli.playback.devices import Device
from tts_cli.playback.outline import Outline
from tts_cli.playback.player import Player
from tts_cli.playback.tape import Tape

RATE = 2000
SPEECH = 200  # samples in a segment
NOTHING = np.zeros(0, np.float32)


def caption(index):
    """Three make a paragraph, and nine a chapter."""
    who = Who("made", "up", None, "en")
    paragraph = Paragraph(index // 3, index - index % 3)
    return Caption(f"Number {index}.", "", who, index, index // 9 + 1, paragraph=paragraph, sentence=index)


class Clocked(Device):
    """It plays in real time from a buffer, which is lost if it is cut."""

    rate = RATE
    holds = 0.1

    def __init__(self):
        self.samples = []
        self.runs_dry_at = 0.0

    def write(self, samples):
        time.sleep(max(0, self.runs_dry_at - self.holds - time.monotonic()))
        self.runs_dry_at = max(self.runs_dry_at, time.monotonic()) + len(samples) / RATE
        self.samples.extend(samples)

    def close(self, *, drain):
        unplayed = 0 if drain else round((self.runs_dry_at - time.monotonic()) * RATE)
        del self.samples[len(self.samples) - max(0, unplayed) :]
        self.runs_dry_at = 0.0

    def heard(self, start=0):
        """The segments that sounded, with how many samples of each. A fade's changing levels are passed over."""
        steady = [(level, len(list(run))) for level, run in groupby(np.round(self.samples[start:], 4))]
        runs = [(round(level * 1000) - 1, count) for level, count in steady if level and count > 5]
        return [(index, sum(count for _, count in run)) for index, run in groupby(runs, lambda pair: pair[0])]


class Listener:
    def __init__(self, count, delay=lambda: 0.0, fails_at=None):
        self.count, self.delay, self.fails_at = count, delay, fails_at
        self.made = []
        self.given = []
        self.error = None
        self.device = Clocked()
        self.tape = Tape(self.run(0), RATE, lambda seek, _: self.run(seek.index), threading.Event())
        self.player = Player(self.device, self.tape)
        self.controls = Controls(self.player, Outline(lambda: map(caption, range(count)), lambda: True), 1.0)
        self.thread = threading.Thread(target=self.listen, daemon=True)

    def run(self, first):
        for index in range(first, self.count):
            if index > first:
                yield Chunk(np.zeros(40, np.float32), is_pause=True)
            yield Chunk(NOTHING, begins=caption(index))
            if index == self.fails_at:
                raise TtsError("It broke.")
            self.made.append(index)
            for _ in range(2):
                time.sleep(self.delay())
                yield Chunk(np.full(SPEECH // 2, (index + 1) / 1000, np.float32), 0.001)
            yield Chunk(NOTHING, finishes=caption(index))

    def listen(self):
        try:
            self.given.extend(self.player.play())
        except TtsError as error:
            self.error = error

    def start(self, *, is_paused=False):
        self.player.steer(is_paused=is_paused)
        self.thread.start()
        until(lambda: self.player.caption)
        return self

    def settle(self):
        """Until a pause or a paused move has taken effect."""
        until(lambda: self.player.is_silent and not self.player.steered.is_set() and not self.player.target)

    def finish(self):
        self.controls.do("play")
        until(lambda: not self.thread.is_alive())


def expected(action, index, count):
    direction, _, unit = action.partition("-")
    size = {"": 1, "paragraph": 3, "chapter": 9}[unit]
    there = (index // size + 1) * size if direction == "next" else max(0, index - 1) // size * size
    return there if there < count else index


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))]
)
def test_random_actions_at_random_times_lose_no_sentence_and_status_is_what_sounds(seed, monkeypatch):
    monkeypatch.setattr(tapes, "READ_AHEAD", 0.4)
    monkeypatch.setattr(tapes, "HISTORY", 0.4)
    chance = random.Random(seed)
    delays = random.Random(seed)
    listener = Listener(900, lambda: delays.choice([0, 0, 0.002, 0.03])).start()
    controls, device = listener.controls, listener.device
    targets = []
    steer = listener.player.steer
    listener.player.steer = lambda **how: (targets.extend(filter(None, [how.get("to")])), steer(**how))
    for _ in range(6):
        for _ in range(8):
            time.sleep(chance.choice([0, 0, 0.005, 0.03, 0.12]))
            assert "error" not in controls.answer(chance.choice(list(ACTIONS)))
        controls.do("pause")
        listener.settle()
        index = controls.status()["index"]
        move = chance.choice([action for action in ACTIONS if action.startswith(("next", "back"))])
        index = expected(move, index, listener.count)
        assert controls.answer(move) | {"speed": 1} == {
            "state": "paused",
            "index": index,
            "written": f"Number {index}.",
            "chapter": index // 9 + 1,
            "speed": 1,
        }
        listener.settle()
        start = len(device.samples)
        controls.do("play")
        until(lambda start=start: len(device.heard(start)) > 1)
        controls.do("pause")
        listener.settle()
        sounded = [index for index, _ in device.heard(start)]
        assert sounded[0] == index and abs(sounded[-1] - controls.status()["index"]) <= 1
    listener.player.steer(to=caption(listener.count - 1))
    listener.finish()
    sounded = [index for index, _ in device.heard()]
    moved_to = {target.index for target in targets}
    assert all(after == before + 1 or after in moved_to for before, after in pairwise(sounded))


def test_pauses_lose_no_sample_and_give_each_chunk_once():
    listener = Listener(8).start()
    chance = random.Random(0)
    for _ in range(8):
        time.sleep(chance.uniform(0.05, 0.12))
        listener.controls.do("pause")
        time.sleep(0.03)
        listener.controls.do("play")
    listener.finish()
    heard = listener.device.heard()
    assert [index for index, _ in heard] == listener.made == list(range(8))
    assert all(count >= SPEECH - 10 for _, count in heard)
    assert sum(len(chunk.samples) for chunk in listener.given) == 8 * SPEECH + 7 * 40
    assert [chunk.finishes.index for chunk in listener.given if chunk.finishes] == list(range(8))


def test_a_jump_makes_nothing_that_it_passes_and_going_back_makes_nothing_twice(monkeypatch):
    monkeypatch.setattr(tapes, "READ_AHEAD", 0.3)
    listener = Listener(29).start(is_paused=True)
    until(lambda: listener.tape.is_full)
    opening = list(listener.made)
    with listener.tape.changed:  # as if the keys came in one burst
        for _ in range(3):
            listener.controls.do("next-chapter")
    until(lambda: listener.tape.end == 29)
    listener.controls.do("back")
    listener.finish()
    assert listener.made == [*opening, 27, 28, 26]
    assert [index for index, _ in listener.device.heard()] == [26, 27, 28]


def test_a_faster_pace_shortens_what_was_already_made():
    listener = Listener(3).start(is_paused=True)
    for _ in range(10):
        listener.controls.do("faster")
    listener.finish()
    assert listener.controls.status()["speed"] == 2
    assert [count for _, count in listener.device.heard()] == pytest.approx([SPEECH / 2] * 3, abs=30)


def test_an_error_is_raised_when_the_listener_gets_to_it():
    listener = Listener(5, fails_at=2).start()
    listener.finish()
    assert [index for index, _ in listener.device.heard()] == [0, 1] and str(listener.error) == "It broke."


@pytest.mark.slow
def test_the_tape_holds_a_bounded_amount_however_long_the_text():
    listener = Listener(6000)
    most = 0
    for index in range(0, 6000, 50):
        until(lambda index=index: index in listener.tape.clips)
        listener.tape.move(caption(index))
        most = max(most, len(listener.tape.clips))
    listener.tape.abandon()
    assert most * SPEECH / RATE <= tapes.READ_AHEAD + tapes.HISTORY + 1


@pytest.mark.parametrize("has_head_start", [True, False])
def test_a_dear_first_chunk_sounds_at_once_only_if_the_rest_is_known_to_follow_in_time(has_head_start):
    sentence = replace(caption(0), has_head_start=has_head_start)
    device = Clocked()
    was_heard = []

    def run():
        yield Chunk(NOTHING, begins=sentence)
        yield Chunk(np.full(RATE // 2, 0.1, np.float32), 0.5)
        if has_head_start:
            until(lambda: any(device.samples))
        time.sleep(0.1)
        was_heard.append(any(device.samples))
        yield Chunk(NOTHING, finishes=sentence)

    list(Player(device, Tape(run(), RATE, None, threading.Event())).play())
    assert was_heard == [has_head_start]
