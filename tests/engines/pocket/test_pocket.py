import json
import os
import shutil

import numpy as np
import pytest
import soundfile
import torch
from safetensors.torch import load_file

from engines.contract import Segment, Speaker, collect
from engines.pocket import Pocket, text
from engines.pocket.packs import PACKS
from engines.pocket.synthesizer import draw_noise
from tests.support import pocket, seeded
from tests.support.outside import published

PACK = PACKS["english_2m_2026-10"]


@pytest.fixture
def folder(small_pocket, tmp_path):
    return shutil.copytree(small_pocket, tmp_path / PACK.name)


@pytest.fixture(scope="module")
def model(small_pocket):
    return pocket.load(PACK, small_pocket)


def say(model, voice, spoken=pocket.SHORT, seed=0, **sampling):
    return collect(model.stream(Segment(spoken, spoken, seed=seed), voice, pocket.sampling(**sampling)))


def test_the_published_token_vectors_pass():
    tokenize = text.Prompter(published("pocket/tokenizer.json"), PACK).tokenize
    vectors = json.loads(published("pocket/token_vectors.json").read_text())
    assert [tokenize(vector["text"]) for vector in vectors] == [vector["ids"] for vector in vectors]


def test_a_sentencepiece_tokenizer_is_read(tmp_path):
    pocket.write_tokenizer(tmp_path, sentencepiece=True)
    tokenize = text.Prompter(tmp_path / "tokenizer.model", PACK).tokenize
    assert 0 < len(tokenize("abc abd")) < len(tokenize("abc abd 日本"))


@pytest.mark.parametrize(
    ("pack", "given", "prompt"),
    [
        ("english", "it’s  over,\nnow -", "It's over, now."),
        ("english", 'he said "stop,"', 'He said "stop."'),
        ("english", "(really?)", "(really?)"),
        ("french", "«oui?», dit-il; non: si", "Oui? dit-il, non, si."),
        ("english_2026-01", "hi", "        Hi."),
    ],
)
def test_text_is_prepared_as_in_training(pack, given, prompt):
    assert text.prepare(given, PACKS[pack]) == prompt


@pytest.mark.parametrize(
    ("given", "prompt"),
    [
        ("“Wait…” she said (twice).", '"Wait..." she said, twice.'),
        ("(Note) take [this], and/or that (really!)", "Note, take, this, and or that, really!"),
        ("A naïve café in Łódź.", "A naive café in Lódz."),
    ],
)
def test_english_gets_no_raw_bytes_unless_it_is_verbatim(given, prompt):
    prompter = text.Prompter(published("pocket/tokenizer.json"), PACKS["english"])
    assert prompter.prompt(given) == prompt and prompter.bytes.isdisjoint(prompter.tokenize(prompt))
    assert not prompter.bytes.isdisjoint(prompter.tokenize(prompter.prompt(given, verbatim=True)))


def test_the_model_is_given_the_folded_text(model, small_pocket):
    def audio(spoken):
        return say(model, pocket.alba(model, small_pocket), spoken, verbatim=False, frames=3).samples

    assert np.array_equal(audio("Yes (or no)… well"), audio("Yes, or no... well"))


def test_a_sentence_of_too_many_tokens_is_cut_at_a_clause_and_loses_nothing(spoken, small_pocket):
    clause = "A B C D E F G H J K L M N O P Q R S"
    assert spoken(f"{clause}, {clause}", "-m", small_pocket) == [f"{clause},", clause]


def test_the_three_voice_forms_speak_alike(model, tmp_path):
    spoken = []
    for form in ("pad", "offset", "current_end"):
        seeded.save(pocket.voice_tensors(PACK, form=form), path := tmp_path / f"{form}.safetensors")
        spoken.append(say(model, model.prepare(Speaker("en", files=(path,))), frames=4).samples)
    assert np.isfinite(spoken).all() and (spoken[0] == spoken[1]).all() and (spoken[0] == spoken[2]).all()


@pytest.mark.parametrize(
    ("tensors", "mention"),
    [
        ({"audio_prompt": torch.zeros(1)}, "audio_prompt"),
        ({"speaker_wavs": torch.zeros(1)}, "speaker_wavs"),
        (pocket.voice_tensors(PACKS["english_7m_2026-10"]), "not a voice for this pack"),
    ],
)
def test_a_foreign_voice_file_is_refused_by_name(tts, small_pocket, tmp_path, tensors, mention):
    seeded.save(tensors, tmp_path / "v.safetensors")
    assert tts("synth", "Hi.", "-m", small_pocket, "--speaker-file", "v.safetensors", "-o", "a.wav").fails(
        2, mention
    )


