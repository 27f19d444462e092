import os
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

from engines import languages, registry
from engines.contract import HubFile, Model, Voice
from engines.errors import TtsError
from tests.support.tone import WHISTLES, Tone, ToneSynthesizer, said
from tts_cli.playback import devices
from tts_cli.text.detection import detect
from tts_cli.voices.sample_lines import COUNTING, sample_line

WEIGHTS = HubFile("tone/far", "weights.bin", "a" * 40, 3_000_000)


def pitch(samples, rate):
    return np.argmax(np.abs(np.fft.rfft(samples))) * rate / len(samples)


def listed(monkeypatch, *models):
    monkeypatch.setattr(Tone, "models", lambda self: list(models))


@pytest.fixture
def far(hub, monkeypatch):
    """One voice that is here, and two that share a download."""
    hub.add(WEIGHTS, b"weights")
    remote = Model("far", ("en",), "MIT", {"weights": WEIGHTS}, (Voice("yon", "en"), Voice("thither", "en")))
    listed(monkeypatch, remote, Model("near", ("en",), "MIT", {}, (Voice("hither", "en"),)))
    return hub


@pytest.fixture
def played(monkeypatch):
    """The samples that each opening of the sound device has had."""
    openings = []

    class Tape(devices.Device):
        rate = 24_000
        continuous = False

        def __init__(self, name):
            self.samples = []
            openings.append(self.samples)

        def write(self, samples):
            self.samples.extend(samples)

        def close(self, *, drain):
            pass

    monkeypatch.setattr(devices, "open_device", Tape)
    return openings


def test_each_voice_is_played_in_turn_and_named(tts, played):
    done = tts("voices", "try", "shrill", "piping", "Good day.")
    assert (done.status, done.out) == (0, "shrill  (tone, en)\npiping  (tone, eo)\n")
    pitches = [pitch(samples, 24_000) for samples in played if samples]
    assert pitches == pytest.approx(list(WHISTLES.values()), abs=5)


def test_a_folder_gets_a_file_for_each_voice(tts):
    done = tts("voices", "-m", "whistle", "try", "-o", "out", "--format", "flac", "Good day.")
    assert done.out.replace(os.sep, "/").split() == ["out/tone-shrill.flac", "out/tone-piping.flac"]
    pitches = [pitch(*soundfile.read(path)) for path in done.out.split()]
    assert pitches == pytest.approx(list(WHISTLES.values()), abs=5)


def test_a_saved_voice_is_found_and_tried(tts, tiny_qwen3):
    base = tiny_qwen3 / "0.6B-Base"
    tts("voices", "add", "Grandpa Jö", "-m", base, "--speaker-file", base / "clip.wav", "-l", "de")
    (row,) = tts("voices", "try", "Grandpa Jö", "--dry-run", "--json").rows
    assert (row["name"], row["text"], row["gender"]) == ("Grandpa Jö", sample_line("de"), None)


def test_the_configs_own_voice_does_not_replace_those_tried(tts, home):
    (home / "config.toml").write_text('voice = "ff_siwis"\nlang = "fr"\n')
    assert tts("voices", "try", "piping", "Good day.", "-o", "out").status == 0
    assert pitch(*soundfile.read("out/tone-piping.wav")) == pytest.approx(WHISTLES["piping"], abs=5)


def test_with_no_text_the_line_is_in_the_language_that_is_spoken(tts, tone_log):
    tts("voices", "try", "-v", "hum", "-o", "out")
    tts("voices", "try", "-v", "hum", "--lang", "German", "-o", "out")
    assert " ".join(said(tone_log)) == f"{sample_line('en')} {sample_line('de')}"
    assert tts("voices", "try", "piping", "--dry-run", "--json").rows[0]["text"] == COUNTING


def test_every_built_in_language_has_a_line_that_is_in_it():
    engines = [engine for engine in registry.installed() if engine.name != "tone"]
    codes = {languages.family(tag) for e in engines for model in e.models() for tag in model.languages}
    for code in codes - {"auto"}:
        line = sample_line(code)
        assert line != COUNTING and languages.written_in(code, languages.script_of(line)), code
        assert detect(f"{line} {line}") in ("zh" if code == "yue" else code, None)


@pytest.mark.parametrize(
    "arguments, text",
    [
        (["shrill"], sample_line("en")),
        (["shrill", "english"], sample_line("en")),
        (["shrill", "English."], "English."),
        (["shrill", "Hi"], "Hi"),
        (["shrill", "Hello"], "Hello"),
        (["shrill", "german shepherds"], "german shepherds"),
    ],
)
def test_the_last_argument_is_the_text_unless_it_finds_voices(tts, arguments, text):
    rows = tts("voices", "try", "--dry-run", "--json", *arguments).rows
    assert [(row["name"], row["text"]) for row in rows] == [("shrill", text)]


