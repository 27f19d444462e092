"""`tts speak` into a PulseAudio null sink, recorded with parec."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.hearing import SENTENCES, hear, word_errors
from tests.support.processes import until
from tests.support.sound import NEEDS, RATE, only, sounds, wait_for_sound
from tts_cli.config.runtime_dir import meeting_place
from tts_cli.warm import process as warm_process

pytestmark = [
    pytest.mark.slow,
    pytest.mark.needs(*NEEDS),
]


def test_the_recording_holds_every_word_and_the_copy_is_kept(shell, piper, recording):
    done = shell("speak", "-e", "piper", "--seed", 1, " ".join(SENTENCES[:3]), "-o", "copy.wav")
    assert done.status == 0, done.err
    time.sleep(0.2)
    assert word_errors(SENTENCES[:3], hear([np.trim_zeros(recording())], RATE)) <= 0.05
    copy, rate = soundfile.read("copy.wav")
    assert np.square(recording()).sum() / RATE == pytest.approx(np.square(copy).sum() / rate, rel=0.02)


@pytest.mark.parametrize(
    ("player", "rtf"), [(None, 0), (None, 0.7), (None, 1.6), ("paplay", 1.6), ("aplay", 0)]
)
def test_sentences_are_whole_to_the_tail_even_from_a_slow_engine(shell, recording, monkeypatch, player, rtf):
    if player:
        only(monkeypatch, player)
    text = "This lasts a second. And this one lasts for one second longer"
    done = shell("speak", "-e", "tone", "--set", f"rtf={rtf}", text)
    assert done.status == 0, done.err
    time.sleep(0.2)
    assert sounds(recording()) == pytest.approx([1, 2], abs=0.015)


@pytest.mark.parametrize("player", [None, "paplay"])
def test_ctrl_c_silences_it_at_once(shell, recording, monkeypatch, player):
    if player:
        only(monkeypatch, player)
    run = shell.start("speak", "-e", "tone", "word " * 200, "-o", "copy.wav")
    wait_for_sound(recording, run)
    run.send_signal(signal.SIGINT)
    played = len(recording())
    assert run.wait(10) == 130 and not list(Path().glob("*copy.wav*"))
    time.sleep(1)
    assert len(recording()) > played + RATE // 2 and not sounds(recording()[played + RATE * 3 // 10 :])


def test_endless_input_is_read_only_a_bounded_way_ahead(shell, recording):
    yes = subprocess.Popen(["yes", "Hi."], stdout=subprocess.PIPE)
    run = shell.start("speak", "-e", "tone", stdin=yes.stdout, stderr=subprocess.DEVNULL)

    def kilobytes():
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text())[1])

    wait_for_sound(recording, run)
    time.sleep(1)
    before = kilobytes()
    time.sleep(3)
    grown = kilobytes() - before
    run.kill()
    yes.kill()
    assert grown < 2000


def test_an_unknown_device_is_refused_with_the_list(shell, recording):
    assert shell("speak", "-e", "tone", "Hi.", "--audio-device", "gramophone").fails(
        2, "gramophone", "default"
    )
    assert shell("speak", "-e", "tone", "Hi.", "--audio-device", "default").status == 0


def test_with_no_way_to_play_the_package_is_named_and_synth_still_works(shell, monkeypatch):
    only(monkeypatch)
    assert shell("speak", "-e", "tone", "Hi.").fails(1, "libportaudio2")
    assert shell("synth", "-e", "tone", "Hi.", "-o", "a.wav").status == 0


def test_afplay_is_given_a_file_for_each_sentence(shell, monkeypatch):
    only(monkeypatch, "wc")
    Path("afplay").write_text('#!/bin/sh\nwc -c < "$1" >> played\n')
    Path("afplay").chmod(0o755)
    assert shell("speak", "-e", "tone", "This lasts a second. This lasts a second.").status == 0
    assert [round(int(size) / 2 / RATE) for size in Path("played").read_text().split()] == [1, 1]


def test_a_warm_process_gives_the_speaker_every_sentence(shell, recording, tone_log):
    try:
        assert (
            shell("speak", "-e", "tone", "This lasts a second. Short one.", "--keep-warm", "1m").status == 0
        )
        assert tone_log.read_text().startswith(f"{warm_process.owner()} ")
    finally:
        warm_process.stop()
    time.sleep(0.2)
    assert sounds(recording()) == pytest.approx([1, 0.5], abs=0.06)


def test_overlapping_calls_take_turns(shell, recording):
    with shell.start(
        "speak", "-e", "tone", "This one lasts for two seconds, in total", stderr=subprocess.DEVNULL
    ) as first:
        wait_for_sound(recording, first)
        assert shell("speak", "-e", "tone", "Short one.").status == 0
    time.sleep(0.2)
    assert first.returncode == 0 and sounds(recording()) == pytest.approx([2, 0.5], abs=0.06)


@pytest.mark.parametrize("command", ["stop", "speak -e tone --interrupt Hi."])
def test_the_speaker_and_those_waiting_can_be_cut_off(shell, recording, command):
    runs = [
        shell.start("speak", "-e", "tone", "On and on. " * 200, stderr=subprocess.DEVNULL) for _ in range(2)
    ]
    wait_for_sound(recording, runs[0])
    until(lambda: len(list(meeting_place().glob("turn-*"))) == 2)
    assert shell(*command.split()).status == 0 and [run.wait() for run in runs] == [130, 130]


def test_a_killed_call_does_not_keep_its_turn(shell, recording):
    with shell.start("speak", "-e", "tone", "On and on. " * 200, stderr=subprocess.DEVNULL) as run:
        wait_for_sound(recording, run)
        run.kill()
    assert shell("speak", "-e", "tone", "Hi.").status == 0 and not list(meeting_place().glob("turn-*"))


@pytest.mark.parametrize(("player", "flags"), [(None, ()), ("paplay", ()), (None, ("--keep-warm", "1m"))])
def test_a_stop_in_the_third_sentence_reports_two_as_heard(shell, recording, monkeypatch, player, flags):
    if player:
        only(monkeypatch, player)
    text = "This lasts a second. This lasts a second. And this one lasts for a good three seconds, to its very end. No."
    try:
        with shell.start("speak", "-e", "tone", text, "--events", *flags, stdout=subprocess.PIPE) as run:
            for line in run.stdout:
                if json.loads(line).get("index") == 2:
                    break
            assert sounds(recording())[:2] == pytest.approx([1, 1], abs=0.06), "it came when the listener did"
            assert shell("stop").status == 0
            (end,) = map(json.loads, run.stdout)
    finally:
        warm_process.stop()
    assert (run.returncode, end["event"], end["status"], end["heard"]) == (130, "end", "interrupted", 2)
