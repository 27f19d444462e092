"""Saved voices, and designed voices over long texts."""

import gc
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

from engines.qwen3.synthesizer import Qwen3Synthesizer
from tests.support.outside import ROOT
from tts_cli.voices import saved

TRANSCRIPT = "We painted the fence."


@pytest.fixture
def say(tts):
    def run(*flags, text="Hello there."):
        done = tts("synth", text, *flags, "--set", "frames=14", "--seed", 1, "-o", "a.wav")
        assert done.status == 0, done.err
        return soundfile.read("a.wav")[0]

    return run


@pytest.fixture
def clone(tiny_qwen3):
    base = tiny_qwen3 / "0.6B-Base"
    return "-m", base, "--speaker-file", base / "clip.wav", "--speaker-text", TRANSCRIPT


@pytest.fixture
def encodings(monkeypatch):
    """Each clip and transcript that Qwen3 encodes."""
    encode, calls = Qwen3Synthesizer.encode, []
    monkeypatch.setattr(
        Qwen3Synthesizer, "encode", lambda self, *given: calls.append(given) or encode(self, *given)
    )
    return calls


def test_a_saved_voice_speaks_like_its_clip_with_no_re_encoding(tts, say, clone, encodings):
    direct = say(*clone)
    assert tts("voices", "add", "Grandpa Jö", *clone).status == 0
    encodings.clear()
    assert np.array_equal(say("--voice", "GRANDPA JÖ"), direct) and not encodings
    row = tts("voices", "--json").rows[0]
    assert (row["name"], row["engine"], row["saved"], row["on_disk"]) == ("Grandpa Jö", "qwen3", True, True)
    assert not any(row["saved"] for row in tts("voices", "-e", "piper", "--json").rows)
    assert tts("synth", "Hi.", "-v", "grandpa jö", "-e", "piper", "--dry-run").fails(2, "cannot clone")


def test_it_serves_another_size_after_one_encoding_and_pocket_too(
    tts, say, clone, tiny_qwen3, small_pocket, encodings
):
    tts("voices", "add", "me", *clone)
    larger = ("-m", tiny_qwen3 / "1.7B-Base")
    direct = say(*clone[2:], *larger)
    encodings.clear()
    assert all(np.array_equal(say("-v", "me", *larger), direct) for _ in range(2)) and len(encodings) == 1
    assert np.array_equal(say("-v", "me", "-m", small_pocket), say(*clone[2:4], "-m", small_pocket))


def test_it_is_replaced_only_by_force_and_can_be_removed(tts, clone):
    tts("voices", "add", "me", *clone)
    before = saved.require("me").read_bytes()
    assert tts("voices", "add", "ME", *clone[:4]).fails(2, "--force")
    assert tts("voices", "add", "me", *clone[:3], "gone.wav", "--force").fails(2, "gone.wav")
    assert saved.require("me").read_bytes() == before
    assert (
        tts("voices", "add", "ME", *clone[:4], "--force").status == 0 and saved.find("me").transcript is None
    )
    assert tts("voices", "remove", "mee").fails(2, "Did you mean me")
    assert tts("voices", "remove", "Me").status == 0 and not saved.names()


@pytest.mark.parametrize("name", ["../me", "a:b", "", ".", "nul", "alba", "x" * 51])
def test_a_name_that_could_leave_the_folder_or_hide_a_voice_is_refused(tts, clone, name):
    assert tts("voices", "add", name, *clone).fails(2, "name") and not saved.names()


def test_an_export_is_added_on_another_machine(tts, say, clone, monkeypatch, tmp_path):
    tts("voices", "add", "me", *clone)
    here = say("-v", "me")
    assert tts("voices", "export", "me").status == 0 and tts("voices", "export", "me").fails(2, "--force")
    monkeypatch.setenv("TTS_HOME", str(tmp_path / "other"))
    assert tts("voices", "add", "you", "--speaker-file", "me.ttsvoice").status == 0
    assert np.array_equal(say("-v", "you"), here)


def test_the_bare_x_vector_is_the_voice_without_its_transcript(tts, say, clone):
    tts("voices", "add", "me", *clone)
    assert tts("voices", "export", "me", "--xvector").status == 0 and Path("me.bin").stat().st_size == 32 * 4
    expected = say(*clone[:4])
    assert np.array_equal(say(*clone[:3], "me.bin"), expected)
    assert tts("voices", "add", "bare", *clone[:3], "me.bin").status == 0
    assert np.array_equal(say("-v", "bare"), expected)


