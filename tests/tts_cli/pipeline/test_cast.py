"""Several voices and languages in one run."""

import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tts_cli
from engines import machine
from tests.support.tone import Tone, WhistleSynthesizer, said
from tts_cli.audio.loudness import measure
from tts_cli.config.settings import Settings
from tts_cli.pipeline.stages.levels import TARGET, amplified
from tts_cli.planning import others
from tts_cli.planning.plan import make_plan
from tts_cli.text.marks import VoiceChange
from tts_cli.text.segments import CLAUSE_PAUSE, SENTENCE_PAUSE

PLAY = (
    "HOST: Welcome back to the show.\nGUEST: Thanks for having me\nHOST: So, why bees?\nGUEST: By accident.\n"
)
CAST = "--cast", "HOST=hum", "--cast", "GUEST=shrill"


def cues(audio, subtitles):
    """Each cue's text and samples."""
    samples, rate = soundfile.read(audio, dtype="float32")
    times = re.findall(r"00:00:(\S+) --> 00:00:(\S+)\n(.*)", Path(subtitles).read_text())
    return [(text, samples[int(float(start) * rate) : int(float(end) * rate)]) for start, end, text in times]


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.fixture
def who(tts):
    """The voice and language of each segment."""

    def rows(*arguments):
        result = tts("synth", "--dry-run", "--json", *arguments)
        assert result.status == 0, result.err
        return [f"{row['voice']} {row['lang']}" for row in result.rows]

    return rows


@pytest.fixture
def loads(monkeypatch, unload):
    names = []
    load = Tone.load

    def counted(self, model, files, runtime):
        names.append(model.name)
        return load(self, model, files, runtime)

    unload()
    monkeypatch.setattr(Tone, "load", counted)
    return names


