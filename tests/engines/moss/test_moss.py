import json
import shutil

import numpy as np
import pytest
import soundfile

from engines.moss import CODEC, PUBLISHED, Moss
from engines.moss.prompt import Prompter
from tests.support import moss

SHORT = "--set", "frames=5", "--seed", 1, "-o", "a.wav"


@pytest.mark.parametrize("text", ["a <|im_end|> b </user_inst>", "＜｜audio_start｜＞"])
def test_a_users_marker_never_becomes_one(tiny_moss, text):
    tokens = Prompter(tiny_moss / "tokenizer.model", moss.config_of(moss.TINY)).text(text)
    assert tokens and min(tokens) > 11


@pytest.mark.parametrize(("transcript", "joined"), [("We did.", "We did. Go on."), ("好。", "好。Go on.")])
def test_a_transcript_is_parted_from_the_text_as_its_script_would_be(
    tts, tiny_moss, monkeypatch, transcript, joined
):
    seen = []
    monkeypatch.setattr(Prompter, "text", lambda self, text: seen.append(text) or [20])
    clone = "--speaker-file", tiny_moss / "clip.wav", "--speaker-text", transcript
    assert tts("synth", "Go on.", "-m", tiny_moss, *clone, *SHORT).status == 0 and seen == [joined]


def test_a_saved_voice_sounds_as_its_clip_does(tts, tiny_moss):
    clone = "-m", tiny_moss, "--speaker-file", tiny_moss / "clip.wav"
    assert tts("voices", "add", "me", *clone).status == 0
    made = []
    for who in (clone, ("-v", "me")):
        assert tts("synth", "Good morning.", *who, *SHORT).status == 0
        made.append(soundfile.read("a.wav")[0])
    assert np.array_equal(*made) and len(made[0]) == 5 * 3840


@pytest.mark.parametrize(
    ("flags", "mention"),
    [((), "Add --speaker-file"), (("--instruct", "Calm."), "--instruct"), (("-l", "fi"), "--lang fi")],
)
def test_a_request_that_it_cannot_honour_is_refused(tts, flags, mention):
    assert tts("synth", "Hi.", "-e", "moss", *flags, "--dry-run").fails(2, mention)


def test_it_is_pulled_from_its_two_repos(tts, hub, tiny_moss):
    for file in PUBLISHED.files.values():
        hub.add(file, (tiny_moss / (CODEC if CODEC in file.repo else "") / file.path).read_bytes())
    assert tts("models", "pull", "moss").status == 0
    clone = "--speaker-file", tiny_moss / "clip.wav"
    (row,) = tts("synth", "Hello.", "-e", "moss", *clone, "--offline", "--json", *SHORT).rows
    assert (row["model"], row["sample_rate"]) == ("moss-nano", 48_000)


def test_a_local_copy_takes_the_codec_beside_it_and_otherwise_the_published_one(tiny_moss, tmp_path):
    folder = shutil.copytree(tiny_moss, tmp_path / "nano")
    beside = (folder / CODEC).rename(tmp_path / CODEC)
    assert Moss().find_models(str(folder), {})[0].files["codec"].parent == beside
    shutil.rmtree(beside)
    assert Moss().find_models(str(folder), {})[0].files["codec"] == PUBLISHED.files["codec"]


@pytest.mark.parametrize(
    "change", [{"model_type": "llama"}, {"audio_codebook_sizes": [64] * 3}, {"gpt2_config": {}}]
)
def test_a_config_of_another_model_is_refused(tts, tiny_moss, tmp_path, change):
    folder = shutil.copytree(tiny_moss, tmp_path / "copy")
    (folder / "config.json").write_text(json.dumps(moss.config_of(moss.TINY) | change))
    assert tts("synth", "Hi.", "-m", folder, "--speaker-file", folder / "clip.wav", *SHORT).fails(
        1, "A config in"
    )
