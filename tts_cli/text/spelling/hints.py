"""Numbers that a document asks to have read in one way. Its reader does not know the voice's language."""

import re

from tts_cli.text.marks import CARDINAL, ORDINAL
from tts_cli.text.spelling.maths import vocabulary
from tts_cli.text.spelling.numbers import LONGEST, can_spell, digits, words
from tts_cli.text.spelling.rules import Match, Pattern, Rule, phrase
from tts_cli.text.spelling.tables import table_for


def rules(language: str) -> list[Rule]:
    """In a language that CLDR cannot spell, the digits stay with the model."""
    marks = Pattern(f"[{CARDINAL}{ORDINAL}]", "")
    if not can_spell(language):
        return [marks]
    point = "point" if language == "en" else table_for(language).word("point")
    return [
        Pattern(rf"(?<={CARDINAL})\.(?=[0-9]+{CARDINAL})", f" {point} "),  # in a section's number
        Pattern(rf"((?<!\w)[+−])?([0-9]{{1,{LONGEST}}}){CARDINAL}", lambda match: _cardinal(match, language)),
        Pattern(rf"[0-9][0-9.,]{{0,20}}{ORDINAL}", lambda match: _ordinal(match, language)),
        marks,
    ]


def _cardinal(match: Match, language: str) -> str:
    sign, number = match.groups("")
    said = vocabulary(language).get(sign, sign)
    if sign == "−" and language != "en":
        said = table_for(language).word("negative")
    return phrase(said, words(number, language))


def _ordinal(match: Match, language: str) -> str:
    number = re.sub(r"\D", "", match[0])
    if len(number) > 12 or not int(number):
        return digits(number, language)
    if language == "en":
        return words(number, language, "ordinal")
    table = table_for(language)
    return table.ordinal_before(int(number), table.noun_after(match), match)
