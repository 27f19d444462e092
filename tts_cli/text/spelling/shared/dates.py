"""Dates, and the numbers of sections, which look like them."""

import re

from tts_cli.text.spelling.numbers import whole, words
from tts_cli.text.spelling.rules import END, START, TAKEN, Match, Rule, after, any_of, before, final_stop
from tts_cli.text.spelling.shared import cldr, units
from tts_cli.text.spelling.shared.language import YEAR, Language

DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
MONTH = r"(?P<month>1[0-2]|0?[1-9])"
BUDDHIST_YEAR = r"25\d\d"
SECTION = r"[1-9]\d?(?:\.\d\d?){1,5}"


class Dates:
    def __init__(self, language: Language) -> None:
        self.language = language
        wide = cldr.months(language.code)
        self.months = {name.lower(): name for name in (*wide, *language.other_months.split())}
        short = (name.lower().rstrip(".") for name in cldr.months(language.code, "abbreviated"))
        self.short_months = {"sep": wide[8]} | dict(zip(short, wide, strict=True))

    def _date(self, match: Match, month: str) -> str:
        language = self.language
        year = match.groupdict().get("year")
        said = language.date_layout(bool(year), match).format(
            day=language.day(int(match["day"]), match), month=month, year=year and language.year_in_date(year)
        )
        return said + final_stop(match)

    def in_digits(self, match: Match) -> str:
        return self._date(match, self.language.month(int(match["month"])))

    def short_year(self, match: Match) -> str | None:
        """Not the version 3.11.12."""
        is_padded = len(match["day"]) == len(match["month"]) == 2
        return self.in_digits(match) if is_padded or "/" in match[0] or self._is_dated(match) else None

    def with_slash(self, match: Match) -> str | None:
        """Not the fraction of "il 3/4 della torta"."""
        is_padded = match["day"][0] == "0" or match["month"][0] == "0"
        may_be_fraction = int(match["day"]) < int(match["month"]) < 11 and not self._is_named_a_day(match)
        return self.in_digits(match) if is_padded or (self._is_dated(match) and not may_be_fraction) else None

    def month_first(self, match: Match) -> str | None:
        """Such as "3/15", before a weekday that has been read already."""
        is_padded = match["day"][0] == "0" or match["month"][0] == "0"
        return self.in_digits(match) if is_padded or after(match).startswith(TAKEN) else None

    def with_points(self, match: Match) -> str | None:
        """Such as "6.12.", which may also be a section, or a decimal that ends a sentence."""
        if self.language.follows(match, self.language.before_times):
            return None
        is_padded = match["day"][0] == "0"
        if match[0].endswith(".") and after(match).strip():
            is_section = not is_padded and self.language.follows(match, self.language.before_sections)
            return self._parts(match[0]) if is_section else self.in_digits(match)
        is_dated = self._is_dated(match) and (match[0].endswith(".") or self._is_named_a_day(match))
        return self.in_digits(match) if is_padded or is_dated else None

    def _is_dated(self, match: Match) -> bool:
        return self.language.follows(match, self.language.before_dates) or self._is_named_a_day(match)

    def _is_named_a_day(self, match: Match) -> bool:
        return self.language.follows(match, self.language.before_days)

    def named(self, match: Match) -> str | None:
        name = match["name"].lower()
        if name in self.months:
            return self._date(match, self.months[name])
        month = self.short_months.get(name.rstrip("."))
        is_date = name.endswith(".") or match["year"]  # "2 set" is no date
        return self._date(match, month) if month and is_date else None

    def weekday(self, match: Match) -> str | None:
        return cldr.weekdays(self.language.code).get(match[1].lower())

    def _parts(self, section: str) -> str:
        parts = (whole(part, self.language.code) for part in re.findall(r"\d+", section))
        return f" {self.language.word('point')} ".join(parts)

    def section(self, match: Match) -> str | None:
        """After a word such as "chapter", or at the start of a heading."""
        language = self.language
        if language.follows(match, language.labels):
            return self._parts(match[0]) + final_stop(match)
        title = language.noun_after(match)
        if before(match) or not title[:1].isupper() or re.search(r"\.0\d", match[0]):
            return None
        if match[1]:
            return self._parts(match[0]) + "," if int(match[0].partition(".")[0]) <= 12 else None
        amounts = {*units.unit_symbols(language), *units.currency_signs(language)}
        is_amount = title in amounts or title.lower() in units.scales(language)
        is_time = re.fullmatch(language.after_times, title)
        is_heading = language.has_decimal_comma and len(title) > 2 and not match.string.endswith(tuple(".!?"))
        return None if is_amount or is_time or not is_heading else self._parts(match[0])

    def padded(self, match: Match) -> str | None:
        """The zero of "chapter 02" only keeps files in order."""
        is_label = self.language.follows(match, self.language.labels)
        return words(match[0], self.language.code) if is_label else None

    def rules(self) -> list[Rule]:
        language = self.language
        pattern = language.pattern
        end = language.word_end
        point = r"(?:\.(?!\d))?" if language.has_dotted_numbers else ""
        year = rf"(?P<year>{YEAR}|{BUDDHIST_YEAR})(?: ?(?:{language.after_years})(?:(?<=\.)|{end})|{END})"
        any_order: list[Rule] = [
            pattern(rf"{START}{SECTION}{END}(\.)?", self.section, r"\d\.\d"),
            pattern(rf"{START}0[1-9]{END}", self.padded, "0"),
            pattern(
                rf"{START}(?P<year>{YEAR})([-/.]|\. ){MONTH}\2{DAY}(?:T(?=\d\d:)|{END}{point})",
                self.in_digits,
                r"\d{4}[-/.]",
            ),
            pattern(rf"{START}{DAY}([-/.]|\. ){MONTH}\2{year}", self.in_digits, r"[-/.] ?\d{4}"),
            pattern(rf"{START}{MONTH}/{DAY}/{year}", self.in_digits, r"/\d{4}"),
        ]
        if not re.search("{day}.*{month}", language.date or cldr.date_layout(language.code, False)):
            return [*any_order, pattern(rf"{START}{MONTH}/{DAY}{END}", self.month_first, r"\d/\d")]
        name = rf"(?P<name>(?iu:(?:{any_of(self.months)}){end}|(?:{any_of(self.short_months)}){end}\.?))"
        named = rf"(?:{language.after_days}){name}"
        weekday = rf"\b((?i:{any_of(cldr.weekdays(language.code))}))\.(?=,? \d\d?(?:[./]\d|{named}))"
        no_time = rf"{END}(?! ?(?:{language.after_times})\b)"
        day_first: list[Rule] = [
            pattern(
                rf"{START}(?<!\d-){DAY}([-/.]){MONTH}\2(?P<year>\d\d){END}(?!-)",
                self.short_year,
                r"\d[-/.]\d",
            ),
            pattern(rf"{START}{DAY}/{MONTH}{no_time}", self.with_slash, r"\d/\d"),
            pattern(rf"{START}{DAY}{named}(?:(?: de)? {year})?", self.named, r"\d"),
        ]
        if language.has_dotted_numbers:
            day_first.append(pattern(rf"{START}{DAY}\.{MONTH}{no_time}{point}", self.with_points, r"\d\.\d"))
        return [pattern(weekday, self.weekday, r"\.,? \d"), *any_order, *day_first]
