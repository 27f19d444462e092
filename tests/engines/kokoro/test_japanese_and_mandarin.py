import json
import random
import unicodedata

import pytest
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.phrases_dict import phrases_dict
from pypinyin.pinyin_dict import pinyin_dict

from engines import languages
from engines.japanese import words
from engines.kokoro import japanese, mandarin
from engines.kokoro.phonemes import respell
from tests.support.outside import GOLDEN

MISAKI = json.loads((GOLDEN / "kokoro-ja-zh.json").read_text("utf-8"))
# Where we depart from it: its symbols, then ours.
DEPARTURES = {
    "asɨ no": "aɕita no",  # 明日, which is read either way
    "i↗nɕi↗ŋ": "i↗nxa↗ŋ",  # it misreads these words in traditional characters: 銀行
    "i→nlɤ↘": "i→nɥe↘",  # 音樂
    "li↓ꭧʊ↓ŋ ʦʰai↘": "li↓ ꭧʊ↘ŋʦʰai↘",  # 裡種菜
}


def test_each_mora_and_each_syllable_is_misakis():
    assert {each: japanese.symbols(each) for each in MISAKI["kana"]} == MISAKI["kana"]
    assert {each: mandarin.syllable(each) for each in MISAKI["pinyin"]} == MISAKI["pinyin"]


def test_sentences_are_misakis_but_for_the_spaces_between_japanese_words():
    for text, theirs in MISAKI["sentences"].items():
        for wrong, right in DEPARTURES.items():
            theirs = theirs.replace(wrong, right)
        if languages.script_of(text) == "Kana":
            assert respell(text, "ja").replace(" ", "") == theirs.replace(" ", "")
        else:
            assert respell(text, "zh") == theirs


@pytest.mark.parametrize(
    ("text", "language", "symbols"),
    [
        ("私は一本と三本", "ja", "βataɕi βa iʔpoɴ to samboɴ"),
        ("「ｶﾅ」…お母さん？", "ja", "“kana”… okaːsaɴ?"),
        ("GoogleとNHKはnice boatだ", "ja", "ɡɯːɡɯɾɯ to enɯeiʨikei βa nˈIs bˈOt da"),
        ("用nice boat吗？", "zh", "jʊ↘ŋ nˈIs bˈOt ma?"),
        ("慢慢地走，跑得很快", "zh", "ma↘nma↘n tɤ ʦou↓, pʰau↓ tɤ xə↓nkʰwai↘"),
        ("这块地", "zh", "ꭧɤ↘kʰwai↘ ti↘"),
        ("他看著《書》", "zh", "tʰa→ kʰa↘nꭧɤ “ʂu→”"),
        ("１2", "zh", "i→ɚ↘"),
    ],
)
def test_counters_particles_marks_and_latin_words(text, language, symbols):
    assert respell(text, language) == symbols


def test_every_reading_in_the_dictionary_has_symbols():
    readings = {each for listed in pinyin_dict.values() for each in listed.split(",")}
    readings |= {each[0] for phrase in phrases_dict.values() for each in phrase}
    assert all(mandarin.syllable(to_tone3(each, neutral_tone_with_five=True)) for each in readings)


def test_any_text_is_read_and_no_character_is_lost_between_words():
    alphabet = "私は行く三本銀的地得ーっゃぁんヴヶ々ゝ〇彁𠮷ｶﾞ aZé'-.12（^_）「。、〜・Ⅲ😀한\u3099"
    seeded = random.Random(0)
    for _ in range(150):
        text = "".join(seeded.choices(alphabet, k=seeded.randint(1, 12)))
        normal = unicodedata.normalize("NFKC", text)
        assert len("".join(word.written for word in words(normal))) == len(normal)
        for language in ("ja", "zh"):
            respell(text + "\x00\ud800", language)


def test_a_long_vowel_mark_with_no_vowel_is_a_dash(capfd):
    assert respell("ーーねー", "ja") == "—— neː" and capfd.readouterr() == ("", "")


def test_a_text_past_open_jtalks_limit_is_read_whole():
    assert respell("チョコレート、" * 900, "ja").count("ʨokoɾeːto") == 900
