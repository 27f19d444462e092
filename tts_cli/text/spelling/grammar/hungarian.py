"""Hungarian, which writes the month first and adds endings to its numbers."""

import re

from tts_cli.text.spelling.numbers import ROMAN, roman_value, words
from tts_cli.text.spelling.rules import (
    END,
    START,
    Match,
    Pattern,
    Rule,
    any_of,
    final_stop,
    phrase,
)
from tts_cli.text.spelling.shared import cldr
from tts_cli.text.spelling.shared.language import YEAR, Language
from tts_cli.text.spelling.shared.nouns import Noun

LONGEST_DECIMALS = 4
STEMS = {"kettő": "kett", "három": "hárm", "hét": "het", "ezer": "ezr"}  # before a linking vowel
LENGTHENED = {"a": "á", "e": "é"}
DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"


class Hungarian(Language):
    def before_noun(self, number: str, noun: str, match: Match) -> str:
        said = self.number(number)
        return re.sub("kettő$", "két", said) if noun.islower() or match.groupdict() else said

    def hour(self, hour: int, match: Match) -> str:
        return re.sub("kettő$", "két", super().hour(hour, match))

    def decimal(self, integer: str, decimals: str, form: str) -> str:
        """As "three wholes, five tenths"."""
        part = self.part(10 ** len(decimals)) if len(decimals) <= LONGEST_DECIMALS else None
        if not part:
            return super().decimal(integer, decimals, form)
        return phrase(self.integer(integer), self.word("comma"), words(decimals, self.code), part.name())

    def part(self, bottom: int) -> Noun | None:
        name = self.parts.get(bottom) or self.ordinal(bottom).removesuffix("ik")
        return self.noun(name)

    def simple_fraction(self, top: int, bottom: int) -> str:
        part = self.part(bottom) if 0 < top < bottom else None
        if not part:
            return super().simple_fraction(top, bottom)
        return "fél" if bottom == 2 else phrase(re.sub("kettő$", "két", words(top, self.code)), part.name())

    def ordinal(self, number: int, form: str = "") -> str:
        said = words(number, self.code)
        return (
            said.removesuffix("ezer") + "ezredik" if said.endswith("ezer") else super().ordinal(number, form)
        )

    def with_suffix(self, said: str, suffix: str) -> str:
        if re.fullmatch(r"[aeoö][stn]\w*", suffix) and not (
            said.endswith("három") and suffix.startswith("on")
        ):
            return re.sub(f"(?:{any_of(STEMS)})$", lambda stem: STEMS[stem[0]], said) + suffix
        if said[-1] in LENGTHENED and suffix != "kor":
            said = said[:-1] + LENGTHENED[said[-1]]
        return said + re.sub(f"^j?{said[-1]}" if said[-1] in "áé" else "^$", "", suffix)

    def day(self, day: int, match: Match) -> str:
        """A day is "its fifth"."""
        if day == 1:
            return "elseje"
        ordinal = self.ordinal(day)
        return ordinal + ("a" if re.search("[ao]dik$", ordinal) else "e")

    def _date(self, match: Match) -> str | None:
        name = match["month"].lower().rstrip(".")
        known = (
            cldr.months(self.code),
            [short.rstrip(".") for short in cldr.months(self.code, "abbreviated")],
        )
        month = next((names.index(name) + 1 for names in known if name in names), None)
        month = month or (roman_value(name) if re.fullmatch(ROMAN, name.upper()) else 0)
        if not 0 < month <= 12:
            return None
        year = match["year"] and self.year(match["year"])
        return phrase(year, self.month(month), self.day(int(match["day"]), match)) + final_stop(match)

    def with_point(self, number: int, match: Match) -> str | None:
        """A year has a point too."""
        if re.fullmatch(YEAR, str(number)):
            return self.year(str(number))
        return super().with_point(number, match)

    def number_rules(self) -> list[Rule]:
        names = any_of((*cldr.months(self.code), *cldr.months(self.code, "abbreviated")))
        month = rf"(?P<month>(?i:{names})|[IVX]{{1,4}}\.)"
        return [
            Pattern(rf"{START}(?:(?P<year>{YEAR})\.? )?{month} {DAY}{END}(?:\.|(?=-[áéjia]))", self._date),
            Pattern(rf"{START}{DAY}(?=-(?:j?[áé]|j[ae]\b))", lambda m: self.day(int(m[0]), m), r"\d-"),
        ]