@pytest.mark.posix("replacing of mapped files")
def test_cloning_with_a_zeroed_encoder_is_refused_with_the_remedy(tts, folder, tmp_path):
    tensors = load_file(folder / "model.safetensors")
    seeded.save(
        {k: v * (not k.startswith("mimi.encoder")) for k, v in tensors.items()}, folder / "model.safetensors"
    )
    done = tts("synth", "Hi.", "-m", folder, "--speaker-file", folder / "clip.wav", "-o", "a.wav")
    assert (
        done.fails(2, "--speaker-file", "zeroed", "huggingface.co/kyutai/pocket-tts")
        and not (tmp_path / "a.wav").exists()
    )


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "embeddings/alba.safetensors"])
def test_a_damaged_file_is_named(tts, folder, tmp_path, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:-999])
    assert tts("synth", "Hi.", "-m", folder, "-o", "a.wav").fails(
        1, os.path.normpath(file), "damaged", "fresh copy"
    )
    assert [path.name for path in tmp_path.iterdir()] == [folder.name]


def test_a_folder_is_known_by_its_name_or_by_a_setting(tts, folder):
    common = ("synth", "Hi.", "-m", folder.rename("mine"), "-o", "a.wav", "--set", "frames=3")
    assert tts(*common).fails(2, "--set pack=NAME")
    assert tts(*common, "--set", "pack=english_7m_2026-10").fails(1, "model.safetensors", "tensor")
    assert tts(*common, "--set", f"pack={PACK.name}").status == 0
    assert soundfile.info("a.wav").frames == 3 * 1920


def test_the_default_is_int8_and_close_to_fp32(tts, small_pocket):
    common = ("synth", pocket.SHORT, "-m", small_pocket, "--seed", 1, "--set", "frames=6", "--json")
    assert tts(*common, "-o", "a.wav").rows[0]["precision"] == "int8"
    for precision in ("fp32", "bf16"):
        assert (
            tts(*common, "-o", f"{precision}.wav", "--precision", precision).rows[0]["precision"] == precision
        )
    for name in ("a.wav", "bf16.wav"):
        assert 25 < seeded.snr(soundfile.read("fp32.wav")[0], soundfile.read(name)[0]) < 80


def test_the_first_frame_comes_alone_and_an_abandoned_stream_changes_nothing(model, small_pocket):
    voice = pocket.alba(model, small_pocket)
    before = say(model, voice, temperature=0.3, frames=9)
    assert len(next(model.stream(Segment("", "Other words."), voice, pocket.sampling()))) == 1920
    assert (say(model, voice, temperature=0.3, frames=9).samples == before.samples).all()
    assert (say(model, voice, seed=1, temperature=0.3, frames=9).samples != before.samples).any()


def test_a_stream_tells_whether_it_was_capped(model, small_pocket):
    voice = pocket.alba(model, small_pocket)
    assert say(model, voice).ended
    assert not say(model, voice, "Hi.", eos_threshold=1e9).ended


def test_the_noise_has_the_temperature_as_its_variance_and_can_be_clamped():
    random = np.random.default_rng(0)
    assert draw_noise(random, 2000, pocket.sampling(0.3)).var() == pytest.approx(0.3, rel=0.03)
    assert 0.49 < abs(draw_noise(random, 2000, pocket.sampling(0.3, noise_clamp=0.5))).max() <= 0.5


def test_every_pack_defaults_to_a_voice_of_its_language():
    defaults = {m.languages[0]: m.voices[0].name for m in Pocket().models()}
    assert defaults == {
        **{"en": "alba", "fr": "estelle", "de": "juergen", "it": "giovanni"},
        **{"pt": "rafael", "es": "lola", "nl": "daan"},
    }


@pytest.mark.parametrize("last", ["Yes.", "Absolutely not."])
def test_a_short_last_sentence_goes_with_the_one_before(spoken, shell, hub, last):
    first, second = "We asked them twice.", "Would they come along?"
    text = f"{first} {second} {last}"
    assert spoken(f"{text}\n\n{last}", "-e", "pocket") == [first, f"{second} {last}", last]
    arriving = shell("synth", "-e", "pocket", "--dry-run", stdin=text.encode())
    assert arriving.out.splitlines() == [first, second, last]
