"""English dates, years and decades."""

import re
from functools import partial

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import (
    END,
    START,
    Match,
    Pattern,
    Rule,
    after,
    any_of,
    before,
    final_stop,
    phrase,
    table,
    word_before,
)

MONTHS = "January February March April May June July August September October November December".split()
SHORT_MONTH = r"(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
MONTH = rf"\b(?P<month>(?i:{'|'.join(MONTHS)}|{SHORT_MONTH}\b(?:\.(?=,? \d))?))"
HAS_MONTH = rf"(?i){SHORT_MONTH}|may"
ALSO_WORDS = "may", "march", "mar", "august", "dec", "sep"
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
YEAR = r"(?:1[1-9]\d\d|20\d\d)"
ENDING = r"(?i:st|nd|rd|th)?"
WEEKDAYS = table(
    "Mon=Monday, Tue Tues=Tuesday, Wed=Wednesday, Thu Thur Thurs=Thursday, Fri=Friday, Sat=Saturday, Sun=Sunday"
)
BEFORE_DECADES = frozenset(
    "the his her my their your our its early mid late upper lower low high and or".split()
)
BEFORE_SECONDS = frozenset("for after every in within wait waited took takes under last next only".split())


def year(text: str) -> str:
    if text == "00":
        return "two thousand"
    if len(text) == 2:
        return phrase("oh" if text[0] == "0" else None, words(text, "en"))
    said = words(text, "en", "numbering-year")
    return said.replace("-", " ") if text[-2] == "0" else said


def pluralised(number: str) -> str:
    return re.sub("x$", "xe", re.sub("y$", "ie", number)) + "s"


def pairs(text: str) -> str:
    """Three or four digits as a house or a flight is numbered: "one twenty-three", "sixteen hundred"."""
    if text.endswith("000"):
        return words(text, "en")
    return f"{words(text[:-2], 'en')} {'hundred' if text.endswith('00') else year(text[-2:])}"


def date(year_text: str, month: str, day: str) -> str | None:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return f"{MONTHS[int(month) - 1]} {words(day, 'en', 'ordinal')}, {year(year_text)}"


def _month(match: Match) -> str | None:
    """In "10 may be enough" it is no month."""
    name = match["month"].rstrip(".")
    if name in ALSO_WORDS and not match["year"] and not re.search(r"\d(st|nd|rd|th)", match[0]):
        return None
    return next(month for month in MONTHS if month.startswith(name[:3].capitalize()))


def _slashed(day_first: bool, match: Match) -> str | None:
    """Where either number may be the month, the voice's country decides."""
    first, separator, second, year_text = match.groups()
    if len(year_text) == 2 and separator != "/" and not (len(first) == len(second) == 2 and separator == "-"):
        return None
    if int(first) > 12 or ((day_first or separator == ".") and int(second) <= 12):
        return date(year_text, second, first)
    return date(year_text, first, second)


def _without_year(day_first: bool, match: Match) -> str | None:
    """As in "on 10/23", where "on 1/2 of it" is a fraction."""
    month, day = map(int, match.groups())
    if month > 12 or (day_first and day <= 12):
        month, day = day, month
    if word_before(match).lower() not in ("on", "due", "until", "since", "dated") or not (
        0 < month <= 12 and 0 < day <= 31
    ):
        return None
    return (
        None if re.match(" (of|an?) ", after(match)) else f"{MONTHS[month - 1]} {words(day, 'en', 'ordinal')}"
    )


def _days(match: Match) -> list[str]:
    return [words(day, "en", "ordinal") for day in (match["day"], match["last"]) if day]


def _month_first(match: Match) -> str | None:
    month = _month(match)
    if not month:
        return None
    return f"{month} {' to '.join(_days(match))}" + (f", {year(match['year'])}" if match["year"] else "")


def _day_first(match: Match) -> str | None:
    month = _month(match)
    if not month:
        return None
    article = None if word_before(match).lower() == "the" else "the"
    return phrase(article, " to the ".join(_days(match)), "of", month, match["year"] and year(match["year"]))


