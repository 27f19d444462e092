import shutil

import pytest
import torch

from engines.soprano import PUBLISHED
from engines.soprano.text import Prompter, clean
from tests.support import soprano

SHORT = "--set", "frames=5", "-o", "a.wav"


def test_a_users_brackets_never_become_tokens(tiny_soprano):
    tokens = Prompter(tiny_soprano / "tokenizer.json", 252)("[STOP] [12] [START][UNK]")
    assert tokens[:2] == [3, 1] and tokens[-1] == 2 and min(tokens[2:-1]) >= 64


def test_digits_are_not_cut_as_tripled_letters_are():
    assert clean("Brrrr, 1000 Straßen") == "brr, 1000 strassen."


def test_a_character_that_it_lacks_is_named(tts, tiny_soprano):
    done = tts("synth", "A ŋ and a ⅌ are signs.", "-m", tiny_soprano, *SHORT)
    assert done.status == 0 and "Soprano cannot take '⅌'" in done.err and "take 'ŋ'" not in done.err


@pytest.mark.parametrize("flags", [("-v", "alba"), ("--instruct", "Calm."), ("-l", "fr")])
def test_a_flag_that_it_cannot_honour_is_refused(tts, flags):
    assert tts("synth", "Hi.", "-e", "soprano", *flags, "--dry-run").fails(2, "soprano", "would work")


@pytest.mark.posix("deleting of mapped files")
def test_it_is_pulled_from_its_published_paths_and_removed_with_what_was_made_of_it(
    tts, hub, home, tiny_soprano
):
    hub.add_model(PUBLISHED, tiny_soprano)
    before = set(home.glob("cache/derived/*"))
    assert tts("models", "pull", "soprano").status == 0
    (row,) = tts("synth", "Hello.", "-e", "soprano", "--offline", "--json", *SHORT).rows
    assert (row["sample_rate"], row["audio_seconds"]) == (32_000, 0.32)
    assert set(home.glob("cache/derived/*")) != before
    assert tts("models", "remove", "soprano").status == 0 and set(home.glob("cache/derived/*")) == before


def test_a_repo_is_known_by_its_files(tts, hub, tiny_soprano):
    hub.add_repo("someone/tuned", tiny_soprano)
    assert tts("synth", "Hello.", "-m", "someone/tuned", "--json", *SHORT).rows[0]["engine"] == "soprano"


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors", "decoder.pth"])
def test_a_damaged_file_is_named(tts, tiny_soprano, tmp_path, name):
    folder = shutil.copytree(tiny_soprano, tmp_path / "copy")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, name, "damaged")


def test_a_decoder_of_another_model_is_refused(tts, tiny_soprano, tmp_path):
    folder = shutil.copytree(tiny_soprano, tmp_path / "copy")
    layout = soprano.decoder_layout(soprano.SIZES["1.0"]._replace(dim=64))
    torch.save({name: torch.ones(spec["shape"]) for name, spec in layout.items()}, folder / "decoder.pth")
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(1, "states of 64 values")