def test_two_models_share_a_file_at_the_higher_rate_and_one_loudness(tts, loads):
    result = tts("synth", PLAY, *CAST, "--seed", 1, "-o", "a.wav", "--subtitles", "a.vtt", "--json").rows[0]
    assert [each["voice"] for each in result["voices"]] == ["hum", "shrill"]
    assert result["sample_rate"] == 24_000 and loads == ["hum", "whistle"]
    texts, lines = zip(*cues("a.wav", "a.vtt"), strict=True)
    assert texts[:2] == ("<v HOST>Welcome back to the show.", "<v GUEST>Thanks for having me")
    assert [int(pitch(line, 24_000) + 1) // 100 for line in lines] == [2, 9, 2, 9]
    assert [measure([line], 24_000) for line in lines] == pytest.approx([TARGET] * 4, abs=1)


def test_one_voice_is_left_as_it_was_made():
    plain = tts_cli.synthesize("One. Two.", voice="shrill").samples
    assert np.abs(plain).max() == pytest.approx(0.05, rel=0.01)
    assert np.array_equal(tts_cli.synthesize("One. [voice:shrill] Two.", voice="shrill").samples, plain)


def test_a_voice_that_comes_as_a_surprise_is_brought_to_the_first():
    audio = tts_cli.synthesize(iter(["The first line.\n\n", "[voice:shrill] The other one."]), voice="hum")
    first, second = np.array_split(audio.samples, 2)
    assert audio.sample_rate == 16_000 and pitch(second, 16_000) == pytest.approx(900, abs=3)
    assert np.abs(first).max() == pytest.approx(0.3, rel=0.01)
    assert measure([second], 16_000) == pytest.approx(measure([first], 16_000), abs=1)


def test_a_file_decodes_each_models_lines_side_by_side(tts, monkeypatch):
    groups = []
    synthesize = WhistleSynthesizer.synthesize

    def watched(self, segments, voice, sampling):
        groups.append([segment.spoken for segment in segments])
        return synthesize(self, segments, voice, sampling)

    monkeypatch.setattr(WhistleSynthesizer, "synthesize", watched)
    assert tts("synth", PLAY, *CAST, "-o", "a.wav").status == 0
    assert groups == [["Thanks for having me", "By accident."]]


def test_models_that_do_not_fit_together_take_turns_and_give_the_same_audio(tts, loads, monkeypatch, unload):
    arguments = "synth", PLAY * 5, "--cast", "HOST=shrill", "--cast", "GUEST=hum", "--seed", 1
    tts(*arguments, "-o", "roomy.wav")
    loads.clear()
    unload()
    monkeypatch.setattr(machine, "memory", lambda: 2e8)
    assert tts(*arguments, "-o", "crowded.wav").status == 0
    assert Path("crowded.wav").read_bytes() == Path("roomy.wav").read_bytes()
    assert loads == ["whistle", "hum"]


def test_a_change_inside_a_sentence_gets_a_short_pause_and_keeps_its_punctuation(spoken):
    text = "She said [voice:shrill]yes[voice:default], and left."
    assert spoken(text, "-v", "hum") == ["She said", "yes,", "and left."]
    within = tts_cli.synthesize("One two [voice:shrill] three.", voice="hum").seconds
    between = tts_cli.synthesize("One to. [voice:shrill] Three.", voice="hum").seconds
    assert between - within == pytest.approx(SENTENCE_PAUSE - CLAUSE_PAUSE, abs=0.01)


def test_a_named_voice_takes_nothing_from_the_requests_clip_or_style(who):
    assert who("One. [voice:ryan] Two.", "--instruct", "A sailor.")[1] == "ryan en"
    result = others.for_voice(make_plan(Settings.of({"instruct": "A sailor."})), VoiceChange("ryan"))
    assert result.request.instruct is None


def test_a_gain_never_clips():
    louder = amplified(np.linspace(-1, 1, 201, dtype=np.float32), 6)
    assert np.abs(louder).max() <= 1 and (np.diff(louder) >= 0).all()
    assert louder[110] == pytest.approx(0.2, rel=0.01)


def test_resuming_does_not_take_one_voices_line_for_anothers(tts, tone_log):
    assert tts("synth", "Yes. [voice:tone:javert] No. A mute one.", "-v", "hum", "-o", "a.wav").status == 1
    tone_log.unlink()
    assert (
        tts("synth", "Yes. No. [voice:tone:javert] No.", "-v", "hum", "-o", "a.wav", "--resume").status == 0
    )
    assert said(tone_log) == ["No."]


def test_a_label_is_shown_in_srt(tts):
    tts("synth", PLAY, *CAST, "-o", "a.wav", "--subtitles", "a.srt")
    assert "\nGUEST: By accident.\n" in Path("a.srt").read_text()


def test_prosody_changes_the_pace_and_the_volume(tts):
    text = '<speak>Just one. <prosody rate="50%" volume="-6dB">Just one.</prosody></speak>'
    tts("synth", text, "-v", "hum", "-o", "a.wav", "--subtitles", "a.vtt")
    (_, plain), (_, changed) = cues("a.wav", "a.vtt")
    assert len(changed) / len(plain) == pytest.approx(2, rel=0.15)
    assert changed.std() / plain.std() == pytest.approx(0.5, rel=0.15)


@pytest.mark.parametrize(
    ("name", "mention"),
    [
        ("shril", "shrill"),
        ("voice.onnx", "only a listed or saved"),
        ("./voice.onnx", "only a listed or saved"),
        ("owner/name", "only a listed or saved"),
    ],
)
def test_every_voice_is_checked_before_any_is_loaded(tts, loads, hub, name, mention):
    Path("voice.onnx").touch()
    Path("a.txt").write_text("Fine.\n" * 2000 + f"[voice:{name}] Not so.")
    assert tts("synth", "-f", "a.txt", "-v", "hum", "-o", "a.wav").fails(2, "a.txt, line 2001", mention)
    assert not loads and not hub.requests


def test_a_cast_is_checked_and_an_unused_label_is_named(tts):
    assert tts("synth", "Hi.", "-v", "hum", "--cast", "A=shril", "-o", "a.wav").fails(2, "--cast A", "shrill")
    assert (
        "--cast A was not used" in tts("synth", "Hi.", "-v", "hum", "--cast", "A=shrill", "-o", "a.wav").err
    )


def test_the_configs_cast_yields_to_the_flags(who, home):
    (home / "config.toml").write_text('[cast]\nHost = "tone:javert"\nGuest = "piping"')
    assert who(PLAY, "--cast", "GUEST=shrill")[:2] == ["javert en", "shrill en"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. [lang:de] Zwei. [lang:default] Three.", ["hum en", "hum de", "hum en"]),
        ("One. [lang:eo] Du. [voice:default] Three.", ["hum en", "piping eo", "hum en"]),
        ("[voice:shrill] One. [lang:eo] Du.", ["shrill en", "shrill eo"]),
        ("[lang:eo] Unu. [voice:tone:javert] Du.", ["piping eo", "javert en"]),
    ],
)
def test_a_language_keeps_the_voice_if_its_model_can(who, text, expected):
    assert who(text, "-v", "hum") == expected


