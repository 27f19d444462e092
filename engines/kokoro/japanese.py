"""Japanese in the symbols that Kokoro was trained on. They mark no pitch accent."""

import re
import unicodedata
from collections.abc import Callable

from engines import japanese
from engines.characters import folded
from engines.japanese import Word

ROWS = """
あ a い i う ɯ え e お o  ぁ a ぃ i ぅ ɯ ぇ e ぉ o
か ka き kʲi く kɯ け ke こ ko  が ɡa ぎ ɡʲi ぐ ɡɯ げ ɡe ご ɡo  ゕ ka ゖ ke
さ sa し ɕi す sɨ せ se そ so  ざ ʣa じ ʥi ず zɨ ぜ ʣe ぞ ʣo
た ta ち ʨi つ ʦɨ て te と to  だ da ぢ ʥi づ zɨ で de ど do
な na に ɲi ぬ nɯ ね ne の no  は ha ひ çi ふ ɸɯ へ he ほ ho
ば ba び bʲi ぶ bɯ べ be ぼ bo  ぱ pa ぴ pʲi ぷ pɯ ぺ pe ぽ po
ま ma み mʲi む mɯ め me も mo  や ja ゆ jɯ よ jo  ゃ ja ゅ jɯ ょ jo
ら ɾa り ɾʲi る ɾɯ れ ɾe ろ ɾo  わ βa ゎ βa ゐ i ゑ e を o  ゔ vɯ  っ ʔ ん ɴ ー ː
いぇ je うぃ βi うぇ βe うぉ βo てぃ tʲi でぃ dʲi ゔゅ bʲɨ ゔょ bʲo
""".split()
KANA = dict(zip(ROWS[::2], ROWS[1::2], strict=True))
GLIDES = {"ゃ": "a", "ゅ": "ɨ", "ょ": "o"}
MORA = re.compile("[^あえおぁぃぅぇぉゃゅょっんー][ぁぃぅぇぉゃゅょ]|.")
NASALS = {"m": "mpb", "ŋ": "kɡ", "ɲ": "ɲʨʥ", "n": "ntdɾz"}  # what ん becomes, and before what
MARKS = str.maketrans("。、「『《〈【«」』》〉】»〜~―・", ".,““““““””””””——— ")
ENDINGS = re.compile("接尾|接続助詞")  # parts of speech
LATIN = re.compile(r"[A-Za-z]+(?:[ '’-][A-Za-z]+)*")


def respell(text: str, in_english: Callable[[str], str]) -> str:
    """What has no reading stays as it is written."""
    text = folded(unicodedata.normalize("NFKC", text), lambda char: not "À" <= char <= "ɏ")
    parts = []
    for group in _groups(text):
        written = "".join(word.written for word in group)
        if LATIN.match(written) and not _is_borrowed(group):
            parts.append(f" {in_english(written)} ")
        elif group[0].reading:
            parts.append(f" {symbols(''.join(map(_reading, group)))} ")
        else:
            parts.append(written.translate(MARKS))
    return re.sub(r"(?<=ʔ) (?=\w)|(?<=\w) (?=[ʔː])", "", " ".join("".join(parts).split()))


def symbols(hiragana: str) -> str:
    ipa = "".join(map(_mora, MORA.findall(hiragana)))
    for nasal, following in NASALS.items():
        ipa = re.sub(f"ɴ(?=[{following}])", nasal, ipa)
    return ipa


def _mora(kana: str) -> str:
    """A small kana takes the place of the vowel before it."""
    if kana in KANA:
        return KANA[kana]
    large, small = kana[0], kana[1]
    onset = KANA[large][:-1]
    if large in "くぐ" and small not in GLIDES:
        onset += "ᵝ"
    elif (small in GLIDES or small == "ぃ") and onset[-1:] not in "ʲɕʥʨɲçj":
        onset += "ʲ"
    return (onset or "j" * (small in GLIDES)) + GLIDES.get(small, KANA[small])


def _reading(word: Word) -> str:
    """An adjective's double i is one long vowel."""
    is_adjective = word.part_of_speech.startswith("形容詞")
    return re.sub("(?<=[いきしじち])い$", "ー", word.reading) if is_adjective else word.reading


def _groups(text: str) -> list[list[Word]]:
    """What is said as one: a word with its endings, or a run of Latin words."""
    latin = {at for run in LATIN.finditer(text) for at in range(*run.span())}
    groups: list[list[Word]] = []
    at = 0
    for word in japanese.words(text):
        if at in latin or at - 1 in latin:
            goes_on = at in latin and at - 1 in latin
        else:
            goes_on = bool(groups) and _is_bound(groups[-1][-1], word)
        if goes_on:
            groups[-1].append(word)
        else:
            groups.append([word])
        at += len(word.written)
    return groups


def _is_bound(previous: Word, word: Word) -> bool:
    if not (previous.reading and word.reading):
        return False
    before, own = previous.part_of_speech, word.part_of_speech
    is_inflection = own.startswith("助動詞") and before.startswith(("動詞", "助動詞"))
    is_ending = bool(ENDINGS.search(own)) or is_inflection
    return is_ending or before.startswith("接頭詞") or before == own == "名詞,数"


def _is_borrowed(latin: list[Word]) -> bool:
    """Whether Japanese has its own way to say it, as for Google and NHK. Open JTalk spells out any other."""
    written = "".join(word.written for word in latin)
    if written.isupper() and len(written) <= 5:
        return True
    return len(latin) == 1 and latin[0].is_known
