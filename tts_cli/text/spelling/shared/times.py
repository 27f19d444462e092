"""Times of day and durations."""

import re

from tts_cli.text.spelling.maths import vocabulary
from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import END, START, Match, Pattern, Rule, after, any_of, final_stop, phrase
from tts_cli.text.spelling.shared import units
from tts_cli.text.spelling.shared.language import Language
from tts_cli.text.spelling.shared.nouns import Noun

HOUR = r"(?P<hour>[01]?\d|2[0-4])"
MINUTES = r"(?P<minutes>[0-5]\d)"
MERIDIEM = r"(?: ?(?P<half>[ap])(?:\. ?m\b\.?|m\b))"
AMOUNT_WORDS = r"(?i:pro[zc]ent|euros?|grad|mill\w+)"


class Times:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.code = language.code

    def say(self, match: Match) -> str:
        language = self.language
        found = match.groupdict()
        hour, minutes, seconds = (int(found.get(part) or 0) for part in ("hour", "minutes", "seconds"))
        said = language.time(hour, minutes, units.unit(language, "h"), match)
        if seconds:
            said = phrase(said, self._and(), self._counted(seconds, "s", match))
        if found.get("half"):
            morning, afternoon, night = language.day_halves
            later = afternoon if hour % 12 < 8 else night
            half = morning if found["half"] == "a" else later
            said = Noun.parse(half, "other").form("other").format(said) + final_stop(match)
        return said

    def _and(self) -> str:
        return self.language.words.get("seconds", self.language.word("and"))

    def _counted(self, count: int, symbol: str, match: Match) -> str:
        return self.language.counted(str(count), units.unit(self.language, symbol), match)

    def with_point(self, match: Match) -> str | None:
        language = self.language
        amount = rf" ?(?:[%€$£°]|(?:{any_of(units.unit_symbols(language))}|{AMOUNT_WORDS})\b)"
        is_timed = language.follows(match, language.before_times) and not re.match(amount, after(match))
        link = rf" ?(?:[-–]|{re.escape(language.word('to'))}) ?"
        opens_range = re.match(rf"{link}\d\d?\.\d\d ?(?:{language.after_times})\b", after(match))
        return self.say(match) if match["unit"] or match["half"] or is_timed or opens_range else None

    def span(self, match: Match) -> str | None:
        """As in "kl. 9.00–17.30", where only the first has a word to show that it is a time."""
        if not self.language.follows(match, self.language.before_times):
            return None
        hours = units.unit(self.language, "h")
        first, second = (
            self.language.time(int(match[at]), int(match[at + 1]), hours, match) for at in (1, 3)
        )
        return phrase(first, self.language.word("to"), second)

    def duration(self, match: Match) -> str:
        named = zip(map(int, match.groups()), ("h", "min", "s"), strict=True)
        parts = [self._counted(count, symbol, match) for count, symbol in named if count]
        if len(parts) < 2:
            return parts[0] if parts else words(0, self.code)
        return phrase(*parts[:-1], self._and(), parts[-1])

    def zone(self, match: Match) -> str:
        sign = "+" if match[1] == "+" else "−"
        return " " + phrase("UTC", vocabulary(self.code).get(sign, sign), words(match[2], self.code))

    def rules(self) -> list[Rule]:
        language = self.language
        pattern = language.pattern
        to = f" {language.word('to')} "
        unit = rf" ?(?:{language.after_times}){language.word_end}"
        ending = rf"(?:(?P<unit>{unit})|{MERIDIEM})?"
        dotted = r"([01]?\d|2[0-4])\.([0-5]\d)"
        return [
            pattern(r"(?<=:\d\d:\d\d)([-+])([01]\d):00\b", self.zone, ":00"),
            pattern(r"(?<=:\d\d)Z\b", " UTC", "Z"),
            pattern(rf"{START}{dotted} ?[-–] ?{dotted}{END}(?:{unit})?", self.span, r"\d\.\d\d ?[-–]"),
            Pattern(
                r"(?<=\d[:h]\d\d) ?[-–~] ?(?=\d\d?[:h]\d\d)|(?<=\d\.\d\d) ?[-–] ?(?=\d\d?\.\d\d)", to, "[-–~]"
            ),
            pattern(rf"{START}(0):{MINUTES}:([0-5]\d){END}(?!{unit})", self.duration, ":"),
            pattern(rf"{START}{HOUR}:{MINUTES}(?::(?P<seconds>[0-5]\d))?{ending}{END}", self.say, ":"),
            pattern(rf"{START}{HOUR}\.{MINUTES}{ending}{END}", self.with_point, r"\d\.\d"),
            pattern(rf"{START}{HOUR}{MERIDIEM}", self.say, r"m\b"),
            pattern(
                rf"{START}{HOUR} ?(?:{language.hour_letter})(?: ?{MINUTES}(?: ?min)?)?{END}(?!/)",
                self.say,
                rf"\d ?(?:{language.hour_letter})",
            ),
        ]
