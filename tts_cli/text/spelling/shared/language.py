"""How a language says a number, by its table and CLDR. One with more grammar overrides a part, in `grammar/`."""

import re
from decimal import Decimal
from functools import cached_property

from tts_cli.text.spelling.numbers import LONGEST, digits, has_form, sign_word, whole, words
from tts_cli.text.spelling.rules import LETTER, Match, Pattern, Rule, Say, after, before, phrase, word_before
from tts_cli.text.spelling.shared import cldr
from tts_cli.text.spelling.shared.nouns import NUMBER_GOES_HERE, Noun, without_number
from tts_cli.text.spelling.shared.table import Table

SPACED_THOUSANDS = r"[1-9]\d{0,2}(?:[ '’]\d{3}){1,6}(?!\d)"
WHOLE_BEFORE_COMMA = rf"(?:[1-9]\d{{0,2}}(?:\.\d{{3}}){{1,6}}(?!\d)|{SPACED_THOUSANDS}|\d+)"
WHOLE_BEFORE_POINT = r"(?:[1-9]\d{0,2}(?:,\d\d){0,6}(?:,\d{3}){1,6}(?!\d)|\d+)"  # also India's 12,34,567
ENGLISH_STYLE = r"[1-9]\d{0,2}(?:(?:,\d{3}){1,6}\.\d+|(?:,\d{3}){2,6})"
VOWEL_SIGNS = "\u064b-\u065f\u0900-\u0963\u0b82-\u0bcd"  # parts of words that are not \w
NEEDLESS_SPACE = r"(?<=[^\0-~]) +| +(?=[^\0-~])"
YEAR = r"(?:1\d{3}|20\d\d)"


