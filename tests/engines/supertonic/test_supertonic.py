import json
import shutil

import numpy as np
import pytest
import soundfile

from engines.supertonic import Supertonic
from engines.supertonic.text import Indexer
from tests.support import supertonic
from tts_cli.config.request import Request
from tts_cli.planning.choose import choose

TEXT = "The ferry leaves the harbour at noon today."


@pytest.fixture
def synth(tts, tiny_supertonic):
    def run(*flags, text=TEXT):
        done = tts("synth", text, "-m", tiny_supertonic, "--seed", 1, "-o", "a.wav", *flags)
        assert done.status == 0, done.err
        return soundfile.read("a.wav")[0]

    return run


def test_the_model_does_what_it_can_of_the_speed_and_the_rest_is_stretched(synth, monkeypatch):
    feeds = supertonic.record_feeds(monkeypatch.setattr, 1)
    lengths, frames = {}, {}
    for speed in (1, 1.5, 1.9, 3.8):
        feeds.clear()
        lengths[speed] = len(synth("--speed", speed))
        frames[speed] = next(len(value) for key, value in feeds.items() if "latent_mask" in key)
    assert frames[1] / frames[1.5] == pytest.approx(1.5, abs=0.05) and frames[1.9] == frames[3.8]
    for speed, length in lengths.items():
        assert lengths[1] / length == pytest.approx(speed, rel=0.15)


def test_a_resumed_run_does_not_take_audio_of_another_speed():
    from engines.contract import Segment
    from tts_cli.pipeline.resume.store import take_key

    assert take_key("voice", Segment("a", "a", speed=1.5)) != take_key("voice", Segment("a", "a"))


def test_tags_reach_version_3_and_no_other(spoken):
    text = "That is 2 <Laugh> or so."
    assert spoken(text, "-e", "supertonic") == ["That is two <laugh> or so."]
    assert "<laugh>" not in spoken(text, "-m", "supertonic-2")[0]


def test_a_character_that_it_lacks_is_named_once_and_never_fed(tts, tiny_supertonic, monkeypatch):
    feeds = supertonic.record_feeds(monkeypatch.setattr, 1)
    done = tts(
        "synth", "Łódź is ⅌ far. So is ⅌ Łeba, and 𐄷 too.", "-m", tiny_supertonic, "-l", "pl", "-o", "a.wav"
    )
    assert done.status == 0 and done.err.count("cannot take '⅌' (U+214C)") == 1 and "U+10137" in done.err
    assert "U+0141" not in done.err
    assert min(value.min() for key, value in feeds.items() if "text_ids" in key) >= 0


def test_a_language_tag_in_the_text_is_text(tiny_supertonic):
    indexer = Indexer(tiny_supertonic / "onnx/unicode_indexer.json", takes_tags=True)
    text = "".join(supertonic.KNOWN[each] for each in indexer("a </en><fr> b", "en"))
    assert text == "<en>a < en> fr b.</en>"


def test_a_voice_builder_file_chooses_the_engine_and_can_be_saved(tts, synth, tiny_supertonic):
    mine = tiny_supertonic / "mine.json"
    assert choose(Request(speaker_file=str(mine))).engine.name == "supertonic"
    assert tts("voices", "add", "me", "-m", tiny_supertonic, "--speaker-file", mine).status == 0
    assert np.array_equal(synth("-v", "me"), synth("--speaker-file", mine))
    assert not np.array_equal(synth("-v", "me")[:9000], synth()[:9000])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"name": "x"}, "lacks 'style_ttl'"),
        ({"style_ttl": {"data": [1.0]}}, "reshape"),
        ({"style_ttl": {"data": [None] * 12_800}, "style_dp": {"data": [0] * 128}}, "not numbers"),
    ],
)
def test_json_that_is_no_voice_is_refused(tts, tiny_supertonic, tmp_path, content, cause):
    (tmp_path / "v.json").write_text(json.dumps(content))
    done = tts("synth", "Hi.", "-m", tiny_supertonic, "--speaker-file", "v.json", "-o", "a.wav")
    assert done.fails(2, "v.json", cause)


def test_a_voice_file_that_is_no_json_is_refused_as_that(tts, tiny_supertonic, tmp_path):
    (tmp_path / "v.json").write_text("// mine\n" + (tiny_supertonic / "mine.json").read_text())
    done = tts("synth", "Hi.", "-m", tiny_supertonic, "--speaker-file", "v.json", "-o", "a.wav")
    assert done.fails(2, "v.json is not a Supertonic voice")


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (("-m", "supertonic-1", "-l", "fr"), "-m supertonic-3 would work"),
        (("-e", "supertonic", "-l", "zh"), "does not speak --lang zh"),
        (("-v", "f1", "--instruct", "Calm."), "does not take --instruct"),
        (("-e", "supertonic", "--speaker-file", "clip.wav"), "does not take --speaker-file"),
        (("-e", "supertonic", "--precision", "int8"), "It has fp32"),
    ],
)
def test_a_flag_that_it_cannot_honour_is_refused(tts, flags, mention):
    soundfile.write("clip.wav", np.zeros(48_000), 24_000)
    assert tts("synth", "Hi.", *flags, "--dry-run").fails(2, mention)


def test_its_terms_come_before_the_first_download_and_not_again(tts, hub, tiny_supertonic):
    for model in Supertonic().models():
        hub.add_model(model, tiny_supertonic)
        pulled = tts("models", "pull", model.name, "-q")
        assert (
            pulled.status == 0
            and "OpenRAIL-M" in pulled.err.splitlines()[0]
            and "impersonating" in pulled.err
        )
    spoke = tts("synth", TEXT, "-e", "supertonic", "--offline", "--json", "-o", "a.wav")
    assert spoke.rows[0]["sample_rate"] == 44_100 and "OpenRAIL" not in spoke.err


def test_a_repo_is_known_by_its_files_and_its_config(tts, hub, tmp_path):
    hub.add_repo("someone/copy", supertonic.build(1, tmp_path / "copy"))
    assert tts("synth", "Oui.", "-m", "someone/copy", "-l", "fr", "-o", "a.wav").fails(2, "--lang fr")
    assert not any(path.endswith(".onnx") for path, _ in hub.gets)
    assert tts("synth", TEXT, "-m", "someone/copy", "-o", "a.wav").status == 0


@pytest.mark.parametrize("path", ["onnx/tts.json", "onnx/unicode_indexer.json", "onnx/vocoder.onnx"])
def test_a_damaged_or_missing_file_is_named(tts, tiny_supertonic, tmp_path, path):
    folder = shutil.copytree(tiny_supertonic, tmp_path / "copy")
    (folder / path).write_text("{}")
    assert tts("synth", "Hi.", "-m", folder, "-o", "a.wav").fails(1, folder / "onnx")
    (folder / path).unlink()
    assert tts("synth", "Hi.", "-m", folder, "-o", "a.wav").fails(2, f"lacks {path}")


def test_a_long_sentence_is_cut_before_it_would_lose_words(spoken):
    clause = "the ferry leaves when the tide turns and the wind drops in the bay"
    assert spoken(f"{clause}, {clause}, {clause}", "-e", "supertonic") == [f"{clause},", f"{clause},", clause]
