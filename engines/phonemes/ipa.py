"""IPA as dictionaries print it and people type it, rewritten as espeak-ng would write the same sounds.

A voice knows only what it was trained on: stress just before the vowel, ɹ for an English r, and so on.
"""

import re
import unicodedata
from collections.abc import Container

from engines.phonemes import english
from engines.phonemes.symbols import NON_SYLLABIC, SYLLABIC, TIE, VOWEL, Rules, rewritten

TYPED = str.maketrans(
    dict.fromkeys("'’‘′ʹ", "ˈ")
    | dict.fromkeys(":∶꞉", "ː")
    | dict.fromkeys("-‐‑·‧", ".")
    | dict.fromkeys("ǝә", "ə")
    | {"g": "ɡ", "ε": "ɛ", "α": "ɑ", "ɩ": "ɪ", "ɷ": "ʊ", "ᵊ": "ə", "ʳ": "(r)", "‿": "", "\u035c": TIE}
    | {"ʧ": f"t{TIE}ʃ", "ʤ": f"d{TIE}ʒ", "ʦ": f"t{TIE}s", "ʣ": f"d{TIE}z", "ʨ": f"t{TIE}ɕ", "ʥ": f"d{TIE}ʑ"}
    | {"\u030d": SYLLABIC, "\u0311": NON_SYLLABIC}
)
# Half-long, unreleased, voiceless, advanced, retracted, raised, lowered, centralised, short and the like.
FINE_DETAIL = "[ˑ\u0306\u0308\u030a\u0318-\u031a\u031c-\u0320\u0325\u032c\u0339-\u033b\u033d]"
COMMON: Rules = (
    (r"^[/\[]|[/\]]$|[|‖]", " "),
    (r",(?=\S)", "ˌ"),
    ("c\u0327", "ç"),
    ("t\u032c", "ɾ"),
    (f"(?<=[^aouAOU]){FINE_DETAIL}+|(?!\u0308){FINE_DETAIL}", ""),  # ä, ö and ü are a respelling's
    (f"[iɪ]{NON_SYLLABIC}(?={VOWEL})", "j"),
    (f"[uʊ]{NON_SYLLABIC}(?={VOWEL})", "w"),
    ("t(?=ʃ)|d(?=ʒ)", rf"\g<0>{TIE}"),
)
GLIDES: Rules = (
    (f"(?<=[aeoɔ])(?:[iɪ]{NON_SYLLABIC}?|j(?!{VOWEL}))", f"{TIE}ɪ"),
    (f"(?<=[aeo])(?:[uʊ]{NON_SYLLABIC}?|w(?!{VOWEL}))", f"{TIE}ʊ"),
)
AFFRICATES: Rules = (("t(?=[sɕ])|d(?=[zʑ])", rf"\g<0>{TIE}"),)
HABITS: dict[str, Rules] = {  # where espeak departs from a language's dictionaries
    "de": (
        ("[ʁʀ]", "r"),
        (f"ɐ{NON_SYLLABIC}", "ɾ"),
        ("ɐ", "ɜ"),
        ("ɔ[ʏɪ]", "ɔø"),
        ("aː", "ɑː"),
        ("ʔ", ""),
        (f"(.){SYLLABIC}", r"ə\1"),
    ),
    "es": (*GLIDES, ("\u032a", "")),
    "fr": (("[rʀ]", "ʁ"),),
    "hi": (("ʱ", "ʰ"), ("ɑ", "a"), ("\u032a", "")),
    "it": (*AFFRICATES, ("\u032a", ""), (rf"([ptkbdɡ])(\.?)\1({TIE}.)?", r"\2\1\3ː")),
    "ja": AFFRICATES,
    "pt": (("w\u0303", "ʊ\u0303"), ("j\u0303", "ɪ\u0303"), *GLIDES),
    "zh": AFFRICATES,
}
UNSTRESSED = ("ja", "zh", "cmn", "yue", "vi", "th")  # espeak numbers their tones
NUCLEUS = rf"{VOWEL}|.{SYLLABIC}"


def as_espeak(ipa: str, voice: str) -> str:
    """`voice` is espeak's, such as en-us. TIE joins the letters of one sound. What is not understood stays."""
    language = voice.lower().partition("-")[0]
    visible = "".join(char for char in ipa.strip() if unicodedata.category(char) != "Cf")
    ipa = rewritten(unicodedata.normalize("NFD", visible).translate(TYPED), COMMON)
    ipa = english.sounds(ipa, voice) if language == "en" else rewritten(ipa, HABITS.get(language, ()))
    words = re.sub(f"[.(){NON_SYLLABIC}]", "", ipa).split()
    if language not in UNSTRESSED:
        words = [_stressed(word, language, is_alone=len(words) == 1) for word in words]
    return " ".join(english.in_accent(word, voice) if language == "en" else word for word in words)


def _stressed(word: str, language: str, *, is_alone: bool) -> str:
    """Dictionaries mark no stress in a word of one syllable, nor in French, and a voice would then swallow it."""
    word = re.sub(f"([ˈˌ])((?:(?!{NUCLEUS})[^ˈˌ])+)", r"\2\1", word)
    vowels = list(re.finditer(f"(?<!{TIE}){VOWEL}", word))
    full = [vowel for vowel in vowels if vowel[0] not in "əɚ"] or (
        vowels if is_alone and word[-1] != "ə" else vowels[:-1]
    )
    if "ˈ" in word or not full:
        return word
    if "ˌ" in word and language != "fr":
        return word.replace("ˌ", "ˈ", 1) if is_alone else word
    at = full[-1 if language == "fr" else 0].start()
    return f"{word[:at].removesuffix('ˌ')}ˈ{word[at:]}"


def strays(ipa: str, voice: str) -> str:
    """What is no sound, though a voice may have a use for it: capitals, digits and punctuation."""
    written = as_espeak(ipa, voice)
    if not any(map(str.isalpha, written.replace("ˈ", "").replace("ˌ", "").replace("ː", ""))):
        return ipa.strip()
    digits = r"\d" if voice.partition("-")[0] in UNSTRESSED else ""
    return "".join(re.findall(rf"(?![a-z{digits}])[!-~]", written))


def unknown(symbols: str, known: Container[str]) -> str:
    return "".join(symbol for symbol in symbols if symbol not in known)
