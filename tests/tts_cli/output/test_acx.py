import re
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tts_cli
from tests.support.hearing import SENTENCES
from tests.support.tone import said
from tts_cli.output import acx

SAY = "synth", "-e", "tone", "--preset", "acx"
BOOK = "# One\n\n[pause:3] It was a calm day. [pause:9]\n\n# Two\n\nThen the wind rose.\n"


def by_ffmpeg(path):
    filters = "astats=measure_perchannel=none,silencedetect=n=-60dB:d=0.3,ebur128=peak=true:framelog=verbose"
    command = ["ffmpeg", "-nostdin", "-i", path, "-af", filters, "-f", "null", "-"]
    report = subprocess.run(command, capture_output=True, text=True).stderr
    quiet = [float(each) for each in re.findall(r"silence_duration: (\S+)", report)]
    sizes = subprocess.check_output(
        ["ffprobe", *"-v error -show_entries packet=size -of csv=p=0".split(), path]
    )
    assert "mp3, 44100 Hz, mono, fltp, 192 kb/s" in report and set(re.findall(rb"\d+", sizes)) == {
        b"626",
        b"627",
    }
    return {
        "rms_db": float(re.findall(r"RMS level dB: (\S+)", report)[0]),
        "true_peak_db": float(re.findall(r"  Peak: +(\S+)", report)[0]),
        "noise_db": max(-120, float(re.findall(r"Noise floor dB: (\S+)", report)[0])),
        "head_seconds": quiet[0],
        "tail_seconds": quiet[-1],
    }


def assert_met(row):
    found = by_ffmpeg(row["path"])
    assert -23 <= found["rms_db"] <= -18 and found["true_peak_db"] < -3 and found["noise_db"] < -60
    assert 0.5 <= found["head_seconds"] <= 1 and 1 <= found["tail_seconds"] <= 5
    assert {name: row[name] for name in found} == pytest.approx(found, abs=0.15) and row["missed"] == []


@pytest.mark.needs("ffmpeg", "ffprobe")
def test_each_chapter_meets_the_rules_whatever_pauses_it_had(tts):
    Path("book.md").write_text(BOOK)
    result = tts(*SAY, "-f", "book.md", "-o", "book/", "--json").rows[0]
    assert (
        [row["path"] for row in result["acx"]] == result["files"] == ["book/001-One.mp3", "book/002-Two.mp3"]
    )
    for row in result["acx"]:
        assert_met(row)
    assert sum(row["seconds"] for row in result["acx"]) == pytest.approx(result["audio_seconds"], abs=0.02)


@pytest.mark.needs("ffmpeg", "ffprobe")
@pytest.mark.parametrize("engine", ["piper", "kokoro"])
@pytest.mark.slow
def test_real_voices_meet_the_rules(tts, engine, piper, kokoro):
    voice = ("-m", kokoro) if engine == "kokoro" else ("-e", engine)
    done = tts(
        "synth", " ".join(SENTENCES[:3]), *voice, "--seed", 1, "--preset", "acx", "-o", "a.mp3", "--json"
    )
    assert_met(done.rows[0]["acx"][0])


def test_subtitles_and_events_count_the_opening_margin(tts):
    rows = tts(*SAY, "[pause:2] Hello there.", "-o", "a.mp3", "--subtitles", "a.srt", "--events").rows
    assert "00:00:00,700 --> 00:00:01,300" in Path("a.srt").read_text()
    assert rows[1]["start"] == 0.66 and rows[-1]["acx"][0]["head_seconds"] == pytest.approx(0.7, abs=0.03)


def test_a_rule_that_is_missed_is_named_and_the_audio_is_kept(tts):
    text = "Hi. [pause:20] So."
    assert tts(*SAY, text, "-o", "a.mp3").fails(1, "a.mp3", "RMS", "from -23 to -18")
    assert soundfile.info("a.mp3").duration > 22
    end = tts(*SAY, "[pause:1] Hi. [pause:20] So.", "-o", "a.mp3", "--events").rows[-1]
    assert (end["status"], end["path"], end["acx"][0]["missed"]) == ("failed", "a.mp3", ["RMS"])


