"""espeak's IPA, respelled in the symbols that Kokoro was trained on, and cut to the model's limit."""

import re
from collections.abc import Iterator

from engines import espeak

LIMIT = 510  # symbols at once
ESPEAK_VOICES = {"en-US": "en-us", "en-GB": "en", "pt-BR": "pt-br"}
# Kokoro has one symbol for each diphthong and affricate.
EVERYWHERE = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "ɔɪ": "Y", "oʊ": "O", "tʃ": "ʧ", "dʒ": "ʤ", "c\u0327": "ç"}
ENGLISH = {"ʔn\u0329": "tn", "ʔˌn\u0329": "tn", "ʔ": "t", "ɾ": "T", "ɚ": "əɹ", "ɐ": "ə", "r": "ɹ", "o": "ɔ"}
ENGLISH |= {
    "e": "A",
    "x": "k",
    "c\u0327": "k",
    "ɬ": "l",
    "ʲ": "",
    "\u0303": "",
    "n\u0329": "ᵊn",
    "l\u0329": "ᵊl",
}
RESPELLINGS = {
    "en-US": EVERYWHERE | ENGLISH | {"ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "ɪə": "iə", "ː": ""},
    "en-GB": EVERYWHERE | ENGLISH | {"əʊ": "Q", "eə": "ɛː", "iə": "ɪə"},
    "it": EVERYWHERE | {"ts": "ʦ", "dz": "ʣ", "ss": "S"},
}


def respell(text: str, language: str) -> str:
    table = RESPELLINGS.get(language, EVERYWHERE)
    ipa = espeak.phonemes(text, ESPEAK_VOICES.get(language, language))
    symbols = re.sub("|".join(sorted(table, key=len, reverse=True)), lambda match: table[match[0]], ipa)
    return re.sub(r"(?<=[^\sˈˌ])əl\b", "ᵊl", symbols) if language.startswith("en") else symbols


def runs(symbols: str) -> Iterator[str]:
    """Cut after punctuation if there is some in the later part, else between words."""
    while len(symbols := symbols.strip()) > LIMIT:
        stop = max(symbols.rfind(f"{mark} ", LIMIT // 3, LIMIT) for mark in ".!?;:,") + 1
        cut = stop or symbols.rfind(" ", 0, LIMIT) + 1 or LIMIT
        yield symbols[:cut].strip()
        symbols = symbols[cut:]
    if symbols:
        yield symbols
