import json
import shutil

import numpy as np
import pytest
import soundfile
from sentencepiece import SentencePieceProcessor

from engines.moss import CODEC, PUBLISHED, Moss
from engines.moss.prompt import Prompter
from engines.moss.text import clean
from tests.support import moss
from tests.support.outside import published

SHORT = "--set", "frames=5", "--seed", 1, "-o", "a.wav"


@pytest.mark.parametrize("text", ["a <|im_end|> b </user_inst>", "＜｜audio_start｜＞"])
def test_a_users_marker_never_becomes_one(tiny_moss, text):
    tokens = Prompter(tiny_moss / "tokenizer.model", moss.config_of(moss.TINY)).text(text)
    assert tokens and min(tokens) > 11


@pytest.mark.parametrize(
    ("transcript", "joined"),
    [
        ("We did.", "We did. Go on."),
        ("好。", "好。Go on."),
        ("We  did", "We did. Go on."),
        ("好", "好。Go on."),
    ],
)
def test_a_transcript_is_parted_from_the_text_as_its_script_would_be(
    tts, tiny_moss, monkeypatch, transcript, joined
):
    seen = []
    monkeypatch.setattr(Prompter, "text", lambda self, text: seen.append(text) or [20])
    clone = "--speaker-file", tiny_moss / "clip.wav", "--speaker-text", transcript
    assert tts("synth", "Go on", "-m", tiny_moss, *clone, *SHORT).status == 0 and seen == [joined]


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


@pytest.mark.parametrize(
    ("given", "cleaned"),
    [
        ("Wait... what?!?! [sic] a_b", 'Wait. what?! "sic" a b.'),
        ("“Well…” he said -- twice,,", "“Well.” he said. twice,"),
        ("他说 「你好」……用Python 3 次", '他说 "你好"。用 Python 3次。'),
        ("He said “no”", "He said “no”."),
    ],
)
def test_text_is_cleaned_as_its_makers_command_does(given, cleaned):
    assert clean(given) == cleaned


def test_no_segment_has_over_75_tokens(spoken, tiny_moss, tmp_path):
    folder = shutil.copytree(tiny_moss, tmp_path / "copy")
    shutil.copy(published("moss/nano/tokenizer.model"), folder)
    pieces = SentencePieceProcessor(str(folder / "tokenizer.model"))
    greek = (
        " ".join(["Το πλοίο φεύγει το μεσημέρι από το λιμάνι, και φτάνει αργά το βράδυ στο νησί,"] * 2)
        + " λένε."
    )
    english = (
        "The ferry leaves the harbour at noon, and reaches the island late in the evening, " * 2 + "they say."
    )
    flags = "-m", folder, "--speaker-file", folder / "clip.wav"
    segments = spoken(greek, *flags)
    assert " ".join(segments) == greek and len(pieces.encode(greek)) > 120
    assert max(len(pieces.encode(each)) for each in segments) <= 75 and spoken(english, *flags) == [english]


def test_the_repo_that_its_makers_now_name_is_the_listed_model():
    assert Moss().find_models("OpenMOSS-Team/MOSS-TTS-Nano", {}) == [PUBLISHED]
