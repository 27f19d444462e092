"""Slavic languages, whose numbers take a gender and a case.

The case is guessed from the preposition before a number and the ending of the noun after it.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

from tts_cli.text.spelling.numbers import ROMAN, roman_value, words
from tts_cli.text.spelling.rules import (
    START,
    LazyRules,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    final_stop,
    phrase,
    word_before,
)
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.nouns import Noun
from tts_cli.text.spelling.shared.table import NOTHING

CASES = "nominative", "genitive", "dative", "instrumental", "locative"
ORDINAL_FORMS = (
    *(f"masculine-{case}" for case in CASES),
    *("feminine-nominative", "feminine-genitive", "feminine-locative", "feminine-accusative"),
    *("neuter-nominative", "plural-nominative", "plural-genitive"),
)
NAMED_ORDINALS = *range(1, 20), *range(20, 100, 10), *range(100, 1000, 100), 1000, 2000
POLISH_MEN = r"\w+ów|mężczyzn|ludzi|gości|lekarzy|żołnierzy|przyjaciół|braci"
LIKELY_YEAR = r"1[1-9]\d\d|20\d\d"


@dataclass(frozen=True, eq=False, kw_only=True)
class Slavic(Language):
    prepositions: dict[str, str] = field(default_factory=dict)  # the case after each
    in_time: str = ""  # those that take the locative before a year or an hour
    case_endings: dict[str, str] = field(default_factory=dict)  # a pattern for the nouns in each case
    # A pattern for the feminine nouns in each case, and for those after "two".
    feminine_by_case: dict[str, str] = field(default_factory=dict)
    adjectives: str = NOTHING  # a pattern for those that may stand between a number and its noun
    ordinals: str = ""  # masculine, for NAMED_ORDINALS
    declensions: dict[str, str] = field(
        default_factory=dict
    )  # by an ordinal's last letters, its ORDINAL_FORMS
    declines_tens: bool = False  # whether "twenty" is an ordinal too in "twenty-first"
    part_forms: str = "feminine-nominative/plural-genitive/plural-genitive"  # of the ordinal in a fraction
    # "Year" and "century" in CASES, by their abbreviations. An ordinal leads them.
    periods: dict[str, str] = field(default_factory=dict)
    conjunctions: str = NOTHING  # a pattern for what may follow a year that stands alone

    def case(self, noun: str, match: Match) -> str:
        head = self.head(noun).lower()
        by_ending = (case for case, nouns in self.case_endings.items() if re.fullmatch(nouns, head))
        return next(by_ending, None) or self.case_after_preposition(match)

    def case_after_preposition(self, match: Match) -> str:
        previous = re.search(r"(\w+\.?) $", before(match).lower())
        return self.prepositions.get(previous[1] if previous else "", "nominative")

    def _case_in_time(self, match: Match) -> str:
        return "locative" if self.follows(match, self.in_time) else self.case_after_preposition(match)

    def head(self, noun: str) -> str:
        """The noun itself, after any adjectives."""
        found = noun.split() or [""]
        return next((word for word in found if not re.fullmatch(self.adjectives, word)), found[-1])

    def noun_after(self, match: Match) -> str:
        """With up to two more words, in case the first is an adjective."""
        found = re.match(r"(?: [^\W\d_]+){1,3}", after(match))
        return found[0].strip() if found and super().noun_after(match) else ""

    def gender(self, noun: str, case: str, is_after_two: bool = False) -> str:
        head = self.head(noun).lower()
        key = "two" if is_after_two and case in ("nominative", "accusative") else case
        if re.fullmatch(self.feminine_by_case.get(key, NOTHING), head):
            return "feminine"
        return "neuter" if self.is_neuter(head) and case == "nominative" else "masculine"

    def cardinal_form(self, gender: str, case: str) -> str:
        return f"cardinal-{gender}" if case == "nominative" else f"cardinal-{gender}-{case}"

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        case = self.case(noun, match)
        return self.number(number, self.cardinal_form(self.gender(noun, case, number.endswith("2")), case))

    def in_text(self, number: str, match: Match) -> str:
        if self.follows(match, self.labels):
            return self.number(number)
        stands_alone = re.match(rf"[.,;:)!?]|$| (?:{self.conjunctions})\b", after(match))
        case = self._case_in_time(match)
        if self.periods and re.fullmatch(LIKELY_YEAR, number):
            if self.follows(match, self.before_years):
                return self.ordinal(int(number), f"masculine-{self._period_case(word_before(match), match)}")
            if stands_alone and case != "nominative":
                return self.ordinal(int(number), f"masculine-{case}")
        return self.before_noun(number, self.noun_after(match), match)

    def after_number(self, noun: Noun, number: str, match: Match) -> str:
        """CLDR has only the forms that follow a nominative. Two of those are genitives."""
        category = self.plural(number)
        if category != "other" and self.case_after_preposition(match) == "genitive":
            category = "other" if category == "one" else "many"
        return noun.form(category)

    def ordinal(self, number: int, form: str = "") -> str:
        """Only its last word or two are declined."""
        names = dict(zip(NAMED_ORDINALS, self.ordinals.split(), strict=False))
        last = next((rest for rest in (number, number % 1000, number % 100, number % 10) if rest in names), 0)
        if not last:
            return words(number, self.code)
        ranks = [last]
        if self.declines_tens and last < 10 and number % 100 > 20:
            ranks.insert(0, number % 100 - last)
        lead = number - sum(ranks)
        declined = (self.declined(names[rank], form or "masculine-nominative") for rank in ranks)
        return phrase(words(lead, self.code) if lead else None, *declined)

    def declined(self, name: str, form: str) -> str:
        gender, _, case = form.partition("-")
        alike = "plural-genitive" if gender == "plural" else "feminine-locative"
        if case == "accusative" and gender != "feminine":
            form = f"{gender}-nominative"
        elif form not in ORDINAL_FORMS:
            form = f"masculine-{case}" if gender == "neuter" else alike
        last_letters = next(letters for letters in self.declensions if name.endswith(letters))
        return (
            name.removesuffix(last_letters)
            + self.declensions[last_letters].split()[ORDINAL_FORMS.index(form)]
        )

    def ordinal_before(self, number: int, noun: str, match: Match) -> str:
        case = self.case(noun, match)
        if case == "nominative" and self.follows(match, self.in_time):
            case = "locative"
        return self.ordinal(number, f"{self.gender(noun, case)}-{case}")

    def part(self, bottom: int) -> Noun | None:
        if not self.part_forms:
            return None
        return self.noun("/".join(self.ordinal(bottom, form) for form in self.part_forms.split("/")))

    def simple_fraction(self, top: int, bottom: int) -> str:
        part = self.part(bottom) if 0 < top < bottom else None
        if not part:
            return super().simple_fraction(top, bottom)
        return phrase(words(top, self.code, self.feminine), part.name(self.plural(str(top))))

    def year_in_date(self, text: str) -> str:
        if not self.periods or len(text) < 4:
            return super().year_in_date(text)
        return self.ordinal(int(text), "masculine-genitive")

    @cached_property
    def _period_forms(self) -> dict[str, list[str]]:
        """By the abbreviation, and by each form."""
        every = {short: forms.split() for short, forms in self.periods.items()}
        return {name: forms for short, forms in reversed(every.items()) for name in (short, *forms)}

    def _period_case(self, written: str, match: Match) -> str:
        forms = self._period_forms.get(written.lower(), [])
        possible = [
            case for case, form in zip(CASES, forms, strict=False) if form == written.lower()
        ] or CASES
        wanted = self._case_in_time(match)
        is_governed = word_before(match).lower() in self.prepositions or wanted != "nominative"
        likely = (wanted, "genitive", "locative") if is_governed else ("genitive", "locative")
        return next((case for case in likely if case in possible), possible[0])

    def _period(self, match: Match) -> str | None:
        """A small number before "years" counts them, unless the case rules that out."""
        written = match["period"]
        case = self._period_case(written, match)
        numbers = [number for number in (match["first"], match["last"]) if number]
        is_small = match["last"].isdecimal() and not re.fullmatch(LIKELY_YEAR, match["last"])
        if is_small and not (case == "locative" and self.follows(match, self.in_time)):
            return None
        values = (int(number) if number.isdecimal() else roman_value(number) for number in numbers)
        said = f" {self.word('to')} ".join(self.ordinal(value, f"masculine-{case}") for value in values)
        return f"{said} {self._period_forms[written][CASES.index(case)]}{final_stop(match)}"

    def _period_rule(self, number: str) -> list[Rule]:
        period = rf"(?P<period>{any_of(self._period_forms)})(?:(?<=\.)|(?!\w))"
        source = rf"{START}(?:(?P<first>{number}) ?[-–—] ?)?(?P<last>{number}) ?{period}"
        return [Pattern(source, self._period)] if self.periods else []

    def number_rules(self) -> list[Rule]:
        return self._period_rule(r"[1-9]\d{0,3}")

    def word_rules(self) -> list[Rule]:
        return [LazyRules(r"\b[IVX]", lambda: self._period_rule(ROMAN))]


class Polish(Slavic):
    def before_noun(self, number: str, noun: str, match: Match) -> str:
        """Two to four men are counted in the genitive, which their noun shows."""
        if self.plural(number) == "few" and re.fullmatch(POLISH_MEN, self.head(noun)):
            return self.number(number, self.cardinal_form("masculine", "genitive"))
        return super().before_noun(number, noun, match)

    def day(self, day: int, match: Match) -> str:
        return self.ordinal(
            day, "masculine-instrumental" if self.follows(match, "przed między") else "masculine-genitive"
        )

    def hour(self, hour: int, match: Match) -> str:
        """An hour is a feminine ordinal."""
        if self.follows(match, "na przed między"):
            return self.ordinal(hour, "feminine-accusative")
        is_governed = (
            self.follows(match, "o po godz godzinie godziny")
            or self.case_after_preposition(match) == "genitive"
        )
        return self.ordinal(hour, "feminine-genitive" if is_governed else "feminine-nominative")
