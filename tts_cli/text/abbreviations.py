"""Whether the full stop after a word may belong to the word, and which words tend to open a sentence."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tts_cli.text.spelling.shared.language import Language

# These lead on to another word, so they never end a sentence.
LEADING = frozenset(
    "mr mrs ms mx dr prof rev hon gen col capt lt sgt gov sen rep pres st mt ft fr messrs vs cf e.g i.e "
    "mme mlle mm sr sra srta dra sig dott ing hr dhr mevr bzw ca z.b d.h u.a vgl ggf inkl nr p.ex".split()
)
LEADING_IF_CAPITAL = frozenset("ms mm ft hr gen rep col hon sen rev".split())  # else a unit, or a word
SHORTENED = frozenset(
    "etc inc ltd co corp jr no nos fig vol ch pp approx dept est al ave rd blvd min max sec oz lb lbs ext "
    "in apt hwy eq jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri usw tel n° nº "
    "janv févr avr juil déc lun mer jeu ven sam dim ene abr ago dic mié jue vie sáb dom mag giu lug set ott "
    "fev out dez seg ter qua qui sex mrt okt".split()
)
DOTTED = re.compile(r"(?:[^\W\d_]{1,3}\.-?)+[^\W\d_]{1,2}")  # U.S, Ph.D
NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TVWXZ]?[b-df-hj-np-tvwxz]{2,4}")
ENGLISH_OPENERS = frozenset(
    "a an the this that these those there here i you he she it we they my your his her its our their "
    "what who why how when where which and but so then now yet if as in on at for after before however "
    "did do does is are was were can let please no not yes all some many most one".split()
)
UNLISTED = 3  # letters; where no list is whole, any word as short as this may be an abbreviation
WELL_LISTED = frozenset("en de fr es it pt nl ru".split())
DOTTED_NUMBERS = frozenset("et lv is sr".split())  # these have no table to say so
NAME_PARTICLES = frozenset("de den der la le lo el al da".split())  # "J. De Vries", "U. Le Guin"


def _table(language: str) -> "Language | None":
    if language in ("", "en"):
        return None
    from tts_cli.text.spelling.tables import table_for

    return table_for(language)


def has_dotted_numbers(language: str) -> bool:
    """Whether a point may follow an ordinal, or a part of a date."""
    table = _table(language)
    return language in DOTTED_NUMBERS or bool(table and table.has_dotted_numbers)


def goes_on_after_quote(letter: str, language: str) -> bool:
    """As と does in 「行こう！」と言った."""
    table = _table(language)
    return bool(table and letter in table.after_quotes)


def leads_on(word: str, language: str) -> bool:
    """A title, or the like of "e.g."."""
    table = _table(language)
    if table and (f"{word}." in table.titles or word.lower() in table.leading.split()):
        return True
    return word.lower() in LEADING and (word[0].isupper() or word not in LEADING_IF_CAPITAL)


def _has_no_vowel(word: str) -> bool:
    return bool(NO_VOWEL.fullmatch(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))))


@lru_cache(maxsize=4096)
def may_be_shortened(word: str, language: str) -> bool:
    """Generous: many of these are also plain words, so the next word has to decide."""
    if word.lower() in SHORTENED or DOTTED.fullmatch(word) or _has_no_vowel(word):
        return True
    table = _table(language)
    if table and word.lower() in table.shortened_words:
        return True
    if table and language not in WELL_LISTED and len(word) <= UNLISTED and word.islower():
        return True
    if language == "de" and word.endswith("str"):
        return True
    if not word.replace(".", "").isalpha():
        return False
    import sentencex  # type: ignore[import-untyped, unused-ignore]

    return len(sentencex.segment(language or "en", f"xx yy {word}. Zz yy")) == 1


def may_lead_to_a_name(word: str, language: str) -> bool:
    """Whether a capital after this possible abbreviation is too little to show a new sentence."""
    if language in ("de", "ru"):  # every German noun has one, and Russian shortens "street" and "town"
        return True
    if not _openers(language):  # nothing else would ever show one
        return "." in word or word.istitle()
    is_doubled = word == word[0].upper() * 2  # a Spanish plural, as in "EE. UU."
    return "." in word or word.istitle() or is_doubled or _has_no_vowel(word)


def opens_sentence(word: str, language: str) -> bool:
    return word[:1].isupper() and word.lower() in _openers(language)


def opens_after_number(word: str, number: str, language: str) -> bool:
    """Whether this word shows that the point before it was no ordinal's."""
    table = _table(language)
    leads_names = table and table.ordinals_lead_names and (number.isalpha() or table.openers)
    return opens_sentence(word, language) if leads_names or language == "de" else word[:1].isupper()


@cache
def _openers(language: str) -> frozenset[str]:
    table = _table(language)
    return frozenset(table.openers.split()) if table else ENGLISH_OPENERS
