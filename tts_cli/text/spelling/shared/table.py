"""What a language's table may say. Whatever it leaves out comes from CLDR, or is not spelt out."""

import re
from dataclasses import dataclass, field

from tts_cli.text.spelling.rules import table

NOTHING = "(?!)"  # a pattern that never matches


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """A list of words has spaces between them. A noun is its forms with slashes between, as `plurals` orders them."""

    code: str
    is_spaced: bool = True  # whether spaces part its words
    has_attached_words: bool = False  # whether its letters may touch a number that is no code
    suffix: str = ""  # a pattern for an ending that is added to a number's last word; group 1 is its letters
    # By their English names: comma, point, negative, to, and, of, per, over, "cents" which comes before them,
    # "versus" in a score, "years" between two, and "seconds" before them. Also by the signs & § and →.
    words: dict[str, str] = field(default_factory=dict)
    signs: dict[str, str] = field(default_factory=dict)  # of arithmetic, where `maths.py` has no column
    address_signs: dict[str, str] = field(default_factory=dict)

    # Numbers
    masculine: str = "numbering"  # CLDR's rule sets for a number before a noun
    feminine: str = "cardinal-feminine"
    neuter: str = "cardinal-neuter"
    feminine_nouns: str = NOTHING  # a pattern for a whole noun in lower case
    neuter_nouns: str = NOTHING
    not_nouns: str = ""  # common words after a number that it does not count
    plurals: str = "one other"  # CLDR's categories
    singular: str = ""  # a pattern for the numbers that take the singular, where people differ from CLDR
    whole_decimals: int = 2  # up to this many decimals are read as one number
    ranges_agree: bool = False  # whether the first number of a range agrees with the noun too
    in_hundreds: str = ""  # the word for "hundred", where years are counted in hundreds
    before_years: str = ""  # words that show four digits to be a year
    digit_names: str = ""  # from 0 to 9, where a code has its own

    # Amounts
    currencies: dict[str, str] = field(default_factory=dict)  # a noun, and after a + that for a hundredth
    names_cents: bool = True  # whether the hundredths are named after the units
    scales: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # CLDR's unit for a symbol of this language
    unit_names: dict[str, str] = field(default_factory=dict)  # where people differ from CLDR
    not_units: str = NOTHING  # a pattern for a unit's symbol, and what follows, where it is a word
    fraction: str = "{top} {over} {bottom}"
    parts: dict[int, str] = field(default_factory=dict)  # nouns, by their denominators

    # Dates and times
    date: str = ""  # with {day} and {month}
    full_date: str = ""  # and {year}
    months: dict[int, str] = field(default_factory=dict)  # where people differ from CLDR
    other_months: str = ""  # names that CLDR lacks
    ordinal_days: int | None = None  # the last day of a month that is an ordinal
    day_form: str = ""  # its rule set, where that is not `ordinal_form`
    before_dates: str = ""  # words that show "7/11" to be a date
    before_days: str = ""  # those that show it even of "3/4" or "6.12"
    before_sections: str = ""  # those that, like `labels`, show "6.12." to be none
    after_days: str = r"\.? "  # a pattern for what stands before the month's name
    after_years: str = NOTHING  # a pattern for what `full_date` says anyway
    clock: str = "{h} {m}"  # {h} is the hour, {hours} the word for them, and {m} the minutes
    full_hour: str = "{h}"
    hour_form: str = "numbering"
    minute_form: str = "numbering"
    pads_minutes: bool = True  # whether the zero of "9:05" is said
    named_minutes: dict[int, str] = field(default_factory=dict)
    hour_letter: str = NOTHING  # a pattern for the "h" of "14h30"
    before_times: str = ""  # words that show "16.45" to be a time
    after_times: str = NOTHING  # a pattern for those that follow, and that `clock` says anyway
    day_halves: tuple[str, str, str] = ("AM", "PM", "PM")  # morning, afternoon, night

    # Ordinals and Roman numerals
    ordinal_form: str = "ordinal-masculine"
    ordinal_layout: str = "{}"
    ordinal_endings: dict[str, str] = field(default_factory=dict)  # as written, and the rule set for each
    has_dotted_numbers: bool = False  # whether a point follows an ordinal, or each part of a date
    ordinals_lead_names: bool = False  # as in "II. Mehmet"
    labels: str = ""  # nouns that a number follows as a name: chapter, page, century
    ranked: str = NOTHING  # a pattern for nouns that an ordinal leads: century, floor
    rulers: str = NOTHING  # a pattern for their names, beside those in `romans.py`
    regnal: str = "{}"  # with the ordinal after a ruler's name
    regnal_ordinals: int = 100  # above this, the number is a cardinal

    # Codes
    before_codes: str = NOTHING  # a pattern for what comes before digits that are read one by one
    telephones: str = NOTHING  # a pattern for the country's own form

    # Abbreviations, and the ends of sentences
    titles: dict[str, str] = field(default_factory=dict)  # they lead on to another word
    before_numbers: dict[str, str] = field(default_factory=dict)
    abbreviations: dict[str, str] = field(default_factory=dict)
    leading: str = ""  # like `titles`, but left as they are written. In lower case, with no final point
    shortened: str = ""  # like `abbreviations`, in the same way
    openers: str = ""  # words that tend to open a sentence
    after_quotes: str = ""  # letters with which a sentence goes on after a quotation


def spaced_table(text: str) -> dict[str, str]:
    """Like `table`, and "z.B." also stands for "z. B."."""
    entries = table(text)
    return entries | {re.sub(r"\.(?=.)", ". ", name): said for name, said in entries.items()}
