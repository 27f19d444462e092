"""Numbers as words, from Unicode's CLDR rules."""

from functools import cache
from typing import Any

LONGEST = 15  # digits that are read as one number


@cache
def _engine(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)


def words(number: int | str, language: str, form: str = "numbering") -> str:
    """`form` names one of the language's "spellout-" rule sets."""
    said = _engine(language).format_number(int(number), ruleset_names=[f"spellout-{form}"]).text
    return said.replace("\xad", "").replace("〇", "零")


def digits(text: str, language: str) -> str:
    return ("" if language == "zh" else " ").join(words(char, language) for char in text if char.isdecimal())


def whole(text: str, language: str, form: str = "numbering") -> str:
    """A whole number with any separators. Codes, which are long or start with 0, go digit by digit."""
    bare = "".join(filter(str.isdecimal, text))
    if len(bare) > (9 if bare == text and not bare.endswith("000") else LONGEST) or (
        len(bare) > 1 and not int(bare[0])
    ):
        return digits(bare, language)
    return words(bare, language, form)
