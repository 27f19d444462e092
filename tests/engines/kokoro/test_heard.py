"""Whisper listens to Kokoro's Japanese and Mandarin. The sentences are model-written, and nothing is tuned on them."""

import unicodedata
from pathlib import Path

import jiwer
import pytest
import soxr
from opencc import OpenCC

import tts_cli
from engines import registry
from engines.contract import Runtime
from engines.storage import download, hub

LINES = [
    line.split(" ", 1) for line in Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
]


def characters(text, language):
    """Without punctuation and spaces, and in simplified Chinese. A homophone, or kana for kanji, is an error."""
    text = unicodedata.normalize("NFKC", OpenCC("t2s").convert(text) if language == "zh" else text)
    return "".join(filter(str.isalnum, text))


def listener(name):
    whisper = registry.RECOGNIZERS.get("whisper")
    (model,) = whisper.find_models(name, {})
    if missing := hub.missing(model.files.values()):
        download.fetch(missing, name)
    return whisper.load(
        model, {role: hub.locate(file) for role, file in model.files.items()}, Runtime(threads=2)
    )


def character_errors(recognizer, sentences, language, **options):
    said, heard = [], []
    for text in sentences:
        clip = soxr.resample(tts_cli.synthesize(text, lang=language, **options).samples, 24_000, 16_000)
        said.append(characters(text, language))
        heard.append(characters(recognizer.transcribe(clip, language).text, language))
        print(said[-1], heard[-1])
    errors = jiwer.cer(said, heard)
    print(f"{language}: {errors:.1%} of {sum(map(len, said))} characters")
    return errors


@pytest.mark.full
@pytest.mark.parametrize("voice", ["jf_alpha", "jm_kumo", "zf_xiaoxiao", "zm_yunjian"])
def test_whisper_small_hears_sixteen_sentences(kokoro, voice):
    language = {"j": "ja", "z": "zh"}[voice[0]]
    sentences = [text for tag, text in LINES if tag == language]
    assert character_errors(listener("whisper-small"), sentences, language, model=kokoro, voice=voice) < 0.15


@pytest.mark.slow
@pytest.mark.parametrize(("language", "text"), [("ja", "今日はいい天気ですね。"), ("zh", "今天天气很好。")])
def test_whisper_base_hears_a_sentence(kokoro, language, text):
    assert character_errors(listener("whisper-base"), [text], language, model=kokoro) < 0.2
