"""English dates, years and times of day."""

import re
from functools import partial

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import END, START, Match, Rule, numeric

MONTHS = "January February March April May June July August September October November December".split()
MONTH = rf"\b({'|'.join(MONTHS)}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b(?:\.(?= \d))?)"
DAY, YEAR = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?", r"(1[1-9]\d\d|20\d\d)"
MERIDIEM = r"(?i: ?([ap])(?:\.m\b\.?|m\b))"


def year(text: str) -> str:
    return words(text, "en", "numbering-year").replace("-", " ", text[2] == "0")


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.startswith(name[:3]))


def _date(year_text: str, month: str, day: str) -> str | None:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return f"{MONTHS[int(month) - 1]} {words(day, 'en', 'ordinal')}, {year(year_text)}"


def _slashed(day_first: bool, match: Match) -> str | None:
    """Where either number may be the month, the voice's country decides."""
    first, separator, second, year_text = match.groups()
    if int(first) > 12 or ((day_first or separator == ".") and int(second) <= 12):
        return _date(year_text, second, first)
    return _date(year_text, first, second)


def _month_first(match: Match) -> str:
    days = " to ".join(words(day, "en", "ordinal") for day in (match[2], match[3]) if day)
    return f"{_month(match[1])} {days}" + (f", {year(match[4])}" if match[4] else "")


def _day_first(match: Match) -> str:
    article = "" if match.string[: match.start()].lower().endswith("the ") else "the "
    said = f"{article}{words(match[1], 'en', 'ordinal')} of {_month(match[2])}"
    return said + (f" {year(match[3])}" if match[3] else "")


def _time(match: Match) -> str:
    hour, minutes, seconds = (int(part or 0) for part in match.groups()[:3])
    said = words(hour, "en")
    if minutes:
        said += f" {'oh ' * (minutes < 10)}{words(minutes, 'en')}"
    elif not match[4]:
        said += (
            " o'clock"
            if 1 <= hour <= 12 and "o'clock" not in match.string
            else " hundred" * (hour > 12 or not hour)
        )
    if seconds:
        said += f" and {words(seconds, 'en')} second{'s' * (seconds > 1)}"
    if match[4]:
        ends = match[0].endswith(".") and not match.string[match.end() :].strip("\"'”’)")
        said += f" {match[4].upper()}M{'.' * ends}"
    return said


def _decade(match: Match) -> str:
    said = year(match[1]) if len(match[1]) == 4 else words(match[1], "en")
    return re.sub("y$", "ie", said) + "s"


def _years(match: Match) -> str | None:
    if int(match[2]) <= int(match[1][-len(match[2]) :]):
        return None
    return f"{year(match[1])} to {year(match[2]) if len(match[2]) == 4 else words(match[2], 'en')}"


def rules(language: str) -> list[Rule]:
    return [
        numeric(rf"{START}{YEAR}[-/](\d\d)[-/](\d\d)(?:T(?=\d\d:)|{END})", lambda m: _date(*m.groups())),
        numeric(
            rf"{START}(\d\d?)([/.-])(\d\d?)\2{YEAR}{END}", partial(_slashed, language not in ("en", "en-US"))
        ),
        numeric(rf"{START}{DAY} (?:of )?{MONTH}\b(?:,? {YEAR}{END})?(?! \d\d?\b)", _day_first),
        numeric(rf"{MONTH} {DAY}(?:[-–]{DAY})?(?:,? {YEAR})?{END}", _month_first),
        numeric(rf"{MONTH} {YEAR}{END}", lambda m: f"{_month(m[1])} {year(m[2])}"),
        numeric(rf"(?:(?<=:\d\d)|(?<=\d[ap]m)|(?<=\d [ap]m)) ?[-–] ?(?=\d\d?(?::\d\d|{MERIDIEM}))", " to "),
        numeric(rf"(?<=\d)[-–](?=\d\d?{MERIDIEM})", " to "),
        numeric(rf"{START}(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))?(?::([0-5]\d))?{MERIDIEM}", _time),
        numeric(rf"{START}([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(){END}", _time),
        numeric(r"(?<!\w)['’]?((?:1[1-9]|20)\d0)['’]?s\b", _decade),
        numeric(
            r"(?:(?<!\w)['’]|(?<=the )|(?<=his )|(?<=her )|(?<=my )|(?<=early )|(?<=late ))([2-9]0)['’]?s\b",
            _decade,
        ),
        numeric(rf"{START}(?<!-){YEAR} ?[-–] ?(\d\d(?:\d\d)?){END}(?!-)", _years),
    ]
