"""Numbers as words, from Unicode's CLDR rules."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, Literal

from tts_cli.text.spelling.corrections import CORRECTIONS, MISSING_RULES
from tts_cli.text.spelling.rules import Match, Pattern, Rule

LONGEST = 15  # digits that are read as one number
VULGAR = "[¼-¾⅐-⅞]"
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"
NOT_ROMAN = frozenset("C CC CCC CI CV CL CLI CX".split())  # more often letters


@cache
def _engine(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    engine = RbnfEngine.for_language(language)
    for form, value, rule in MISSING_RULES.get(language, ()):
        engine.add_rule(str(value), rule, f"spellout-{form}")
    return engine


@cache
def can_spell(language: str) -> bool:
    from unicode_rbnf import RbnfEngine

    return language in RbnfEngine.get_supported_languages()


def has_form(language: str, form: str) -> bool:
    return f"spellout-{form}" in _engine(language).rulesets


@lru_cache(maxsize=4096)
def words(number: int | str, language: str, form: str = "numbering") -> str:
    """`form` names one of the language's "spellout-" rule sets. Where that has no words, a plainer one serves."""
    from unicode_rbnf.engine import NoRuleForNumberError

    try:
        said = _engine(language).format_number(int(number), ruleset_names=[f"spellout-{form}"]).text
    except NoRuleForNumberError:
        if form == "numbering":
            return digits(str(number), language)
        return words(number, language, form.rpartition("-")[0] or "numbering")
    for slip, correction in CORRECTIONS.get(language, {}).items():
        said = re.sub(slip, correction, said)
    return said


@cache
def sign_word(language: str, sign: Literal["negative_number", "improper_fraction"]) -> str:
    """CLDR's word for a minus sign, or for a decimal point."""
    for name, rule_set in _engine(language).rulesets.items():
        for kind, rule in rule_set.special_rules.items():
            said = "".join(getattr(part, "text", "") for part in rule.parts).strip(" \u200b\xad")
            if kind.value == sign and said and name.startswith(("spellout-cardinal", "spellout-numbering")):
                return said
    return ""


def digits(text: str, language: str) -> str:
    return " ".join(words(char, language) for char in text if char.isdecimal())


def digit_groups(text: str, language: str) -> str:
    """As a telephone number is read: digit by digit, with a breath where it has a gap."""
    return ", ".join(digits(group, language) for group in re.findall(r"\d+", text))


def whole(text: str, language: str, form: str = "numbering") -> str:
    """A whole number with any separators. Codes, which are long or start with 0, go digit by digit."""
    bare = "".join(filter(str.isdecimal, text))
    longest = 9 if bare == text and not bare.endswith("000") else LONGEST
    if len(bare) > longest or (len(bare) > 1 and not int(bare[0])):
        return digits(bare, language)
    return words(bare, language, form)


def roman_value(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}[char] for char in numeral.upper()]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)


def fraction_parts(text: str) -> tuple[str, str]:
    """The numerator and denominator of "3/4" or "¾"."""
    top, bottom = re.split("[/⁄]", unicodedata.normalize("NFKC", text))
    return top, bottom


def roman_heading(language: str) -> Rule:
    """A numeral that is a sentence alone, or that numbers one: "XIV", "IV. The Harbour"."""

    def say(match: Match) -> str | None:
        return None if match[0] in NOT_ROMAN else words(roman_value(match[0]), language)

    return Pattern(rf"^{ROMAN}(?=[.:)]?$|(?<=..)[.:)] \w)", say, "^[IVXLC]")
