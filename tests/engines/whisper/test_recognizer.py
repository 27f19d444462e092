import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from engines import native
from engines.errors import ModelError, RequestError
from engines.recognition import Transcript
from tests.support.hearing import SENTENCES, word_errors, words

A, B, C = "we met at the station", "nobody said a word", "it was getting late"


def heard(whisper, clip, **options):
    return " ".join(words(whisper.transcribe(clip, "en", **options).text))


def test_a_sentence_is_heard_and_its_language_is_detected(whisper, say):
    assert whisper.transcribe(say(SENTENCES[1]), None) == Transcript(SENTENCES[1], "en")


def test_a_result_does_not_depend_on_earlier_calls(whisper, say):
    first = whisper.transcribe(say("Good night."), "en-GB")
    assert whisper.transcribe(say("Thank you."), "en") != first
    assert whisper.transcribe(say("Good night."), "en") == first


@pytest.mark.parametrize("clauses", [(A, B, B, C), (A, C), (B, B)])
def test_clauses_are_heard_as_often_as_they_are_said(whisper, say, clauses):
    assert heard(whisper, say(", ".join(clauses) + ".")) == " ".join(clauses)


def test_a_repeat_that_the_model_tidies_away_is_heard_in_halves(whisper, say, monkeypatch):
    clip = say("Please close the window before close the window before you leave.")
    assert heard(whisper, clip).count("close the window") == 2
    monkeypatch.setattr("engines.whisper.repeats.suspect", lambda clip, hearing: None)
    assert heard(whisper, clip).count("close the window") == 1


@pytest.mark.parametrize("samples", [0, 100, 160, 32_000])
def test_silence_has_no_words(whisper, samples):
    assert whisper.transcribe(np.zeros(samples, np.float32), None) == Transcript("", "en")


@pytest.mark.parametrize("samples", [160, 32_000])
def test_noise_and_a_tone_have_no_words(whisper, samples):
    noise = np.random.default_rng(0).normal(0, 0.1, samples)
    tone = 0.3 * np.sin(np.arange(samples) / 10)
    assert [heard(whisper, each.astype(np.float32)) for each in (noise, tone)] == ["", ""]


def test_samples_that_are_not_numbers_do_not_spoil_the_rest(whisper, say):
    clip = say("Good night.").copy()
    clip[100] = np.nan
    assert heard(whisper, clip) == "good night"


def test_a_clip_over_the_limit_is_refused(whisper):
    with pytest.raises(RequestError, match="30 seconds"):
        whisper.transcribe(np.zeros(30 * 16_000 + 1, np.float32), "en")


@pytest.mark.parametrize("role", ["config", "generation", "tokenizer", "weights"])
def test_a_file_that_was_cut_short_is_reported(load, fetched, tmp_path, role):
    with fetched()[role].open("rb") as file:
        (tmp_path / "cut").write_bytes(file.read(1000))
    with pytest.raises(ModelError, match="cut"):
        load(**{role: tmp_path / "cut"})


@pytest.mark.parametrize(
    ("role", "change", "message"),
    [
        ("config", {"encoder_layers": 5}, "no place for"),
        ("config", {"decoder_layers": 7}, "lacks the tensor"),
        ("config", {"decoder_attention_heads": 7}, "cannot share"),
        ("generation", {"alignment_heads": [[6, 0]]}, "not from 0 to 5"),
        ("generation", {"eos_token_id": 50256}, "not the tokenizer"),
    ],
)
def test_a_config_must_fit_the_other_files(whisper, load, fetched, tmp_path, role, change, message):
    (tmp_path / "changed").write_text(json.dumps(json.loads(fetched()[role].read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load(**{role: tmp_path / "changed"})


@pytest.mark.slow
def test_every_tensor_must_be_used(load, fetched, tmp_path):
    tensors = load_file(fetched()["weights"]) | {"model.stray": np.zeros(1, np.float32)}
    save_file(tensors, tmp_path / "more")
    with pytest.raises(ModelError, match=r"model\.stray"):
        load(weights=tmp_path / "more")


@pytest.mark.slow
def test_a_new_process_hears_the_same_without_torch(whisper, fetched, say):
    if not native.kernels() or not native.can_convolve():
        pytest.skip("torch does the products on this machine")
    np.save("clip.npy", say(SENTENCES[1]))
    code = """
import sys, numpy
from engines.contract import Runtime
from engines.storage import hub
from engines.whisper import Whisper
model = Whisper().models()[0]
files = {role: hub.locate(file) for role, file in model.files.items()}
print(Whisper().load(model, files, Runtime()).transcribe(numpy.load("clip.npy"), "en").text, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == f"{SENTENCES[1]} False\n"


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["torch", pytest.param("c", marks=pytest.mark.full)])
def test_it_hears_and_aligns_without_our_fast_kernels(load, say, monkeypatch, kernel):
    if kernel not in (*native.kernels(), "torch"):
        pytest.skip("our kernels were not built")
    with monkeypatch.context() as patch:
        patch.setenv("TTS_KERNEL", kernel)
        clip = say(SENTENCES[1])
        whisper = load()
        transcript = whisper.transcribe(clip, "en")
        timed = whisper.align(clip, SENTENCES[1].split(), "en")
    native.start(2)
    assert transcript.text == SENTENCES[1]
    assert all(word.end - word.start > 0.03 for word in timed)


@pytest.mark.slow
def test_a_clip_that_fills_the_window_is_heard_to_its_end(whisper, say):
    speech = np.concatenate([say(sentence) for sentence in SENTENCES[1:9]])
    clip = np.pad(speech, (30 * 16_000 - len(speech), 0))
    assert word_errors(SENTENCES[1:9], [heard(whisper, clip)]) < 0.06


@pytest.mark.full
@pytest.mark.parametrize("name", ["whisper-tiny", "whisper-base", "whisper-small"])
def test_each_size_hears_speech_and_not_noise(load, say, name):
    whisper = load(name)
    noise = np.random.default_rng(0).normal(0, 0.1, 48_000).astype(np.float32)
    assert word_errors(SENTENCES, [heard(whisper, say(sentence)) for sentence in SENTENCES]) < 0.06
    assert heard(whisper, noise) == ""