def _short_decade(match: Match) -> str | None:
    """Such as "60s", which is an age or a decade, or else a minute."""
    word = re.search(r"(\w*)[ -]?$", before(match).lower())
    previous = word[1] if word else ""
    is_time = previous in BEFORE_SECONDS or re.match(
        r" (timeout|timer|delay|interval|ago|left|mark)", after(match)
    )
    is_decade = (
        previous in BEFORE_DECADES
        or match[1] in ("70", "80", "90")
        or re.match(r",? (and |or |to )?\d0s", after(match))
    )
    return pluralised(year(match[1])) if not match[0].isalnum() or (is_decade and not is_time) else None


def _years(match: Match) -> str | None:
    if int(match[2]) <= int(match[1][-len(match[2]) :]):
        return None
    return f"{year(match[1])} to {year(match[2])}"


def _era(match: Match) -> str:
    years = (pairs(text) if len(text) > 2 else words(text, "en") for text in match.groups()[:2] if text)
    return f"{' to '.join(years)} {match[3].replace('.', '')}{final_stop(match)}"


def rules(language: str) -> list[Rule]:
    day_first = language not in ("en", "en-US")
    days = rf"(?P<day>{DAY}){ENDING}(?:[-–](?P<last>{DAY}){ENDING}(?![-–]))?"
    of_year = rf"(?:(?:,? |[-/])(?P<year>{YEAR}){END})?"
    weekday = rf"\b({any_of(WEEKDAYS)})\b\.?"
    return [
        Pattern(
            rf"{weekday}(?=,? (?:(?:{DAY}{ENDING} )?{MONTH}\b|\d+[-/:]\d|at \d|\d+ ?[ap]m\b))",
            lambda m: WEEKDAYS[m[1]],
            any_of(WEEKDAYS),
        ),
        Pattern(
            rf"{START}({YEAR})([-/.])(\d\d?)\2(\d\d?){END}(?!-\d)",
            lambda m: date(m[1], m[3], m[4]),
            r"\d{4}[-/.]",
        ),
        Pattern(
            rf"{START}(?<!\d-)(\d\d?)([/.-])(\d\d?)\2({YEAR}|\d\d){END}(?!-\d)",
            partial(_slashed, day_first),
            r"\d[/.-]\d",
        ),
        Pattern(
            rf"{START}(0[1-9]|1[0-2])/({YEAR}){END}", lambda m: f"{MONTHS[int(m[1]) - 1]} {year(m[2])}", "/"
        ),
        Pattern(rf"{START}(\d\d?)/(\d\d?){END}", partial(_without_year, day_first), "/"),
        Pattern(rf"{START}{days}(?: of |[ /-]){MONTH}\b{of_year}(?! \d\d?\b(?!:))", _day_first, HAS_MONTH),
        Pattern(rf"{MONTH}[ -]{days}{of_year}{END}", _month_first, HAS_MONTH),
        Pattern(rf"{MONTH} (?P<year>{YEAR}){END}", lambda m: phrase(_month(m), year(m["year"])), HAS_MONTH),
        Pattern(
            rf"{START}(?:([1-9]\d{{0,3}})[-–])?([1-9]\d{{0,3}}) ?(A\.?D\b\.?|B\.?C\b\.?(?:E\b\.?)?|B?CE\b)",
            _era,
            "[ABC]\\.?[CDE]",
        ),
        Pattern(r"(?<!\w)['’]?((?:1\d|20)\d0)['’]?s\b", lambda m: pluralised(year(m[1])), "0['’]?s"),
        Pattern(r"(?<![\w.])['’]?([2-9]0)['’]?s\b", _short_decade, "0['’]?s"),
        Pattern(
            rf"{START}(?<![-$£€])({YEAR})(?: ?[-–] ?|/)(\d\d(?:\d\d)?){END}(?!-| ?=)", _years, r"\d{4} ?[-–/]"
        ),
    ]
