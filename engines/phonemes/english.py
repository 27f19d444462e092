"""English in any dictionary's IPA, British or American, in the accent that a voice was trained with."""

import re

from engines.phonemes.symbols import NON_SYLLABIC, SYLLABIC, TIE, VOWEL, Rules, rewritten

# Each is one capital while the rules work. Kokoro's makers write them so too, and their users may.
DIPHTHONGS = {"A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "O": "oʊ"}
BEFORE_VOWEL = f"(?=[ˈˌ]?{VOWEL})"
NO_VOWEL = f"(?![ˈˌ]?{VOWEL})"
SOUNDS: Rules = (
    (f"[{NON_SYLLABIC}ʰʲ\u032a]|(?<={VOWEL}){TIE}", ""),
    ("[rɻʁʀ]", "ɹ"),
    ("ɚ(?!ɹ)|ə˞", "əɹ"),
    ("ɚ", "ə"),
    ("ɝː?ɹ?|ɜː?˞|əːɹ?", "ɜɹ"),
    ("˞", "ɹ"),
    ("ɫ", "l"),
    ("[ʍʷ]", "w"),
    ("χ", "x"),
    ("ɦ", "h"),
    ("T", "ɾ"),
    ("ɨ", "ɪ"),
    ("ᵿ", "ʊ"),
    ("ʉ", "u"),
    ("ɵ", "ə"),
    ("[øœ]ː?", "ɜ"),
    ("\u0303(ː?)", r"\1n"),
    (f"y(?={VOWEL})|(?<=[aeoɔ])y", "j"),  # as American dictionaries write it
    ("[yʏ]", "u"),
    (f"(?<!ʔ)([lmnŋɹ]){SYLLABIC}", r"ə\1"),
    (f"[aɑʌ][ɪi](?!ː)|[aɑ]j(?!{VOWEL})", "I"),
    (f"[aɑæ][ʊu](?!ː)|[aɑ]w(?!{VOWEL})", "W"),
    (f"[eɛ][ɪi](?!ː)|[eɛ]j(?!{VOWEL})|eː(?!ɹ)|e(?!\\S)", "A"),
    (f"[ɔo][ɪi](?!ː)|[ɔo]j(?!{VOWEL})", "Y"),
    ("oː?(?=[.(]?ɹ)", "ɔ"),
    (f"[oə]ʊ|ou|ow(?!{VOWEL})|oː?|Q", "O"),
    ("e", "ɛ"),
)
VOWELS: Rules = (
    (f"aː|a(?=ɹ{NO_VOWEL})|(?<=[ˈˌ])a$", "ɑ"),
    ("a$", "ə"),
    ("a", "æ"),
    (f"(?<=[ˈˌ])[əʌ]ɹ{NO_VOWEL}|(?<=ˈ)əɹ", "ɜɹ"),
    ("(?<=ˈ)[əɐ]", "ʌ"),
    ("([ɑɔɜu])ː?", r"\1ː"),
    (f"(?<=[ˈˌ])i(?![ːə])|i(?![ːə]|z?$|[ˈˌ]?{VOWEL})", "iː"),
    (f"(?<![ˈˌ])əl{NO_VOWEL}", f"ə{TIE}l"),
)
AMERICAN: Rules = (
    ("ɒː?", "ɑː"),
    (f"ɪəɹ|(?<=[ˈˌ])(?:iəɹ|ɪə$)|iːɹ{NO_VOWEL}", "ɪɹ"),
    ("ɛ[əː]ɹ?", "ɛɹ"),
    ("ʊəɹ?", "ʊɹ"),
    (f"ɜːɹ{NO_VOWEL}", "ɜː"),
    (f"əɹ{BEFORE_VOWEL}", "ɚɹ"),
    ("əɹ", "ɚ"),
)
BRITISH: Rules = (
    (f"ɪəɹ|(?<=[ˈˌ])iəɹ|(?:ɪ|iː)ɹ{NO_VOWEL}", f"i{TIE}əɹ"),
    ("(?<=[ˈˌ])ɪə", f"i{TIE}ə"),
    (f"ɛ[əː]|ɛ(?=ɹ{NO_VOWEL})", f"e{TIE}ə"),
    (f"ʊə|ʊ(?=ɹ{NO_VOWEL})", f"ʊ{TIE}ə"),
    (f"(?<=[AIWYO])ɹ{NO_VOWEL}", "ə"),
    (f"ɹ{NO_VOWEL}", ""),
    ("ɾ", "t"),
    ("O", f"ə{TIE}ʊ"),
)
ENDINGS = {"ll": "əl", "d": "d", "ve": "əv", "re": "əɹ"}


def _is_american(voice: str) -> bool:
    return voice.lower().startswith("en-us")


def sounds(ipa: str, voice: str) -> str:
    """One way to write each sound. This comes first, while dots and stress marks still part the syllables."""
    if _is_american(voice):
        ipa = ipa.replace("(j)", "")
    return rewritten(ipa, SOUNDS)


def in_accent(word: str, voice: str) -> str:
    """Its stress marks stand before their vowels."""
    word = rewritten(word, (*VOWELS, *(AMERICAN if _is_american(voice) else BRITISH)))
    if not (_is_american(voice) or voice.lower().endswith("-rp")):
        word = word.replace("æ", "a")
    return word.translate({ord(capital): TIE.join(pair) for capital, pair in DIPHTHONGS.items()})


def with_ending(ipa: str, ending: str) -> str:
    """As in Niamh's or Niamh'll. `ending` is s, or one of ENDINGS."""
    ipa = ipa.rstrip("/] ")
    last = re.sub(r"[\W\u02b0-\u02ff]", "", ipa)[-1:]
    if ending != "s":
        return ipa + ("ɪd" if ending == "d" and last in "td" else ENDINGS[ending])
    if last in "szʃʒʧʤʦʣ":
        return f"{ipa}ɪz"
    return ipa + ("s" if last in "ptkfθx" else "z")
