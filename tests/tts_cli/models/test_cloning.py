import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.beeps import RATE, BeepSynthesizer, beeps, logged
from tts_cli.audio.loudness import measure
from tts_cli.voices import saved

pytestmark = pytest.mark.usefixtures("beeps")
SAY = "synth", "Hi.", "-e", "beeps", "-o", "a.wav", "--speaker-file"
LINES = [f"This is the line that is called {name}." for name in "alpha bravo cobra delta eagle fable".split()]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def write_talk(name="talk.wav"):
    """Loud noise, then the lines from second 40, each 1.9 s long and a second apart."""
    noise = np.random.default_rng(0).normal(0, 0.2, 39 * RATE)
    lines = [part for line in LINES for part in (silence(1), beeps(line))]
    soundfile.write(name, np.concatenate([noise, *lines, silence(1)]), RATE)


def test_a_long_recording_gives_a_stretch_of_whole_lines_and_naming_it_gives_the_same(tts):
    write_talk()
    done = tts(*SAY, "talk.wav", "--transcribe")
    (window,) = re.findall(r"Cloning seconds (\S+) of talk.wav", done.err)
    (cloned,) = logged("cloned")
    seconds, text = cloned.split(" ", 1)
    assert 8 <= float(seconds) <= 15.2 and text in " ".join(LINES) and re.fullmatch(r"This .*\.", text)
    assert f"The clip says: {text}" in done.err
    tts(
        "voices",
        "add",
        "me",
        "-e",
        "beeps",
        "--speaker-file",
        "talk.wav",
        "--clip",
        window,
        "--speaker-text",
        text,
    )
    assert logged("cloned")[1] == cloned


def test_a_stretch_that_the_recognizer_is_unsure_of_gives_way_to_a_clear_one(tts):
    for order in (["slurred", "clearly"], ["clearly", "slurred"]):
        lines = [line.replace("called", word) for word in order for line in LINES]
        soundfile.write(
            "talk.wav", np.concatenate([part for line in lines for part in (silence(1), beeps(line))]), RATE
        )
        said = tts(*SAY, "talk.wav", "--transcribe").err
        assert "clearly" in said and "slurred" not in said


def test_without_a_listening_flag_the_stretch_is_found_with_no_recognizer(tts):
    write_talk()
    done = tts(*SAY, "talk.wav")
    assert float(re.findall(r"Cloning seconds ([\d.]+)", done.err)[0]) > 39.5 and not logged("loaded")


def test_listening_moves_a_stretch_whose_long_pause_is_at_a_comma(tts):
    texts = [*LINES[:3], "and this one stops at a comma here,", "but then it goes on to its end.", *LINES[3:]]
    pauses = [1, 0.4, 0.4, 0.4, 1.5, 0.4, 0.4, 0.4]
    parts = [
        part for pause, text in zip(pauses, texts, strict=True) for part in (silence(pause), beeps(text))
    ]
    soundfile.write("talk.wav", np.concatenate([*parts, silence(15)]), RATE)
    unheard = re.findall(r"seconds (\S+)", tts(*SAY, "talk.wav").err)
    heard = re.findall(r"seconds (\S+)", tts(*SAY, "talk.wav", "--transcribe").err)
    assert heard != unheard and re.fullmatch(r"\S+ This .*\.", logged("cloned")[-1])


@pytest.mark.parametrize(
    "name", ["talk.wav", "talk.flac", pytest.param("talk.m4a", marks=pytest.mark.needs("ffmpeg"))]
)
@pytest.mark.parametrize("window", ["42.5-45", "0:42.5 – 0:45"])
def test_clip_names_the_seconds(tts, name, window):
    write_talk("talk.flac" if name == "talk.flac" else "talk.wav")
    if name == "talk.m4a":
        subprocess.run(["ffmpeg", "-v", "error", "-i", "talk.wav", "-c:a", "alac", name], check=True)
    done = tts(
        "voices",
        "add",
        "me",
        "-e",
        "beeps",
        "--speaker-file",
        name,
        "--clip",
        window,
        "--transcribe",
        "--json",
    )
    assert done.rows[0]["transcript"] == saved.find("me").transcript == LINES[1]


def test_a_clip_of_over_30_seconds_is_searched_within(tts):
    talk = np.concatenate([part for line in LINES * 6 for part in (silence(1), beeps(line))])
    soundfile.write("talk.wav", talk, RATE)
    start, end = re.findall(r"seconds ([\d.]+)-([\d.]+)", tts(*SAY, "talk.wav", "--clip", "55-90").err)[0]
    assert 55 <= float(start) < float(end) <= 90


def test_another_clip_of_the_same_file_is_another_voice_to_a_batch(tts):
    write_talk()
    Path("rows.txt").write_text("Hi.\n")
    flags = "batch", "rows.txt", "-o", "out", "-e", "beeps", "--speaker-file", "talk.wav", "--json", "--clip"
    assert [tts(*flags, clip).rows[0]["status"] for clip in ("40-45", "40-45", "45-50")] == [
        "ok",
        "skipped",
        "ok",
    ]


@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        (("--clip", "9"), ("--clip", "12-24")),
        (("--clip", "9-3"), ("later end",)),
        (("--clip", "300-310"), ("ends too soon",)),
        (("--clip", "41-41.5"), ("too short",)),
        (("--speaker-text", "Hello."), ("--clip", "--transcribe")),
        (("--speaker-text", "Hello.", "--transcribe"), ("one of them",)),
        (("--transcribe", "-e", "pocket"), ("--transcribe", "qwen3")),
    ],
)
def test_what_cannot_be_honoured_is_refused(tts, flags, mentions):
    write_talk()
    assert tts(*SAY, "talk.wav", *flags).fails(2, *mentions) and not logged("loaded")


def test_the_flags_need_a_recording_and_a_dry_run_does_not_listen(tts):
    write_talk()
    assert tts(*SAY[:-1], "--transcribe").fails(2, "--speaker-file")
    assert tts(*SAY[:-1], "--clip", "1-5").fails(2, "--speaker-file")
    assert "Cloning seconds" in tts(*SAY, "talk.wav", "--transcribe", "--dry-run").err and not logged(
        "loaded"
    )


def test_a_wrong_transcript_is_warned_of(tts):
    soundfile.write("me.wav", beeps(f"  {LINES[0]}  "), RATE)
    assert "is not what" not in tts(*SAY, "me.wav", "--speaker-text", LINES[0].upper()).err
    assert LINES[0] in tts(*SAY, "me.wav", "--speaker-text", "This is alpha.").err


@pytest.mark.parametrize(
    ("level", "flags", "lufs"), [(0.01, (), -23), (0.01, ("--verbatim",), None), (0.2, (), None)]
)
def test_a_quiet_clip_is_raised_before_it_is_cloned(tts, monkeypatch, level, flags, lufs):
    clips = []
    monkeypatch.setattr(BeepSynthesizer, "encode", lambda self, clip, *rest: clips.append(clip) or {})
    given = beeps(LINES[0], level)
    soundfile.write("me.wav", given, RATE, "FLOAT")
    assert tts(*SAY, "me.wav", *flags).status == 0
    assert measure(clips, RATE) == pytest.approx(lufs or measure([given], RATE), abs=0.1)
