"""Mandarin in the symbols that Kokoro was trained on. The model itself changes a third tone before another."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import rjieba
from opencc import OpenCC
from pypinyin import Style, lazy_pinyin
from pypinyin.contrib.tone_convert import to_finals, to_initials

from engines.characters import folded


def _table(rows: str) -> dict[str, str]:
    return dict(row.split("=") for row in rows.split())


INITIALS = _table(
    "= b=p p=pʰ m=m f=f d=t t=tʰ n=n l=l g=k k=kʰ h=x j=ʨ q=ʨʰ x=ɕ zh=ꭧ ch=ꭧʰ sh=ʂ r=ɻ z=ʦ c=ʦʰ s=s"
)
FINALS = _table(
    "a=a ai=ai an=an ang=aŋ ao=au e=ɤ ei=ei en=ən eng=əŋ er=ɚ o=wo ong=ʊŋ ou=ou "
    "i=i ia=ja ian=jɛn iang=jaŋ iao=jau ie=je in=in ing=iŋ iong=jʊŋ iou=jou "
    "u=u ua=wa uai=wai uan=wan uang=waŋ uei=wei uen=wən ueng=wəŋ uo=wo v=y van=ɥɛn ve=ɥe vn=yn"
)
INTERJECTIONS = _table("o=ɔ ê=ɛ m=m n=n ng=ŋ hm=hm hng=hŋ")
TONES = _table("1=→ 2=↗ 3=↓ 4=↘ 5=")
APICAL = ("zh", "ch", "sh", "r", "z", "c", "s")  # after these, i is no vowel of its own
# Alone after one of these parts of speech, as jieba tags them, each is the particle de.
PARTICLES = {"地": ("d", "a", "z", "b", "i", "l"), "得": ("v", "a")}
MARKS = str.maketrans("。、「『《〈【«」』》〉】»~―·・", ".,““““““””””””——  ")
DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")
HAN = "[〇\u3400-\u9fff\U00020000-\U000323af]+"
LATIN = r"[A-Za-z]+(?:[ '’-][A-Za-z]+)*"


def respell(text: str, in_english: Callable[[str], str]) -> str:
    """What has no reading stays as it is written."""
    text = folded(unicodedata.normalize("NFKC", text), lambda char: not "À" <= char <= "ɏ")
    text = _simplified(text.translate(DIGITS)).translate(MARKS)
    return re.sub(f"({HAN})|{LATIN}", lambda run: f" {(_words if run[1] else in_english)(run[0])} ", text)


def syllable(pinyin: str) -> str:
    """From zhong1, or lv4. The tone stands after the vowel."""
    letters, tone = pinyin[:-1], TONES[pinyin[-1]]
    if letters in INTERJECTIONS:
        return INTERJECTIONS[letters] + tone
    initial, final = to_initials(letters), to_finals(letters)
    sound = "ɨ" if final == "i" and initial in APICAL else FINALS[final]
    vowel = sound.rstrip("nŋ")
    return INITIALS[initial] + vowel + tone + sound[len(vowel) :]


@cache
def _converter(config: str) -> OpenCC:
    return OpenCC(config)


def _simplified(text: str) -> str:
    """The dictionaries know words in simplified characters only, and would read 銀行 as yin xing."""
    text = re.sub("[\x00\ud800-\udfff]", " ", text)
    is_traditional = _converter("t2s").convert(text) != text
    return _converter("tw2s").convert(text) if is_traditional else text  # which also tells 著 from 着


def _words(characters: str) -> str:
    said = []
    previous = ""
    for word, part_of_speech in rjieba.tag(characters):
        is_particle = previous.startswith(PARTICLES.get(word, ()))
        readings = ["de5"] if is_particle else lazy_pinyin(word, Style.TONE3, neutral_tone_with_five=True)
        said.append("".join(each.rstrip("5") if re.match(HAN, each) else syllable(each) for each in readings))
        previous = part_of_speech
    return " ".join(said)
