import json
import os
import shutil

import numpy as np
import pytest
import soundfile
import torch

from engines import native
from engines.chatterbox import TAGS, Chatterbox, t3
from engines.chatterbox.t3 import split
from engines.chatterbox.text import EnglishText, MultilingualText
from engines.storage import hub as cache
from tests.support import seeded
from tests.support.beeps import RATE as BEEP_RATE
from tests.support.beeps import beeps as beeps_of
from tests.support.outside import published
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.store import ModelStore
from tts_cli.pipeline.stages.cast import Cast
from tts_cli.planning.plan import make_plan
from tts_cli.text.sources import Source

SHORT = "--set", "frames=5", "--set", "steps=1", "--seed", 1, "-o", "a.wav"


def files_of(folder):
    return Chatterbox().find_models(str(folder), {})[0].files


def test_tags_pass_the_text_cleaning_for_the_english_models_alone(spoken):
    text = "It cost $5 [Laugh] or so [clear throat]."
    expected = ["It cost five dollars [laugh] or so [clear throat]."]
    assert (
        spoken(text, "-e", "chatterbox")
        == spoken(text, "-e", "chatterbox", "--input-format", "markdown")
        == expected
    )
    assert Chatterbox().find_models("chatterbox-multilingual", {})[0].tags == ()


def test_the_listed_tags_are_the_published_ones():
    assert {f"[{tag}]" for tag in TAGS} == json.loads(
        published("chatterbox/turbo/added_tokens.json").read_text()
    ).keys()


def test_a_tag_is_one_token_and_the_end_of_text_is_only_text(tiny_chatterbox):
    tokenize = EnglishText(files_of(tiny_chatterbox("nano")))
    laugh = tokenize.tags["[laugh]"]
    assert tokenize("[laugh]!", "en")[0] == laugh and max(tokenize("<|endoftext|>", "en")) < laugh - 1


@pytest.mark.slow
def test_a_users_brackets_are_no_tokens_and_an_unknown_letter_is_named(tts, tiny_chatterbox):
    folder = tiny_chatterbox("multilingual")
    _, language, *rest, _ = MultilingualText(files_of(folder))("A[fr][IPA][STOP]", "de")
    assert language == 6 and min(rest) > 8
    assert "Chatterbox cannot take '⅌'" in tts("synth", "Strasse ⅌.", "-m", folder, "-l", "de", *SHORT).err
    tokenize = MultilingualText(files_of(folder))
    assert tokenize("Straße.", "de") == tokenize("Strasse.", "de")


@pytest.mark.slow
def test_guided_and_unguided_rows_of_all_segments_share_each_step(tts, tiny_chatterbox, monkeypatch):
    if not native.kernels():
        pytest.skip("only our kernels share a step")
    widths = []
    monkeypatch.setattr(t3, "split", lambda hidden, size: widths.append(len(hidden)) or split(hidden, size))
    assert tts("synth", "One.\n\nTwo.\n\nThree.", "-m", tiny_chatterbox("multilingual"), *SHORT).status == 0
    assert widths[-4:] == [6] * 4


def test_a_saved_voice_sounds_as_its_clip_does_and_not_as_the_built_in_one(tts, tiny_chatterbox):
    folder = tiny_chatterbox("nano")
    clone = "-m", folder, "--speaker-file", folder / "clip.wav"
    assert tts("voices", "add", "me", *clone).status == 0
    made = []
    for who in (clone, ("-v", "me"), clone[:2]):
        assert tts("synth", "Good morning.", *who, *SHORT).status == 0
        made.append(soundfile.read("a.wav")[0])
    assert np.array_equal(made[0], made[1]) and not np.array_equal(made[0], made[2])


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        (("--speaker-file", "short.wav"), "over 5 s"),
        (("--set", "exaggeration=1"), "-m chatterbox-multilingual"),
        (("--speaker-file", "short.wav", "--speaker-text", "Hi."), "--speaker-text"),
        (("--instruct", "Calm."), "--instruct"),
        (("-l", "uk"), "--lang uk"),
    ],
)
def test_a_request_that_it_cannot_honour_is_refused_before_any_download(tts, hub, flags, mention):
    soundfile.write("short.wav", seeded.voiced(3), 24_000)
    assert (
        tts("synth", "Hi.", "-e", "chatterbox", *flags, "-o", "a.wav").fails(2, mention) and not hub.requests
    )


@pytest.mark.parametrize(
    ("name", "language"), [("nano", "en"), pytest.param("multilingual", "fr", marks=pytest.mark.slow)]
)
def test_it_is_pulled_from_its_published_paths_and_chosen_by_language(
    tts, hub, tiny_chatterbox, name, language
):
    hub.add_model(Chatterbox().find_models(f"chatterbox-{name}", {})[0], tiny_chatterbox(name))
    assert tts("models", "pull", f"chatterbox-{name}").status == 0
    (row,) = tts("synth", "Hi.", "-e", "chatterbox", "-l", language, "--offline", "--json", *SHORT).rows
    assert (row["model"], row["voice"]) == (f"chatterbox-{name}", "chatterbox")


@pytest.mark.posix("links")
def test_a_folder_without_the_built_in_voice_needs_a_clip_and_a_damaged_one_is_named(
    tts, tiny_chatterbox, tmp_path
):
    folder = shutil.copytree(tiny_chatterbox("nano"), tmp_path / "copy", copy_function=os.symlink)
    (folder / "conds.pt").unlink()
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(2, "Add --speaker-file")
    torch.save({"t3": {"speaker_emb": torch.ones(3)}}, folder / "conds.pt")
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, "conds.pt", "not a Chatterbox voice")


def test_version_3_is_the_default_unless_only_version_2_is_on_disk(tts, hub):
    def chosen():
        return (
            tts("synth", "Salut.", "-e", "chatterbox", "-l", "fr", "--dry-run").err.splitlines()[1].split()[1]
        )

    assert chosen() == "chatterbox-multilingual-v3"
    file = Chatterbox().find_models("chatterbox-multilingual", {})[0].files["t3"]
    (cache.repo_folder(file.repo) / "snapshots" / file.revision).mkdir(parents=True)
    (cache.repo_folder(file.repo) / "snapshots" / file.revision / file.path).touch()
    assert chosen() == "chatterbox-multilingual" and "v2" in file.path


@pytest.mark.parametrize(
    ("options", "guidance"),
    [
        ({"lang": "en"}, None),
        ({"lang": "fr"}, 0),
        ({"lang": "fr", "settings": {"guidance": 0.3}}, 0.3),
        ({"lang": "fr", "verbatim": True}, None),
        ({"lang": "en", "speaker_file": "me.wav"}, None),
        ({"lang": "fr", "speaker_file": "me.wav"}, 0),
    ],
)
def test_a_voice_of_another_language_gets_no_guidance(beeps, monkeypatch, options, guidance):
    soundfile.write("me.wav", beeps_of("An English clip, of a few words."), BEEP_RATE)
    monkeypatch.setattr(Fetcher, "plan", lambda self, plan: plan)
    plan = make_plan(Settings.of({"model": "chatterbox-multilingual", **options}))
    assert Cast(plan, Source([]), ModelStore(), Fetcher()).primary.sampling.settings["guidance"] == guidance
