"""Language tags, their names, and the scripts that they are written in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from engines.errors import RequestError, suggest

_BY_SCRIPT = {  # the first language of a script is the guess for text in it
    "Latin": "en English, af Afrikaans, ca Catalan, cs Czech, cy Welsh, da Danish, de German Deutsch, "
    "es Spanish Español, et Estonian, eu Basque, fi Finnish, fr French Français, hr Croatian, hu Hungarian, "
    "id Indonesian, is Icelandic, it Italian Italiano, ku Kurdish, lb Luxembourgish, lt Lithuanian, lv Latvian, "
    "ms Malay, nl Dutch Nederlands, no Norwegian nb, pl Polish, pt Portuguese Português, ro Romanian, sk Slovak, "
    "sl Slovenian, sq Albanian, sv Swedish, sw Swahili, tl Tagalog, tr Turkish, uz Uzbek, vi Vietnamese",
    "Cyrillic": "ru Russian, bg Bulgarian, kk Kazakh, mk Macedonian, sr Serbian, uk Ukrainian",
    "Arabic": "ar Arabic, fa Persian Farsi, ur Urdu, sd Sindhi",
    "Devanagari": "hi Hindi, mr Marathi, ne Nepali, brx Bodo, doi Dogri, hne Chhattisgarhi, kok Konkani, "
    "mai Maithili, sa Sanskrit",
    "Han": "zh Chinese Mandarin cmn, yue Cantonese",
    "Kana": "ja Japanese",
    "Hangul": "ko Korean",
    "Sinhala": "si Sinhala",
    "Armenian": "hy Armenian",
    "Bengali": "bn Bengali, as Assamese",
    "Georgian": "ka Georgian",
    "Greek": "el Greek",
    "Gujarati": "gu Gujarati",
    "Gurmukhi": "pa Punjabi",
    "Hebrew": "he Hebrew",
    "Kannada": "kn Kannada",
    "Malayalam": "ml Malayalam",
    "Meetei Mayek": "mni Manipuri",
    "Ol Chiki": "sat Santali",
    "Oriya": "or Odia Oriya",
    "Tamil": "ta Tamil",
    "Telugu": "te Telugu",
    "Thai": "th Thai",
}
_ROWS = [(script, row.split()) for script, rows in _BY_SCRIPT.items() for row in rows.split(", ")]
_SCRIPTS = {names[0]: script for script, names in _ROWS}
_CODES = {name.casefold(): names[0] for _, names in _ROWS for name in names}
_UNICODE_NAMES = {"CJK": "Han", "IDEOGRAPHIC": "Han", "HIRAGANA": "Kana", "KATAKANA": "Kana"}
_UNICODE_NAMES |= {"MEETEI": "Meetei Mayek", "OL": "Ol Chiki"}
_SHARED = ("COMBINING", "MODIFIER", "VARIATION", "CARON")


def parse(given: str) -> str:
    """`German`, `de_de` or `de_DE.UTF-8` as `de` or `de-DE`."""
    first, *rest = re.split(r"[-_]", given.strip().casefold().partition(".")[0])
    code = _CODES.get(first, first)
    if code != "auto" and not re.fullmatch(r"[a-z]{2,3}", code):
        raise RequestError(
            f"Unknown language {given!r} for --lang.{suggest(first, _CODES)} Give a code such as de."
        )
    return "-".join([code, *(part.upper() for part in rest[-1:] if len(part) == 2)])


def code_of(name: str) -> str:
    """The code of a language that a model's config names in English."""
    return _CODES.get(name.casefold(), name.casefold())


def name_of(tag: str) -> str:
    return next((names[1] for _, names in _ROWS if names[0] == family(tag)), "this language")


def names_of(tag: str) -> list[str]:
    """Every name and code that `parse` takes for this language."""
    return next((list(names) for _, names in _ROWS if names[0] == family(tag)), [family(tag)])


def family(tag: str) -> str:
    return tag.partition("-")[0]


def is_known(code: str) -> bool:
    return code in _SCRIPTS


@cache
def script_of_letter(char: str) -> str | None:
    """Of a letter or vowel sign. None for other characters, and for the marks that all scripts share."""
    char = unicodedata.normalize("NFKC", char)[0]
    if unicodedata.category(char)[0] not in "LM":
        return None
    name = re.split("[ -]", unicodedata.name(char, "Unknown"))[0]
    return None if name in _SHARED else _UNICODE_NAMES.get(name, name.title())


def script_of(text: str) -> str | None:
    """The script that most of a text is in. A CJK character counts as a short word."""
    counts: Counter[str] = Counter()
    for char, count in Counter(unicodedata.normalize("NFKC", text)).items():
        script = script_of_letter(char)
        if script and char.isalpha():
            counts[script] += count * (4 if script in ("Han", "Kana", "Hangul") else 1)
    if counts["Kana"] * 10 > counts["Han"]:
        counts["Kana"] += counts.pop("Han", 0)
    return counts.most_common(1)[0][0] if counts else None


def frames_a_quotation(text: str) -> bool:
    """Whether Latin words are a good part of a text that is mostly in another script, as in: Say 你好世界."""
    words = re.findall(r"[\u3040-\u9fff]{1,4}|[^\W\d_\u3040-\u9fff][^\s\u3040-\u9fff]*", text)
    latin = sum(script_of_letter(word[0]) == "Latin" for word in words)
    return latin > 0 and latin >= len(words) / 3


def can_read(tags: Iterable[str], script: str | None) -> bool:
    """Whether a model of these languages can. Every model makes some sense of Latin letters."""
    return script in (None, "Latin") or any(written_in(tag, script) for tag in tags if tag != "auto")


def written_in(tag: str, script: str | None) -> bool:
    """Whether text in this script may be in this language. An unknown language may use any."""
    own = _SCRIPTS.get(family(tag))
    return script is None or own in (None, script) or (own, script) in (("Kana", "Han"), ("Hangul", "Han"))


def guesses(script: str | None) -> list[str]:
    return [code for code, own in _SCRIPTS.items() if own == script][:1] or ["en"]
