"""SSML's say-as: its text, written so that the spelling rules read it as asked."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date

from tts_cli.text.marks import CARDINAL, ORDINAL
from tts_cli.text.spelling.numbers import can_spell

# The spelling rules tell these by their form.
AS_WRITTEN = frozenset("currency money unit measure fraction address name net url email duration".split())
DATE_ORDERS = frozenset("mdy dmy ymd ydm md dm ym my y m d".split())
SKELETONS = {"dm": "MMMMd", "my": "yMMMM"}  # CLDR's, by the fields that a date has
LEAP_YEAR = 2000  # for a date without one
DIGITS = "[0-9]"
WHOLE_NUMBER = r"(?<![\d.,])(?:[0-9]{1,3}(?:[.,][0-9]{3})++|[0-9]++)(?![.,]?\d)"


def rewritten(text: str, kind: str, format: str, language: str) -> str | None:
    """None if the kind is not known. Text that is not of its kind stays as it is."""
    if kind in ("number", "vxml:number") and format in REWRITERS:
        kind = format
    kind = kind.removeprefix("vxml:")
    if kind == "date":
        return _date(text, format, language) or text
    if kind in REWRITERS:
        return REWRITERS[kind](text)
    return text if kind in AS_WRITTEN else None


def _characters(text: str) -> str:
    """Without commas, A would be heard as the article."""
    letters = re.findall(r"[^\s,_–-]", unicodedata.normalize("NFC", text))
    spelled = ""
    for letter in letters:
        if spelled and letter.isalnum():
            spelled += ", "
        elif letter in "@&#%+=/":
            spelled += " "
        spelled += letter.upper() if len(letter.upper()) == 1 else letter
    return re.sub(DIGITS, rf"\g<0>{CARDINAL}", spelled)


def _digits(text: str) -> str:
    """With a breath where the number has a gap."""
    text = re.sub(r"(?<=\d)[ ()./-]+(?=\d)", ", ", re.sub(r"\((\d+)\)", r" \1 ", text).strip())
    text = re.sub(r"(?<=[^\W_])(?=\d)|(?<=\d)(?=[^\W_])", " ", text)
    return re.sub(DIGITS, rf"\g<0>{CARDINAL}", text)


def _cardinal(text: str) -> str:
    """Only a long row of digits could be taken for a year or a code."""
    if re.fullmatch("[-+−]?(?:[0-9]{3,15}|0[0-9])", text):
        return text.replace("-", "−") + CARDINAL
    return text


def _ordinal(text: str) -> str:
    number = re.fullmatch(rf"({WHOLE_NUMBER})\.?", text)
    return number[1] + ORDINAL if number else text


def _time(text: str) -> str:
    clock = re.fullmatch(r"(\d\d?)[.h ]?([0-5]\d)( ?[ap]\.?m\.?)?", text, re.I)
    return f"{clock[1]}:{clock[2]}{clock[3] or ''}" if clock else text


def _date(text: str, format: str, language: str) -> str | None:
    fields = _date_fields(text, format)
    if not fields:
        return None
    with suppress(ValueError):
        year = fields.get("y", LEAP_YEAR)
        if year < 100:  # POSIX's rule
            year += 2000 if year < 69 else 1900
        day = date(year, fields.get("m", 1), fields.get("d", 1))
        return _written_date(day, "".join(sorted(fields)), language)
    return None


def _date_fields(text: str, format: str) -> dict[str, int] | None:
    """The numbers by d, m and y. `format` may be as short as "mdy" or as long as "yyyymmdd"."""
    if not re.fullmatch(r"[0-9 ./-]{1,12}", text):
        return None
    parts = re.findall(r"d+|m+|y+", format)
    order = "".join(part[0] for part in parts)
    if order not in DATE_ORDERS:
        return None
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and len(order) > 1:
        year = r"(\d{4})" if len(numbers[0]) > 2 * len(order) else r"(\d\d)"
        run = re.fullmatch("".join(year if field == "y" else r"(\d\d)" for field in order), numbers[0])
        numbers = list(run.groups()) if run else []
    if len(numbers) != len(order) or max(map(len, numbers)) > 4:
        return None
    return dict(zip(order, map(int, numbers), strict=True))


def _written_date(day: date, fields: str, language: str) -> str | None:
    """The rules of every language read an ISO date. Part of one needs its month's name."""
    if fields == "dmy" and can_spell(language):
        return day.isoformat()
    if fields == "y":
        return str(day.year)
    if fields == "d":
        return f"{day.day}{ORDINAL if language in ('en', 'de') else ''}"
    from babel import Locale, dates, localedata

    if not localedata.exists(language):
        return None
    if fields == "dmy":
        return dates.format_date(day, "long", locale=language)
    if fields == "m":
        return dates.format_date(day, "LLLL", locale=language)
    pattern = Locale(language).datetime_skeletons.get(SKELETONS[fields])
    return dates.format_date(day, pattern.pattern, locale=language) if pattern else None


REWRITERS: dict[str, Callable[[str], str]] = {
    "characters": _characters,
    "character": _characters,
    "letters": _characters,
    "spell-out": _characters,
    "verbatim": _characters,
    "digits": _digits,
    "number_digit": _digits,
    "telephone": _digits,
    "phone": _digits,
    "cardinal": _cardinal,
    "number": _cardinal,
    "ordinal": _ordinal,
    "time": _time,
}
