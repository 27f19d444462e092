"""Text in the symbols that Kokoro was trained on, mostly from espeak's IPA, and cut to the model's limit."""

import re
from collections.abc import Iterator
from functools import partial

from engines.kokoro import espeak

LIMIT = 510  # symbols at once
ESPEAK_VOICES = {"en-US": "en-us", "en-GB": "en", "pt-BR": "pt-br"}
# Kokoro reads punctuation itself, so espeak is given only what lies between. 3.5 and a.m keep their points.
PUNCTUATION = re.compile(
    r"""((?:\s*(?:[;!?¡¿—…"“”(){}\[\]]|[.,:](?!\w)|(?<!\w)[.,:](?!\d)|(?<=\D)[,:]))+\s*)"""
)
OPENING, CLOSING = "[“(]", "[.,:;!?…”)]"
VOWELS = "AIOQWYaeiouæɐɑɒɔəɛɜɪʊʌ"
# It has one symbol for each diphthong and affricate.
DIPHTHONGS = {"a^ɪ": "I", "a^ʊ": "W", "e^ɪ": "A", "ɔ^ɪ": "Y", "o^ʊ": "O", "ə^ʊ": "Q"}
EVERYWHERE = DIPHTHONGS | {"t^ʃ": "ʧ", "d^ʒ": "ʤ", "-": "", espeak.TIE: ""}
ENGLISH = EVERYWHERE | {"ʔn\u0329": "tᵊn", "ʔˌn\u0329": "tᵊn", "n\u0329": "ᵊn", "l\u0329": "ᵊl", "ə^l": "ᵊl"}
ENGLISH |= {"ʔ": "t", "ɾ": "T", "ɚɹ": "əɹ", "ɚ": "əɹ", "ɐ": "ə", "r": "ɹ", "o": "ɔ", "e": "A"}
ENGLISH |= {"x": "k", "ç": "k", "ɬ": "l", "ʲ": "", "\u0303": ""}
RESPELLINGS = {
    "en-US": ENGLISH | {"ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "i^ə": "iə", "ɪ^ə": "iə", "ː": ""},
    "en-GB": ENGLISH | {"e^ə": "ɛː", "i^ə": "ɪə"},
}
ELSEWHERE = EVERYWHERE | {"t^s": "ʦ", "d^z": "ʣ", "s^s": "S"}


def respell(text: str, language: str) -> str:
    """A character that has no reading may stay as it is."""
    in_english = partial(_symbols, language="en-US")
    if language == "ja":
        from engines.kokoro import japanese

        return _spaced(japanese.respell(text, in_english))
    if language == "zh":
        from engines.kokoro import mandarin

        return _spaced(mandarin.respell(text, in_english))
    return _from_espeak(text, language)


def _spaced(symbols: str) -> str:
    """As English is, around its punctuation."""
    symbols = re.sub(r"\.{3,}", "…", symbols)
    symbols = re.sub(f"(?={OPENING})|(?<={CLOSING})", " ", symbols)
    return re.sub(f" (?={CLOSING})|(?<={OPENING}) ", "", " ".join(symbols.split()))


def _from_espeak(text: str, language: str) -> str:
    is_english = language.startswith("en")
    text = text.replace("«", "“").replace("»", "”")
    parts = PUNCTUATION.split(_english_marks(text) if is_english else text)  # words, marks, words...
    for at in reversed(range(0, len(parts), 2)):
        words = parts[at]
        runs_on = is_english and at + 2 < len(parts) and parts[at + 1].strip() in ("“", "(")
        if runs_on and words.strip():  # "a" and "the" take their sound from the next word
            stand_in = " apple" if parts[at + 2].lstrip("ˈˌ")[:1] in VOWELS else " dog"
            parts[at] = _symbols(words + stand_in, language).rpartition(" ")[0]
        elif words.strip():
            parts[at] = _symbols(words, language)
    return "".join(parts).strip()


def _english_marks(text: str) -> str:
    """Its English was trained with curly quotes, and with one kind of dash."""
    text = re.sub(r'(?<![^\s(—])"(?=\S)', "“", text).replace('"', "”")
    return re.sub(r"(?<= )[-–](?= )|--+", "—", text)


def _symbols(words: str, language: str) -> str:
    return in_own_symbols(espeak.phonemes(words, ESPEAK_VOICES.get(language, language)), language)


def in_own_symbols(ipa: str, language: str) -> str:
    """From IPA as espeak writes it."""
    table = RESPELLINGS.get(language, ELSEWHERE)
    longest_first = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    return re.sub(longest_first, lambda match: table[match[0]], ipa)


def runs(symbols: str) -> Iterator[str]:
    """Cut after punctuation if there is some in the later part, else between words."""
    symbols = symbols.strip()
    while len(symbols) > LIMIT:
        stop = max(symbols.rfind(f"{mark} ", LIMIT // 3, LIMIT) for mark in ".!?;:,") + 1
        cut = stop or symbols.rfind(" ", 0, LIMIT) + 1 or LIMIT
        yield symbols[:cut].strip()
        symbols = symbols[cut:].strip()
    if symbols:
        yield symbols