class Language(Table):
    # How it is written

    def pattern(self, source: str, say: Say | str, needs: str = "") -> Pattern:
        """Where words may touch a number, only Latin letters make it part of a word."""
        return Pattern(f"(?a){source}" if self.has_attached_words else source, say, needs)

    @cached_property
    def shortened_words(self) -> frozenset[str]:
        """In lower case, with no final point."""
        spelt_out = (name for name in (*self.before_numbers, *self.abbreviations) if "." in name)
        return frozenset({*self.shortened.split(), *(name.lower().rstrip(".") for name in spelt_out)})

    @cached_property
    def has_decimal_comma(self) -> bool:
        return cldr.has_decimal_comma(self.code)

    @cached_property
    def whole_pattern(self) -> str:
        return WHOLE_BEFORE_COMMA if self.has_decimal_comma else WHOLE_BEFORE_POINT

    @cached_property
    def number_pattern(self) -> str:
        if self.has_decimal_comma:
            return rf"(?:{ENGLISH_STYLE}|{WHOLE_BEFORE_COMMA}(?:[,.]\d+)?)"
        return rf"(?:{WHOLE_BEFORE_POINT}(?:\.\d+)?)"

    @cached_property
    def word_end(self) -> str:
        """A pattern for the end of a unit or another word of a table."""
        if self.has_attached_words and self.is_spaced:
            return rf"(?!(?u:\w)|[{VOWEL_SIGNS}])"
        return r"(?!\w)"

    def split(self, number: str) -> tuple[str, str]:
        """The whole part, with its separators, and the decimals."""
        if not self.has_decimal_comma or re.fullmatch(ENGLISH_STYLE, number):
            integer, _, decimals = number.partition(".")
            return integer, decimals
        match = re.fullmatch(rf"({WHOLE_BEFORE_COMMA})(?:[,.](\d+))?", number)
        assert match
        return match[1], match[2] or ""

    def noun_after(self, match: Match) -> str:
        """The word that a number may count, or where there are no spaces, the text that begins with it."""
        gap = " ?" if self.has_attached_words else " "
        found = re.match(rf"{gap}((?:{LETTER}|[{VOWEL_SIGNS}])+)", after(match))
        return found[1] if found and found[1] not in self.not_nouns.split() else ""

    def follows(self, match: Match, listed: str) -> bool:
        """Whether one of these words comes just before the match."""
        last = re.search(r"([^\s(\[\"“„«'’]+?)\.?(?:[,:]? |['’])?$", before(match)[-24:].lower())
        if not last:
            return False
        return last[1] in listed.split() if self.is_spaced else last[1].endswith(tuple(listed.split()))

    # Words

    def word(self, name: str) -> str:
        if name in self.words:
            return self.words[name]
        match name:
            case "comma":
                return sign_word(self.code, "improper_fraction")
            case "point":
                return self.word("comma")
            case "negative":
                return sign_word(self.code, "negative_number")
            case "per":
                return cldr.per(self.code)
        return {"to": "–", "versus": "–", "over": "/"}.get(name, "")

    def noun(self, forms: str) -> Noun:
        return Noun.parse(forms, self.plurals)

    # Cardinals

    def integer(self, text: str, form: str = "numbering") -> str:
        return whole(text, self.code, form)

    def number(self, text: str, form: str = "numbering") -> str:
        integer, decimals = self.split(text)
        return self.decimal(integer, decimals, form) if decimals else self.integer(integer, form)

    def decimal(self, integer: str, decimals: str, form: str) -> str:
        as_whole = self.has_decimal_comma and len(decimals) <= self.whole_decimals
        said = whole(decimals, self.code) if as_whole else digits(decimals, self.code)
        return phrase(self.integer(integer), self.word("comma"), said)

    def one_by_one(self, text: str) -> str:
        """The digits of a code, with a breath where it has a gap."""
        names = self.digit_names.split() or [words(digit, self.code) for digit in range(10)]
        groups = re.findall(r"\d+", text)
        return ", ".join(" ".join(names[int(digit)] for digit in group) for group in groups)

    def telephone(self, text: str) -> str:
        return self.one_by_one(text)

    def year(self, text: str) -> str:
        if not (self.in_hundreds and re.fullmatch(r"1[1-9]\d\d", text)):
            return whole(text, self.code)
        rest = words(text[2:], self.code) if int(text[2:]) else ""
        return (words(text[:2], self.code) + self.in_hundreds + rest).strip()

    def is_feminine(self, noun: str) -> bool:
        return bool(re.fullmatch(self.feminine_nouns, noun.lower().partition(" ")[0]))

    def is_neuter(self, noun: str) -> bool:
        return bool(re.fullmatch(self.neuter_nouns, noun.lower().partition(" ")[0]))

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        """A number that agrees with its noun. `match` is where it stands."""
        if self.is_feminine(noun):
            return self.number(number, self.feminine)
        return self.number(number, self.neuter if self.is_neuter(noun) else self.masculine)

    def range_start(self, number: str, noun: str, match: Match) -> str:
        return self.before_noun(number, noun, match) if self.ranges_agree and noun else self.number(number)

    def in_text(self, number: str, match: Match) -> str:
        """A number that no other rule has claimed."""
        noun = self.noun_after(match)
        if re.fullmatch(YEAR, number) and self.follows(match, self.before_years):
            return self.year(number)
        is_century = self.suffix and re.match(self.suffix, after(match))
        if self.in_hundreds and re.fullmatch(r"1[1-9]\d\d" if is_century else r"1[7-9]\d\d", number):
            return self.year(number)  # right for a count too
        if not noun or self.follows(match, self.labels):
            return self.number(number)
        return self.before_noun(number, noun, match)

    def plural(self, number: str) -> str:
        if self.singular:
            return "one" if re.fullmatch(self.singular, number) else "other"
        integer, decimals = self.split(number)
        last_digits = re.sub(r"\D", "", integer)[-LONGEST:]
        return cldr.plural(self.code, Decimal(f"{last_digits}.{decimals[:LONGEST]}"))

    def after_number(self, noun: Noun, number: str, match: Match) -> str:
        """The noun's form."""
        return noun.form(self.plural(number))

    def after_scale(self, noun: Noun, scale: Noun) -> str:
        """The noun's form after "thousand" or "million"."""
        return noun.form(self.plural("1000"))

    def counted(self, number: str, noun: Noun, match: Match, first: str | None = None) -> str:
        """A number and its noun, in the language's order. `first` is the start of a range."""
        form = self.after_number(noun, number, match)
        name = without_number(form)
        said = self.before_noun(number, name, match)
        if first:
            said = phrase(self.range_start(first, name, match), self.word("to"), said)
        return form.replace(NUMBER_GOES_HERE, said)

    def respaced(self, said: str) -> str:
        """The rules put a space between any two words."""
        return said if self.is_spaced else re.sub(NEEDLESS_SPACE, "", said)

    def with_suffix(self, said: str, suffix: str) -> str:
        return said + suffix

    # Fractions

    def part(self, bottom: int) -> Noun | None:
        """The name of one part in so many."""
        return self.noun(self.parts[bottom]) if bottom in self.parts else None

    def simple_fraction(self, top: int, bottom: int) -> str:
        is_common = top == 1 or bottom <= 12 or bottom in (16, 32, 100, 1000)
        part = self.part(bottom) if 0 < top < bottom and is_common else None
        if part:
            form = self.feminine if self.is_feminine(part.name()) else self.masculine
            return part.form(self.plural(str(top))).replace(NUMBER_GOES_HERE, words(top, self.code, form))
        said = {"top": words(top, self.code), "bottom": words(bottom, self.code)}
        return self.fraction.format(over=self.word("over"), **said)

    def mixed_fraction(
        self, integer: str | None, top: int, bottom: int, unit: Noun | None, match: Match
    ) -> str:
        said = self.simple_fraction(top, bottom)
        if integer:
            said = phrase(words(integer, self.code), self.word("and"), said)
        if not unit:
            return said
        return unit.form(self.plural("1.5") if integer else self.plural("0.5")).replace(
            NUMBER_GOES_HERE, said
        )

    # Ordinals

    def ordinal(self, number: int, form: str = "") -> str:
        """A cardinal, where neither CLDR nor the table has ordinals."""
        return self.ordinal_layout.format(words(number, self.code, form or self.ordinal_form))

    def ordinal_before(self, number: int, noun: str, match: Match) -> str:
        is_feminine = self.is_feminine(noun) and has_form(self.code, "ordinal-feminine")
        return self.ordinal(number, "ordinal-feminine" if is_feminine else "")

    def with_ending(self, number: int, ending: str, match: Match) -> str:
        return self.ordinal(number, self.ordinal_endings[ending])

    def with_point(self, number: int, match: Match) -> str | None:
        """None where the point ends a sentence, or numbers an item of a list."""
        noun = self.noun_after(match)
        goes_on = after(match).lstrip()[:1].islower() or re.fullmatch(self.ranked, noun)
        return self.ordinal_before(number, noun, match) if goes_on else None

    def after_ruler(self, number: int, is_queen: bool, match: Match) -> str:
        if number > self.regnal_ordinals:
            return words(number, self.code)
        is_feminine = is_queen and has_form(self.code, "ordinal-feminine")
        return self.regnal.format(self.ordinal(number, "ordinal-feminine" if is_feminine else ""))

    def after_label(self, number: int, match: Match) -> str | None:
        """The Roman numeral of "chapter IV"."""
        return words(number, self.code)

    def roman_ordinal(self, number: int, match: Match) -> str | None:
        """The Roman numeral of "XIX century"."""
        noun = self.noun_after(match)
        may_be_a_heading = len(match[0]) <= 2 and not before(match)
        leads_a_name = self.ordinals_lead_names and match[0].endswith(".") and noun and not may_be_a_heading
        return (
            self.ordinal_before(number, noun, match)
            if leads_a_name or re.fullmatch(self.ranked, noun)
            else None
        )

    # Dates and times

    def day(self, day: int, match: Match) -> str:
        last = self.ordinal_days
        is_ordinal = cldr.has_ordinal_days(self.code) if last is None else day <= last
        return self.ordinal(day, self.day_form) if is_ordinal else words(day, self.code)

    def month(self, month: int) -> str:
        name = self.months.get(month) or cldr.months(self.code)[month - 1]
        return re.sub(r"\d+", lambda number: words(number[0], self.code), name)

    def year_in_date(self, text: str) -> str:
        return self.year(text)

    def date_layout(self, has_year: bool, match: Match) -> str:
        """Without a first word that the text already has."""
        layout = (self.full_date if has_year else self.date) or cldr.date_layout(self.code, has_year)
        return layout.removeprefix(f"{word_before(match).lower()} ")

    def hour(self, hour: int, match: Match) -> str:
        return words(hour, self.code, self.hour_form)

    def time(self, hour: int, minutes: int, hours: Noun, match: Match) -> str:
        zero = words(0, self.code) if self.pads_minutes and minutes < 10 else None
        named = self.named_minutes.get(minutes) if hour <= 12 else None
        return (self.clock if minutes else self.full_hour).format(
            h=self.hour(hour, match),
            hours=without_number(self.after_number(hours, str(hour), match)),
            m=named or phrase(zero, words(minutes, self.code, self.minute_form)),
        )

    # Rules of its own

    def number_rules(self) -> list[Rule]:
        """They go before the shared ones."""
        return []

    def word_rules(self) -> list[Rule]:
        """For text that may have no digits."""
        return []

    def doubtful_numbers(self) -> str:
        """A pattern for what to leave to an engine that reads digits from context. Empty for all numbers."""
        return ""


def has_a_name(denominator: int) -> bool:
    """Whether people would name its parts, as they do a third or a thousandth."""
    return denominator <= 100 or bool(re.fullmatch("[1-9]00|10+", str(denominator)))