def test_a_version_1_voice_opens_whole(tts, say, tiny_qwen3, encodings):
    saved.path_for("old").parent.mkdir(parents=True)
    shutil.copyfile(ROOT / "tests/formats/voice-v1.ttsvoice", saved.path_for("old"))
    voice = saved.find("old")
    assert (voice.engine, voice.model, voice.language, voice.transcript) == (
        "qwen3",
        "0.6b-base",
        "en",
        "Hello there.",
    )
    shutil.copytree(tiny_qwen3 / "0.6B-Base", "maker")
    shutil.copytree(
        ROOT / "tests/formats/voice-v1-model", "maker", dirs_exist_ok=True
    )  # its configs' very bytes
    assert say("-v", "old", "-m", "maker").any() and not encodings
    assert say("-v", "old", "-m", tiny_qwen3 / "1.7B-Base").any() and len(encodings[0][0]) == 24_000


def test_a_damaged_or_newer_voice_is_reported_and_hides_no_other(tts, clone, unload):
    tts("voices", "add", "good", *clone)
    saved.path_for("bad").write_bytes(b"junk")
    with zipfile.ZipFile(saved.path_for("new"), "w") as archive:
        archive.writestr("voice.json", '{"version": 3}')
    assert tts("synth", "Hi.", "-v", "bad", "-o", "a.wav").fails(1, "damaged", "--force")
    assert tts("synth", "Hi.", "-v", "new", "-o", "a.wav").fails(1, "Upgrade tts")
    assert tts("voices", "--json").rows[0]["name"] == "good" and tts("voices", "remove", "bad").status == 0


class TestDesign:
    @pytest.fixture
    def design(self, tiny_qwen3):
        return "-m", tiny_qwen3 / "1.7B-VoiceDesign", "--instruct", "An old sailor."

    def test_a_voice_is_designed_once_and_cloned_from_that_clip(self, tts, say, design, encodings):
        done = tts("voices", "add", "sailor", *design, "--set", "frames=20", "-l", "de")
        assert done.status == 0 and "second model" in done.err
        voice = saved.find("sailor")
        assert voice.model.endswith("1.7B-Base") and (voice.instruct, voice.language) == (
            "An old sailor.",
            "de",
        )
        assert say("-v", "sailor").any()
        ((clip, transcript, _),) = encodings
        assert len(clip) == 20 * 1920 and transcript.startswith("Guten Morgen")

    def test_a_short_text_is_one_segment_and_needs_no_second_model(self, say, design, encodings):
        assert (
            len(say(*design, text="One thing. Then another.\n\nAnd a third.")) <= 14 * 1920 and not encodings
        )

    def test_a_long_text_goes_on_as_a_clone_of_its_opening_with_one_model_in_memory(
        self, unload, tts, design, encodings, monkeypatch
    ):
        def alive():
            return {id(each) for each in gc.get_objects() if type(each) is Qwen3Synthesizer}

        gc.collect()
        others, held, load = alive(), [], Qwen3Synthesizer.__init__
        unload()
        monkeypatch.setattr(
            Qwen3Synthesizer, "__init__", lambda *given: held.append(len(alive() - others)) or load(*given)
        )
        text = " ".join(
            f"This is a rather long sentence about the letter {letter} and its friends."
            for letter in "abcdefg"
        )
        done = tts("synth", text, *design, "--set", "frames=20", "-o", "a.wav")
        assert done.status == 0 and "second model" in done.err and held == [1, 1]
        ((clip, transcript, _),) = encodings
        assert len(clip) == 20 * 1920 and text.startswith(transcript) and len(transcript) > 200


def test_the_draft_of_a_killed_add_goes_at_the_next(tts, home):
    (draft := home / "data/voices/.other.ttsvoice.0123abcd.tmp").parent.mkdir(parents=True)
    draft.write_bytes(b"half a voice")
    assert tts("voices", "add", "me", "--speaker-file", ROOT / "tests/formats/voice-v1.ttsvoice").status == 0
    assert not draft.exists()
