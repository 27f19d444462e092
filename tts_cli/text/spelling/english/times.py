"""English times of day, durations, and the time stamps that programs write."""

import re

from tts_cli.text.spelling.english.dates import YEAR, date
from tts_cli.text.spelling.numbers import digits, words
from tts_cli.text.spelling.rules import (
    END,
    START,
    Match,
    Pattern,
    Rule,
    after,
    before,
    final_stop,
    phrase,
    word_before,
)

MERIDIEM = r"(?i: ?(?P<half>[ap])(?:\.m\b\.?|m\b))"
CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?"
HALF_DAY = r"(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minutes>[0-5]\d))?(?::(?P<seconds>[0-5]\d))?"
ZONE = r"(?P<zone>Z|(?P<sign>[-+−])(?P<offset>[01]\d):?(?P<offset_minutes>[0-5]\d))"
COUNT = r"(?:(\d{{1,4}}){})?"  # with the letter of its unit
ISO_DURATION = r"\bP(?=\d+[YMD]T|T\d|\d+Y\d){}{}{}T?{}{}{}\b".format(*map(COUNT.format, "YMDHMS"))
SHORT_DURATION = r"(?:(\d{1,3})d ?)?(?:(\d{1,3})h ?)?(?:(\d\d?)m(?:in)? ?)?(?:(\d\d?)s)?(?<! )\b"
UNITS = "year month day hour minute second".split()
BEFORE_CLOCK_TIMES = frozenset("at by until till from since before".split())
BOOKS = "Genesis|Exodus|Psalms?|Proverbs|Isaiah|Matthew|Luke|John|Acts|Romans|Corinthians|Revelation"


def _counted(counts: tuple[str | None, ...]) -> str:
    """The last count is of seconds, the one before of minutes, and so on."""
    named = zip(counts, UNITS[-len(counts) :], strict=True)
    parts = [
        f"{words(count, 'en')} {unit if int(count) == 1 else unit + 's'}"
        for count, unit in named
        if count and int(count)
    ]
    if len(parts) < 2:
        return parts[0] if parts else "zero seconds"
    return f"{' '.join(parts[:-1])} and {parts[-1]}"


def _minutes(minutes: int) -> str:
    return phrase("oh" if minutes < 10 else None, words(minutes, "en"))


def _clock(match: Match, half: str | None = None) -> str:
    hour, minutes, seconds = (int(match[part] or 0) for part in ("hour", "minutes", "seconds"))
    said = words(hour, "en")
    if minutes:
        said += f" {_minutes(minutes)}"
    elif not half and not re.match(" o['’]clock", after(match)):
        said += " o'clock" if 1 <= hour <= 12 else " hundred"
    if seconds:
        said += f" and {_counted((match['seconds'],))}"
    return f"{said} {half.upper()}M{final_stop(match)}" if half else said


def _time(match: Match) -> str:
    """With seconds it is a duration, unless something shows it to be a time of day."""
    of_day = word_before(match).lower() in BEFORE_CLOCK_TIMES or re.match(
        r" (UTC|GMT|[A-Z][SD]T)\b", after(match)
    )
    if match["seconds"] and not of_day:
        return _counted(match.groups())
    if match["hour"] == "0" and not of_day:
        return _counted((match["minutes"],))
    return _clock(match)


def _stamp(match: Match) -> str | None:
    day = date(match[1], match[2], match[3])
    if not day:
        return None
    said = f"{day} at {_clock(match)}"
    if match["zone"]:
        said += " UTC"
    if match["offset"] and int(match["offset"] + match["offset_minutes"]):
        minutes = int(match["offset_minutes"])
        sign = "plus" if match["sign"] == "+" else "minus"
        said = phrase(said, sign, words(match["offset"], "en"), _minutes(minutes) if minutes else None)
    return said


def _race_time(match: Match) -> str:
    seconds = phrase(words(match[2], "en"), "point", digits(match[3], "en"), "seconds")
    return phrase(_counted((match[1], None)) if int(match[1]) else None, seconds)


def _timecode(match: Match) -> str:
    """As in a log or a subtitle: "00:01:05.250"."""
    fraction = match[4].rstrip("0")
    if not fraction:
        return _counted(match.groups()[:3])
    larger = _counted((match[1], match[2], None)) if int(match[1] + match[2]) else None
    return phrase(larger, words(match[3], "en"), "point", digits(fraction, "en"), "seconds")


def _short_duration(match: Match) -> str | None:
    return _counted(match.groups()) if sum(map(bool, match.groups())) > 1 else None


def _verse(match: Match) -> str | None:
    if not re.search(rf"\b(?:{BOOKS}) $", before(match)):
        return None
    return f"{words(match[1], 'en')}, verse {words(match[2], 'en')}"


STAMPS: list[Rule] = [
    Pattern(
        rf"{START}({YEAR})-(\d\d)-(\d\d)[T ]{CLOCK}(?:\.0+)?(?:{ZONE})?{END}(?! ?[AaPp]\.?[Mm])",
        _stamp,
        r"\d[T ]\d\d?:",
    ),
    Pattern(ISO_DURATION, lambda m: _counted(m.groups()), r"PT?\d"),
]
RULES: list[Rule] = [
    Pattern(
        rf"(?:(?<=:\d\d)|(?<=\d[ap]m)|(?<=\d [AaPp][Mm])) ?[-–] ?(?=\d\d?(?::\d\d|{MERIDIEM}))",
        " to ",
        "[-–]",
    ),
    Pattern(rf"(?<=\d)[-–](?=\d\d?{MERIDIEM})", " to ", r"\d[-–]"),
    Pattern(rf"{START}{HALF_DAY}{MERIDIEM}", lambda m: _clock(m, m["half"]), r"(?i)[ap]\.?m\b"),
    Pattern(rf"{START}(\d{{1,3}}):(\d{{1,3}}){END}", _verse, r"\d:"),
    Pattern(rf"{START}(\d\d?):([0-5]\d)\.(\d{{1,3}}){END}", _race_time, r":\d\d\."),
    Pattern(rf"{START}(\d\d?):([0-5]\d):([0-5]\d)[.,](\d{{1,6}}){END}", _timecode, r":\d\d[.,]"),
    Pattern(rf"{START}{CLOCK}{END}", _time, r"\d:"),
    Pattern(rf"{START}(\d{{1,3}}):([0-5]\d):([0-5]\d){END}", lambda m: _counted(m.groups()), r"\d:"),
    Pattern(rf"{START}(?=\d){SHORT_DURATION}", _short_duration, r"\d(?:[dhm]|min) ?\d"),
]