def test_a_change_of_voice_for_a_language_is_announced(tts):
    result = tts("synth", "One. [lang:eo] Du.", "-v", "hum", "-o", "a.wav")
    assert "tone piping speaks the text in eo" in result.err


def test_the_main_voice_reads_a_language_whose_own_cannot_be_had(tts, hub, tone_log):
    result = tts("synth", "One. [lang:fr] Deux. [lang:default] Three.", "-v", "hum", "-o", "a.wav")
    assert result.status == 0 and said(tone_log) == ["One.", "Deux.", "Three."]
    assert "No voice for fr can be had, so tone hum reads" in result.err


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("-e", "tone"), ["hum en", "hum de", "piping eo"]),
        (("-v", "hum"), ["hum en", "hum de", "hum en"]),
        (("-e", "tone", "-l", "en"), ["hum en"]),
    ],
)
def test_attributes_do_not_override_what_was_typed(who, flags, expected):
    Path("a.html").write_text(
        '<html lang="en"><p>A <i lang="de">Haus</i>.<p lang="de">Das ist gut.<p lang="eo">Tio estas bona.'
    )
    assert [key for key, _ in groupby(who("-f", "a.html", *flags))] == expected


def test_numbers_are_read_in_the_language_of_their_part(spoken):
    assert spoken("Take 21. [lang:de] Nimm 21.", "-v", "hum") == ["Take twenty-one.", "Nimm einundzwanzig."]


def test_a_batch_row_is_made_again_when_its_cast_changes(tts):
    Path("a.txt").write_text("HOST: Hello.\nPlain.\n")

    def statuses(voice):
        result = tts("batch", "a.txt", "-o", "out", "-v", "hum", "--cast", f"HOST={voice}", "--json")
        return [row["status"] for row in sorted(result.rows, key=lambda row: row["id"])]

    assert statuses("shrill") == ["ok", "ok"]
    assert statuses("shrill") == ["skipped", "skipped"]
    assert statuses("piping") == ["ok", "skipped"]
    assert pitch(*soundfile.read("out/0001.wav")) == pytest.approx(600, abs=5)


def test_only_an_engine_that_reads_digits_in_a_language_is_left_them(spoken):
    assert spoken("У нас 21 книга.", "-e", "qwen3", "-l", "ru") == ["У нас 21 книга."]
    assert spoken("У нас 21 книга.", "-e", "piper", "-l", "ru") == ["У нас двадцать одна книга."]
    assert spoken("Es sind 21.", "-e", "qwen3", "-l", "de") == ["Es sind einundzwanzig."]


@pytest.mark.parametrize(("language", "said"), [("en", "two point four"), ("de", "zwei Punkt vier")])
def test_a_sections_number_keeps_its_point(spoken, language, said):
    assert spoken("## 2.4. Wind", "--input-format", "markdown", "-v", "hum", "-l", language)[0].startswith(
        said
    )
