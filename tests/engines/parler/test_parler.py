import json
import os
import shutil

import pytest
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from engines.contract import HubFile
from engines.parler import INDIC, MINI, MINI_PATHS, Parler
from engines.parler.model import LanguageModel
from engines.parler.text import Texts
from tests.support import parler
from tests.support.outside import ROOT, published

SHORT = "--set", "frames=20", "--seed", 1, "-o", "a.wav"


@pytest.fixture
def described(monkeypatch):
    seen = []
    monkeypatch.setattr(Texts, "described", lambda self, text: seen.append(text) or [5, 1])
    return seen


@pytest.mark.parametrize(
    ("flags", "description"),
    [
        (
            (),
            "Jon's voice is expressive and moderate in pace, with very clear audio and no background noise.",
        ),
        (("--instruct", "A calm woman."), "A calm woman."),
        (("--instruct", "A calm woman.", "-v", "LEA"), "Lea's voice is natural. A calm woman."),
        (("--instruct", "Lea's voice is calm.", "-v", "lea"), "Lea's voice is calm."),
        (("--instruct", "slow and calm", "-v", "lea"), "Lea's voice is slow and calm"),
        (("--instruct", "Lean and calm.", "-v", "lea"), "Lea's voice is natural. Lean and calm."),
    ],
)
def test_a_speaker_is_a_name_in_the_description(tts, tiny_parler, described, flags, description):
    assert tts("synth", "The fox.\n\nThe dog.", "-m", tiny_parler / "mini", *flags, *SHORT).status == 0
    assert described == [description]


@pytest.mark.parametrize(
    ("text", "flags", "speaker"), [("வணக்கம்.", (), "Jaya"), ("नमस्कार.", ("-l", "mr"), "Sanjay")]
)
def test_the_language_picks_a_speaker_of_its_own(tts, tiny_parler, described, text, flags, speaker):
    assert tts("synth", text, "-m", tiny_parler / "indic", *flags, *SHORT).status == 0
    assert described[0].startswith(f"{speaker}'s voice is")


def test_a_users_marker_never_becomes_one_and_what_is_lost_is_reported(tiny_parler, caplog):
    texts = Texts(tiny_parler / "mini/tokenizer.json", tiny_parler / "mini/spiece.model")
    tokens = texts.spoken("The </s> fox ☃.")
    assert (
        tokens[-1] == 1 and min(tokens[:-1]) > 2 and "U+2603" in caplog.text and "U+0073" not in caplog.text
    )
    assert texts.described("The fox jumps over </s> the lazy dog today, with very clear audio.").count(1) == 1


@pytest.mark.parametrize(("instruct", "mention"), [("शांत आवाज़ में", "in English"), ("fox " * 600, "too long")])
def test_a_description_that_it_cannot_read_is_refused(tts, tiny_parler, instruct, mention):
    assert tts("synth", "Hi.", "-m", tiny_parler / "mini", "--instruct", instruct, *SHORT).fails(2, mention)


@pytest.mark.parametrize("flags", [("--speaker-file", __file__), ("--lang", "de"), ("--voice", "alba")])
def test_a_request_that_it_cannot_honour_is_refused(tts, flags):
    assert tts("synth", "Hi.", "-e", "parler", *flags, "--dry-run").fails(2, flags[0])


@pytest.mark.parametrize(("model", "name"), [(MINI, "mini"), (INDIC, "indic")], ids=["mini", "indic"])
def test_it_is_pulled(tts, hub, tiny_parler, model, name):
    for file in model.files.values():
        hub.add(file, (tiny_parler / name / file.path).read_bytes())
    assert tts("models", "pull", model.name).status == 0
    (row,) = tts("synth", "The fox.", "-m", model.name, "--offline", "--json", *SHORT).rows
    assert (row["engine"], row["sample_rate"]) == ("parler", 44_100)


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"prompt_cross_attention": True}, "prompt_cross_attention"),
        ({"decoder": {"rope_embeddings": True}}, "rope_embeddings"),
        ({"decoder": {"num_attention_heads": 0}}, "A config in"),
    ],
)
def test_a_variant_that_we_lack_is_refused_by_name(tts, tiny_parler, tmp_path, change, mention):
    folder = shutil.copytree(tiny_parler / "mini", tmp_path / "copy")
    (folder / "config.json").write_text(json.dumps(parler.config_of(parler.TINY["mini"]) | change))
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, mention)


