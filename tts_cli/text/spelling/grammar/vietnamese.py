"""Vietnamese, which names months and ordinals by numbers, with their own words for 1 and 4."""

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import END, START, Match, Pattern, Rule, phrase
from tts_cli.text.spelling.shared.language import YEAR, Language


class Vietnamese(Language):
    def in_text(self, number: str, match: Match) -> str:
        if number in ("1", "4") and self.follows(match, "thứ hạng"):
            return "nhất" if number == "1" else "tư"
        return super().in_text(number, match)

    def simple_fraction(self, top: int, bottom: int) -> str:
        return super().simple_fraction(top, bottom).replace("phần bốn", "phần tư", int(bottom == 4))

    def _month(self, match: Match) -> str:
        name = self.month(int(match[1])).partition(" ")[2]
        return phrase(name, match[2] and f"năm {self.year(match[2])}")

    def _minutes(self, match: Match) -> str:
        return phrase(words(match[1], self.code), "phút", match[2] and f"{words(match[2], self.code)} giây")

    def number_rules(self) -> list[Rule]:
        return [
            Pattern(rf"(?<=[Tt]háng )(1[0-2]|0?[1-9])(?:[-/ ]({YEAR}))?{END}", self._month, "háng "),
            Pattern(rf"{START}([0-5]?\d)p(?:([0-5]?\d)s?)?\b", self._minutes, r"\dp"),
        ]
