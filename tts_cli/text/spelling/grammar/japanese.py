"""Japanese. A number becomes kanji, which a voice reads with its counter: 一本, 三本."""

import re

from tts_cli.text.spelling.numbers import LONGEST, words
from tts_cli.text.spelling.rules import START, Match, Rule
from tts_cli.text.spelling.shared.language import Language

WEEKDAY = "[月火水木金土日]"


class Japanese(Language):
    def before_noun(self, number: str, noun: str, match: Match) -> str:
        said = self.number(number)
        return f"一{said}" if said.startswith("千") and noun.startswith(("万", "億", "兆")) else said

    def _weekdays(self, match: Match) -> str:
        """As in 5月1日(水)."""
        return self.word("to").join(f"{day}曜日" for day in re.findall(WEEKDAY, match[0]))

    def _cardinal(self, match: Match) -> str:
        return words(match[0], self.code)

    def number_rules(self) -> list[Rule]:
        long = rf"\d{{1,{LONGEST}}}"
        return [
            self.pattern(
                rf"(?:(?<=\d日)|(?<=/\d)|(?<=/\d\d))[(（]{WEEKDAY}(?:~{WEEKDAY})?[)）]",
                self._weekdays,
                "[(（]",
            ),
            self.pattern(
                rf"(?<=第){long}(?![.,]?\d|[-–~]\d)|{START}(?<!\d[-–~]){long}(?=番目)",
                self._cardinal,
                "[第番]",
            ),
            self.pattern(rf"{START}0\d(?=[月日時分秒話章])", self._cardinal, "0"),
        ]