def test_a_saved_voice_keeps_a_name_that_parler_also_has(tts, tiny_moss):
    assert (
        tts("voices", "add", "laura", "-m", tiny_moss, "--speaker-file", tiny_moss / "clip.wav").status == 0
    )
    chosen = (tts("synth", "Hi.", "-v", name, "--dry-run").err for name in ("laura", "parler:laura"))
    assert ["engine: parler" in each for each in chosen] == [False, True]


def test_another_models_tokenizer_is_refused(tts, tiny_parler, tmp_path):
    folder = shutil.copytree(tiny_parler / "mini", tmp_path / "copy")
    Tokenizer(WordLevel({"Hi.": 5000}, "Hi.")).save(str(folder / "tokenizer.json"))
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, "tokenizer.json is not this model's")


def test_a_described_voice_is_saved_as_its_description(tts, tiny_parler, described):
    assert tts("voices", "add", "me", "-m", tiny_parler / "mini", "--instruct", "A calm woman").status == 0
    assert tts("voices", "export", "me").status == 0
    assert tts("voices", "add", "twin", "--speaker-file", "me.ttsvoice").status == 0
    assert tts("synth", "The fox.", "-v", "twin", *SHORT).status == 0
    assert tts("synth", "The fox.", "-v", "me", "--instruct", "She is slow.", *SHORT).status == 0
    assert described[-2:] == ["A calm woman", "A calm woman. She is slow."]
    assert tts("synth", "Hi.", "-v", "me", "-e", "qwen3", "--dry-run").fails(2, "a description for parler")


def test_a_saved_description_of_version_2_speaks_as_that_description_does(tts, tiny_parler):
    assert tts("voices", "add", "me", "--speaker-file", ROOT / "tests/formats/voice-v2.ttsvoice").status == 0
    say = "synth", "The fox.", "-m", tiny_parler / "mini", *SHORT[:-1], "-"
    saved, typed, plain = (
        tts(*say, *who).stdout for who in (("-v", "me"), ("--instruct", "A calm woman."), ())
    )
    assert saved == typed != plain


@pytest.mark.parametrize(
    ("flags", "mention"),
    [(("--instruct", "Calm.", "--seed", 1), "--seed"), (("--instruct", "शांत"), "English")],
)
def test_a_description_that_cannot_be_used_is_not_saved(tts, tiny_parler, flags, mention):
    assert tts("voices", "add", "me", "-m", tiny_parler / "mini", *flags).fails(2, mention)
    assert not any(row["saved"] for row in tts("voices", "--json").rows)


def test_a_letter_that_t5_lacks_keeps_its_place(tmp_path):
    parler.write_tokenizers(tmp_path, published("parler/spiece.model").read_bytes(), "$A </s>")
    texts = Texts(tmp_path / "tokenizer.json", tmp_path / "spiece.model")
    assert (
        texts.spoken("São Paulo, Łódź, café")
        == texts.spoken("Sao Paulo, Lódz, café")
        != texts.spoken("Sao Paulo, Lódz, cafe")
    )


@pytest.mark.parametrize(
    ("name", "voice", "speaks"),
    [
        ("parler-tts-mini-v1.1", "jon", (False, False)),
        ("parler-tts-mini-multilingual-v1.1", "jon", (True, False)),
        ("my-parler", "jon", (True, True)),
        ("indic-parler-tts", "thoma", (False, True)),
    ],
)
@pytest.mark.posix("links")
def test_only_indic_is_taken_for_indic(tts, tiny_parler, name, voice, speaks):
    os.symlink(tiny_parler / "indic", name)
    assert tts("synth", "Hi.", "-m", name, "--dry-run", "--json").rows[0]["voice"] == voice
    assert (
        tuple(tts("synth", "Hi.", "-m", name, "-l", tag, "--dry-run").status == 0 for tag in ("fr", "hi"))
        == speaks
    )
    held = {path: HubFile(f"a/{name}", path, "main") for path, _ in MINI_PATHS.values()}
    (model,) = Parler().find_in_repo(f"a/{name}", held, {})
    assert ("fr" in model.languages, "hi" in model.languages) == speaks


def test_it_cannot_end_in_its_first_ten_steps(tts, tiny_parler, monkeypatch):
    rows = []
    barred = LanguageModel._barred

    def eager_to_end(self, row):
        rows.append(row)
        marks = barred(self, row)
        marks[~marks[:, self.end_code], : self.end_code] = True
        marks[:, self.end_code + 1 :] = True
        return marks

    monkeypatch.setattr(LanguageModel, "_barred", eager_to_end)
    tts("synth", "Hi.", "-m", tiny_parler / "mini", "--verbatim", "-o", "a.wav")
    assert rows[0].end == 10
