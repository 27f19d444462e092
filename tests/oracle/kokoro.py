"""misaki's phonemes for the texts in tests/engines/kokoro, and for every syllable of Japanese and Mandarin.

It runs under the makers' packages. Its Japanese dictionary is unidic-lite, as the full UniDic is a separate download.
"""

import json
import sys
from pathlib import Path

from misaki import cutlet
from misaki.espeak import EspeakG2P
from misaki.zh import ZHG2P
from pypinyin.contrib.tone_convert import to_normal
from pypinyin.pinyin_dict import pinyin_dict

TESTS = Path(__file__).parents[1]
VOICES = {"fr": "fr-fr", "pt-BR": "pt-br"}


def read_pairs(name):
    return [line.split(" ", 1) for line in (TESTS / "engines/kokoro" / name).read_text("utf-8").splitlines()]


def japanese_and_mandarin():
    phonemizers = {"ja": cutlet.Cutlet(), "zh": ZHG2P()}
    morae = [each for each in cutlet.HEPBURN if "ぁ" <= each[0] <= "ゖ" and each not in cutlet.SUTEGANA]
    kana = [*morae, *(f"ん{each}" for each in morae if len(each) == 1), "あっあー"]
    syllables = sorted({to_normal(each) for readings in pinyin_dict.values() for each in readings.split(",")})
    pinyin = [f"{each}{at % 5 + 1}" for at, each in enumerate(syllables) if each not in ("ê", "wong")]
    return {
        "kana": {each: phonemizers["ja"]._romaji_word(cutlet.Word(each, each, 6)) for each in kana},
        "pinyin": {each: ZHG2P.py2ipa(each).replace("\u032f", "") for each in pinyin},
        "sentences": {text: phonemizers[tag](text)[0] for tag, text in read_pairs("sentences.txt")},
    }


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(japanese_and_mandarin(), ensure_ascii=False) + "\n", "utf-8")
    pairs = read_pairs("phrases.txt")
    phonemizers = {tag: EspeakG2P(VOICES.get(tag, tag)) for tag in dict(pairs)}
    answers = [phonemizers[tag](text)[0] for tag, text in pairs]
    Path(sys.argv[1]).write_text(json.dumps(answers, ensure_ascii=False, indent=0) + "\n", "utf-8")