def test_every_rule_can_be_missed():
    noise = np.random.default_rng(0).uniform(-0.8, 0.8, 22_050).astype(np.float32)
    soundfile.write("a.mp3", noise, 22_050)
    row = acx.measure(Path("a.mp3"))
    assert row["missed"] == [rule.name for rule in acx.RULES if rule.name != "length"]
    length = next(rule for rule in acx.RULES if rule.name == "length")
    assert length.is_met(7200) and not length.is_met(7201)
    assert all(name in acx.complaint([row, row]) for name in (*row["missed"], "as does one more"))


def test_one_file_of_several_chapters_is_told(tts):
    Path("book.md").write_text(BOOK)
    done = tts(*SAY, "-f", "book.md", "-o", "a.mp3")
    assert done.status == 0 and "ACX wants a file for each" in done.err


@pytest.mark.parametrize(
    "flags",
    [
        "-o a.wav",
        "-o -",
        "-o a/ --format flac",
        "-o a.mp3 --sample-rate 48000",
        "-o a.mp3 --bitrate 128k",
        "-o a.mp3 --bitrate 200k",
        "-o a.mp3 --loudness -20",
        "-o a.mp3 --volume 2",
        "-o a.mp3 --verbatim",
    ],
)
def test_what_contradicts_the_preset_is_refused_first(tts, tone_log, flags):
    assert tts(*SAY, "Hi.", *flags.split()).fails(2, "--preset acx")
    assert not said(tone_log) and not list(Path().iterdir())


def test_what_agrees_is_taken_and_defaults_give_way(tts, monkeypatch):
    monkeypatch.setenv("TTS_LOUDNESS", "-10")
    monkeypatch.setenv("TTS_BITRATE", "64k")
    flags = "--bitrate", "256k", "--sample-rate", 44_100, "--format", "mp3", "--json"
    row = tts(*SAY, "Hello there.", "-o", "a.mp3", *flags).rows[0]["acx"][0]
    assert (row["kbps"], row["missed"]) == (256, [])
    assert tts("speak", "Hi.", "--preset", "acx").fails(2, "-o FILE")
    monkeypatch.setenv("TTS_PRESET", "acx")
    assert "acx" not in tts(*SAY[:3], "Hi.", "-o", "a.wav", "--json").rows[0]
    assert (
        tts_cli.synthesize_to_file("Hello there.", "b.mp3", engine="tone", preset="acx")["acx"][0]["kbps"]
        == 192
    )


def test_real_speech_keeps_its_waves(speech):
    """What is left when each 20 ms is given its best gain is the distortion."""
    samples = soundfile.read(speech(44_100), dtype="float32")[0][: 882 * 300]
    made = np.concatenate(list(acx.mastered(lambda: [samples], 44_100)))
    before, after = samples.reshape(-1, 882), made.reshape(-1, 882)
    gains = (before * after).sum(1) / (np.square(before).sum(1) + 1e-12)
    assert 10 * np.log10(np.square(after - gains[:, None] * before).sum() / np.square(after).sum()) < -35


def test_memory_does_not_grow_with_the_chapter():
    second = np.random.default_rng(0).laplace(0, 0.05, 8000).astype(np.float32)
    peaks = []
    for seconds in (20, 20, 200):
        tracemalloc.start()
        made = acx.mastered(lambda seconds=seconds: (second for _ in range(seconds)), 8000)
        assert acx.levels_of(made, 8000).seconds == seconds
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_speak_leaves_delivery_to_synth(tts):
    assert tts("speak", "-e", "tone", "Hi.", "--preset", "acx", "-o", "a.mp3").fails(2, "tts synth")
    assert tts("speak", "-e", "tone", "Hi.", "-o", "a.epub").fails(2, "tts synth")
