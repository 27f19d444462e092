import json
import zipfile

import numpy as np
import pytest
import soundfile

from engines.lavasr import PUBLISHED
from tests.support.http import call
from tests.support.processes import serving
from tests.support.seeded import agreement
from tts_cli.voices.recordings import decode

HUM = "One two. Three four.", "-v", "hum", "--seed", 1


@pytest.fixture
def local(tiny_lavasr, monkeypatch):
    monkeypatch.setenv("TTS_ENHANCER", str(tiny_lavasr))


def high_share(path):
    spectrum = np.abs(np.fft.rfft(soundfile.read(path)[0])) ** 2
    return spectrum[len(spectrum) // 2 :].sum() / spectrum.sum()


def test_any_engine_comes_out_at_48_khz_with_a_high_band(tts, local):
    (row,) = tts("synth", *HUM, "--enhance", "--json", "-o", "a.wav").rows
    tts("synth", *HUM, "--sample-rate", 48_000, "-o", "b.wav")
    assert row["sample_rate"] == soundfile.info("a.wav").samplerate == 48_000
    assert soundfile.info("a.wav").duration == pytest.approx(soundfile.info("b.wav").duration, abs=0.1)
    assert high_share("a.wav") > 100 * high_share("b.wav")


def test_live_speech_is_the_same_as_a_file(tts, local):
    piped = np.frombuffer(tts("synth", *HUM, "--enhance", "--format", "pcm", "-o", "-").stdout, "<i2")
    tts("synth", *HUM, "--enhance", "-o", "a.wav")
    whole = soundfile.read("a.wav", dtype="int16")[0]
    assert len(piped) == len(whole) and agreement(whole, piped) > 60


def test_a_batch_row_is_made_again_when_the_flag_changes(tts, local, tmp_path):
    (tmp_path / "rows.csv").write_text("id,text\na,One two.\n")

    def run(*flags):
        (row,) = tts("batch", "rows.csv", "-v", "hum", "-o", "out/", "--json", *flags).rows
        return row["status"], row["sample_rate"]

    assert [run(), run("--enhance"), run("--enhance")] == [
        ("ok", 16_000),
        ("ok", 48_000),
        ("skipped", 48_000),
    ]


def test_the_server_enhances_when_asked_and_downloads_nothing_for_it(hub, tiny_lavasr):
    body = {"input": "One two.", "response_format": "wav"}
    with serving("-v", "hum") as server:
        refused = call(server, body | {"enhance": True})
        assert refused.status == 400 and refused.json["error"]["param"] == "enhance" and not hub.gets
    with serving("-v", "hum", "--enhance", "--enhancer", tiny_lavasr) as server:
        replies = [call(server, body | more) for more in ({}, {"enhance": False})]
    assert [reply.headers["X-TTS-Sample-Rate"] for reply in replies] == ["48000", "16000"]


def test_a_voice_that_is_already_at_48_khz_says_so(tts, local, tiny_moss):
    clone = "-m", tiny_moss, "--speaker-file", tiny_moss / "clip.wav", "--set", "frames=3"
    assert "--enhance adds nothing" in tts("synth", "Hi.", *clone, "--enhance", "-o", "a.wav").err


def test_a_denoised_clip_is_what_is_cloned_and_saved(tts, local, tiny_moss):
    clone = "-m", tiny_moss, "--speaker-file", tiny_moss / "clip.wav"
    made = []
    for who in (clone, (*clone, "--denoise"), ("-v", "me")):
        if "me" in who:
            (saved,) = tts("voices", "add", "me", *clone, "--denoise", "--json").rows
        assert tts("synth", "Hi.", *who, "--set", "frames=6", "--seed", 1, "-o", "a.wav").status == 0
        made.append(soundfile.read("a.wav")[0])
    assert not np.array_equal(made[0], made[1]) and np.array_equal(made[1], made[2])
    clip = decode(zipfile.ZipFile(saved["path"]).read("clip.wav"))
    assert clip.seconds == pytest.approx(soundfile.info(clone[-1]).duration, abs=0.001)


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (("--denoise",), "Add --speaker-file"),
        (("--enhancer", "lavasr"), "is for --enhance"),
        (("--enhance", "--enhancer", "lava"), "Did you mean lavasr"),
        (("-m", "lavasr"), "cannot speak"),
    ],
)
def test_a_flag_with_nothing_to_do_is_refused(tts, flags, mention):
    assert tts("synth", "Hi.", *flags, "--dry-run").fails(2, mention)


def test_it_is_listed_counted_pulled_and_then_works_offline(tts, hub, tiny_lavasr):
    hub.add_model(PUBLISHED, tiny_lavasr)
    (row,) = tts("models", "-e", "lavasr", "--json").rows
    dry = json.loads(tts("synth", *HUM, "--enhance", "--dry-run", "--json").err)
    assert (row["kind"], row["on_disk"], row["bytes"]) == ("enhancer", False, dry["download_bytes"])
    assert tts("synth", *HUM, "--enhance", "--offline", "-o", "a.wav").fails(1, "lavasr") and not hub.gets
    assert tts("models", "pull", "lavasr").status == 0
    assert tts("synth", *HUM, "--enhance", "--offline", "-o", "a.wav").status == 0
