"""IPA in Kokoro's own symbols, which differ by language."""

import json
from functools import partial
from pathlib import Path

from engines.contract import Phonemizer, Segment
from engines.errors import ModelError
from engines.kokoro import espeak
from engines.kokoro.phonemes import ESPEAK_VOICES, in_own_symbols, respell
from engines.phonemes.ipa import as_espeak, strays, unknown
from engines.phonemes.splicing import spliced
from engines.phonemes.symbols import SYLLABIC, TIE, VOWEL, Rules, rewritten

ALVEOLO_PALATALS: Rules = ((f"t{TIE}[ɕʃ]", "ʨ"), (f"d{TIE}[ʑʒ]|ʑ", "ʥ"), ("ʃ", "ɕ"))
HABITS: dict[str, Rules] = {  # of japanese.py and mandarin.py
    "ja": (
        *ALVEOLO_PALATALS,
        ("[ꜜꜛˈˌ\u0300\u0301\u0303]", ""),  # it marks no pitch accent
        ("ɰᵝ|w", "β"),
        (f"ɰ(?!{VOWEL})", "ɴ"),
        ("[uɯ]ᵝ?", "ɯ"),
        ("(?<=[szɕʨʥʲ])ɯ", "ɨ"),
        ("[rlɽɺ]", "ɾ"),
        ("a\u0308", "a"),
        (r"([kpst])\1|t(?=[ʨt])", r"ʔ\1"),
    ),
    "zh": (
        *ALVEOLO_PALATALS,
        (f"[ʈt]{TIE}?ʂ", "ꭧ"),
        (f"[ɻɹzʐ]{SYLLABIC}|[ɿʅ]", "ɨ"),
        ("ʐ", "ɻ"),
        ("(?<=[aeo])ɪ", "i"),
        ("(?<=[aɑo])ʊ", "u"),
        ("ɑ|a\u0308", "a"),
        ("⁻[¹²³⁴⁵]+", ""),  # the model itself changes a tone before another
        ("˨˩˦|˨˩˩?|21[41]?|²¹[⁴¹]?", "↓"),
        ("˧˥|35|³⁵", "↗"),
        ("˥[˩˧]|5[13]|⁵[¹³]", "↘"),
        ("˥˥?|55|⁵⁵", "→"),
        ("([nŋ])([→↗↓↘])", r"\2\1"),
        ("[ˈˌ]", ""),
    ),
}
AS_IPA = str.maketrans(
    {"A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "O": "oʊ", "Q": "əʊ", "T": "ɾ", "S": "ss", "ᵊ": "ə"}
    | {"ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz"}
)


def read_vocabulary(tokenizer: Path) -> dict[str, int]:
    try:
        return dict(json.loads(tokenizer.read_bytes())["model"]["vocab"])
    except (ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{tokenizer} is damaged ({error}).") from error


def from_ipa(ipa: str, language: str) -> str:
    tied = rewritten(as_espeak(ipa, ESPEAK_VOICES.get(language, language)), HABITS.get(language, ()))
    return in_own_symbols(tied.replace(TIE, espeak.TIE), language)


def symbols_of(segment: Segment, language: str) -> str:
    read = partial(respell, language=language)
    return spliced(segment, read, partial(from_ipa, language=language), is_english=language.startswith("en"))


class KokoroPhonemizer(Phonemizer):
    def __init__(self, tokenizer: Path | None, language: str) -> None:
        """A dry run may have no tokenizer yet."""
        self.known = read_vocabulary(tokenizer) if tokenizer else None
        self.language = language

    def lacking(self, ipa: str) -> str:
        stray = strays(ipa, ESPEAK_VOICES.get(self.language, self.language))
        return stray or (unknown(from_ipa(ipa, self.language), self.known) if self.known else "")

    def guess(self, word: str) -> str:
        return respell(word, self.language).translate(AS_IPA)