def test_without_the_flag_it_says_what_it_would_download_and_fetches_nothing(tts, far, home):
    (home / "config.toml").write_text("allow-downloads = true\n")
    done = tts("voices", "try", "tone", "-o", "out", "--json")
    assert {row["name"]: row["status"] for row in done.rows} == {
        "yon": "skipped",
        "thither": "skipped",
        "hither": "ok",
    }
    assert done.status == 0 and "yon, thither. --download would fetch about 3 MB" in done.err
    assert tts("voices", "try", "yon", "-o", "out").fails(1, "yon", "--download", "3 MB")
    assert tts("voices", "try", "yon", "--download", "--dry-run", "--json").rows[0]["download_bytes"] == 3e6
    assert os.listdir("out") == ["tone-hither.wav"] and not far.heads


@pytest.mark.parametrize("config, text", [("verify = true", "Good day."), ("", "[voice:yon] Good day.")])
def test_neither_the_config_nor_the_text_starts_a_download(tts, far, home, config, text):
    (home / "config.toml").write_text(config)
    assert tts("voices", "try", "hither", text, "-o", "out").status == 1 and not far.heads


def test_with_the_flag_it_downloads_after_trying_what_is_here(tts, far):
    done = tts("voices", "try", "tone", "--download", "-o", "out")
    assert done.out.replace(os.sep, "/").split() == [
        "out/tone-hither.wav",
        "out/tone-yon.wav",
        "out/tone-thither.wav",
    ]
    assert done.status == 0 and len(far.gets) == 1


def test_nothing_is_downloaded_if_it_could_not_be_played(tts, far, monkeypatch):
    def refuse(name):
        raise TtsError("No sound output.")

    monkeypatch.setattr(devices, "open_device", refuse)
    assert tts("voices", "try", "yon", "--download").fails(1, "No sound output") and not far.heads


def test_a_voice_that_fails_leaves_no_file_and_does_not_stop_the_next(tts, monkeypatch):
    stream = ToneSynthesizer.stream

    def endless_hum(self, segment, voice, sampling):
        return (yield from stream(self, segment, voice, sampling)) and voice.voice != "hum"

    monkeypatch.setattr(ToneSynthesizer, "stream", endless_hum)
    done = tts("voices", "try", "-m", "hum", "Good day.", "-o", "out", "--json")
    assert [row["status"] for row in done.rows] == ["error", "ok"]
    assert done.status == 1 and os.listdir("out") == ["tone-javert.wav"]


def test_odd_names_stay_in_the_folder_and_apart(tts, monkeypatch):
    voices = tuple(Voice(name, "en") for name in ("../up", "a b", "A/b", "long" * 100))
    listed(monkeypatch, Model("odd", ("en",), "MIT", {}, voices))
    assert tts("voices", "try", "tone", "Good day.", "-o", "out").status == 0
    assert os.listdir() == ["out"] and len({name.casefold() for name in os.listdir("out")}) == 4


@pytest.mark.parametrize(
    "line, mention",
    [
        ("germna", "Did you mean german"),
        ("thai", "No voice matches"),
        ("klingon --download", "full stop"),
        ("Good day to you", "in quotes"),
        ("-v nobody", "Unknown voice"),
        ("tone --gender male", "No voice matches"),
        ("tone --set pace=1 -o out", "pace"),
        ("tone Привет! -o out", "Cyrillic"),
        ("tone -o all.wav", "folder"),
        ("tone -o -", "folder"),
        ("tone -o no/such", "parent"),
        ("tone --format mp3", "-o DIR"),
        ("tone -o out --audio-device 1", "--audio-device"),
        ("tone --download --offline", "--offline"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_done(tts, hub, line, mention):
    assert tts("voices", "try", *line.split()).fails(2, mention)
    assert not os.listdir() and not hub.heads


def test_a_dry_run_imports_nothing_heavy(shell):
    done = shell("voices", "try", "german", "--dry-run", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", done.err))
    assert "Stimme" in done.out and "click" in imported
    assert not imported & {"torch", "onnxruntime", "numpy", "sounddevice"}


@pytest.mark.slow
def test_real_voices_say_the_line(tts, piper, kokoro):
    from tests.support.hearing import hear, word_errors

    assert tts("voices", "try", "en_US-ljspeech-medium", "-o", "out", "--seed", "1").status == 0
    assert tts("voices", "try", "-m", kokoro, "british", "george", "-o", "out").status == 0
    paths = sorted(Path("out").iterdir())
    assert [path.stem for path in paths] == ["kokoro-bm_george", "piper-en_US-ljspeech-medium"]
    for path in paths:
        samples, rate = soundfile.read(path, dtype="float32")
        assert word_errors([sample_line("en")], hear([samples], rate)) == 0
