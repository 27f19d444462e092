"""Guards, retries and resuming, with an engine that misbehaves on purpose."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import soundfile

from tests.support.outside import ROOT
from tests.support.processes import until
from tests.support.tone import said
from tts_cli.pipeline.stages.tries import segment_seed

LONG = [f"This is the sentence that is called {chr(97 + at)}{chr(97 + at)} in the text." for at in range(26)]
SEED = next(s for s in range(99) if [segment_seed(s, "A flaky one.", at) % 2 for at in (0, 1)] == [1, 0])


@pytest.mark.parametrize(
    ("word", "fault"),
    [
        ("poison", "NaN"),
        ("mute", "silence"),
        ("babble", "did not stop"),
        ("endless", "did not stop"),
        ("clipped", "too soon"),
    ],
)
def test_a_failed_segment_is_retried_then_quoted_and_the_rest_is_made(tts, tone_log, word, fault):
    result = tts("synth", "-e", "tone", f"First one. The {word} one. Last one.", "-o", "a.wav")
    assert result.fails(1, fault, f"The {word} one.", "incomplete-a.wav") and not Path("a.wav").exists()
    assert said(tone_log) == ["First one.", *[f"The {word} one."] * 3, "Last one."]
    assert 0.95 < soundfile.info("a.wav.partial/incomplete-a.wav").duration < 2


def test_ten_failures_in_a_row_end_the_run(tts, tone_log):
    result = tts("synth", "-e", "tone", "A mute one. " * 12, "--temperature", 0, "-o", "a.wav")
    assert result.fails(1, "Giving up after 10") and len(said(tone_log)) == 10


def test_a_retry_has_a_new_seed_but_not_at_temperature_zero(tts, tone_log):
    arguments = "synth", "-e", "tone", "A flaky one.", "--seed", SEED, "-o", "a.wav"
    assert tts(*arguments).status == 0 and len(said(tone_log)) == 2 and os.listdir() == ["a.wav"]
    assert tts(*arguments, "--temperature", 0).fails(1, "silence") and len(said(tone_log)) == 3


def test_live_babble_is_cut_off_and_reported(tts, tone_log):
    result = tts("synth", "-e", "tone", "A babble. The end.", "-o", "-")
    assert result.status == 1 and "A babble." in result.err and said(tone_log) == ["A babble.", "The end."]
    assert len(result.stdout) / 32_000 < 10


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_audio_and_an_edit_costs_one_segment(shell, tts, tone_log):
    Path("a.txt").write_text(" ".join(LONG))
    arguments = "synth", "-e", "tone", "-f", "a.txt", "--set", "rtf=0.02"
    with shell.start(*arguments, "-o", "a.wav", stderr=subprocess.DEVNULL) as run:
        until(lambda: len(list(Path().glob("a.wav.partial/*.take"))) > 15)
        run.kill()
    shutil.copytree("a.wav.partial", "b.wav.partial")
    tone_log.unlink()
    seed = tts(*arguments, "-o", "a.wav", "--resume", "--json").rows[0]["seed"]
    assert 0 < len(said(tone_log)) <= 11
    tts(*arguments, "-o", "whole.wav", "--seed", seed)
    assert Path("a.wav").read_bytes() == Path("whole.wav").read_bytes()
    assert sorted(os.listdir()) == ["a.txt", "a.wav", "b.wav.partial", "whole.wav"]

    Path("a.txt").write_text(" ".join([LONG[0], "Something new.", *LONG[1:12]]))
    tone_log.unlink()
    assert tts(*arguments, "-o", "b.wav", "--resume").status == 0 and said(tone_log) == ["Something new."]


def test_a_version_1_checkpoint_is_resumed_and_a_damaged_segment_is_remade(tts, tone_log):
    for name in "ab":
        shutil.copytree(ROOT / "tests/formats/checkpoint-v1", f"{name}.wav.partial")
    assert tts("synth", "-e", "tone", "Hi. Bye.", "-o", "a.wav", "--resume", "--json").rows[0]["seed"] == 7
    assert said(tone_log) == ["Bye."]
    os.truncate(next(Path("b.wav.partial").glob("*.f32")), 4000)
    tts("synth", "-e", "tone", "Hi. Bye.", "-o", "b.wav", "--resume")
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()


def test_the_longest_legal_name_is_written_set_aside_and_resumed(tts):
    name = "é" * 125 + "a.wav"
    assert tts("synth", "-e", "tone", "Fine. A mute one.", "-o", name).status == 1
    (folder,) = Path().glob("*.partial")
    assert len(list(folder.glob("incomplete-*.wav"))) == 1
    assert tts("synth", "-e", "tone", "Fine.", "-o", name, "--resume").status == 0 and os.listdir() == [name]


@pytest.mark.posix("signals")
def test_ctrl_c_on_a_long_run_mentions_resume(shell):
    arguments = "synth", "-e", "tone", " ".join(LONG * 9), "--set", "rtf=0.02", "-o", "a.wav"
    with shell.start(*arguments, stderr=subprocess.PIPE) as run:
        until(Path("a.wav.partial/state.json").exists)
        run.send_signal(signal.SIGINT)
        assert b"--resume" in run.stderr.read() and run.wait() == 130
