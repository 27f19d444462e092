"""Dutch, which counts to 1999 in hundreds."""

import re

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import Match, Pattern, Rule, phrase
from tts_cli.text.spelling.shared.language import Language, has_a_name
from tts_cli.text.spelling.shared.nouns import Noun


class Dutch(Language):
    def integer(self, text: str, form: str = "numbering") -> str:
        if re.fullmatch(r"1\.?[1-9]\d\d", text):
            return self.year(text.replace(".", ""))
        return super().integer(text, form)

    def part(self, bottom: int) -> Noun | None:
        if bottom in self.parts or not has_a_name(bottom):
            return super().part(bottom)
        return self.noun(self.ordinal(bottom))

    def mixed_fraction(
        self, integer: str | None, top: int, bottom: int, unit: Noun | None, match: Match
    ) -> str:
        said = self.simple_fraction(top, bottom)
        noun = unit.name("other" if integer else "one") if unit else ""
        if integer:
            said = phrase(words(integer, self.code), self.word("and"), said)
        elif (top, bottom) == (1, 2) and (noun or self.noun_after(match)) not in ("", "van", "de"):
            said = "een halve"
        return phrase(said, noun)

    def number_rules(self) -> list[Rule]:
        return [Pattern(r"(?<=\d)[-–](?=\d\d? uur\b)", " tot ", "uur")]
