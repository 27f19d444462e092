"""Chinese, which has two words for 2, and reads a year digit by digit."""

import re
from dataclasses import dataclass

from tts_cli.text.spelling.numbers import LONGEST, digits, words
from tts_cli.text.spelling.rules import START, Match, Rule, after, before
from tts_cli.text.spelling.shared.language import Language

COUNTS_YEARS = r"[了有过過达達近约約满滿续續共隔计計历歷]$|整整$|将近$|以来的$"
AFTER_COUNTED_YEARS = r"年(?:代|的?(?:历史|歷史|时间|時間|文明|产权|來|来|多|之久))"
AFTER_A_YEAR = (
    r"年(?:\d\d?月|[一二三四五六七八九十]{1,2}月|出?生|毕业|畢業|入学|[底初末春夏秋冬]|那[年时会]|的时候)"
)
NAMES_A_NUMBER = r"(?:第|星期|周|礼拜|百分之|分之)$"


@dataclass(frozen=True, eq=False, kw_only=True)
class Chinese(Language):
    two: str  # before a measure word
    measure_words: str  # a pattern

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        is_counting = re.match(self.measure_words, noun) and not re.search(NAMES_A_NUMBER, before(match))
        return self.two if number == "2" and is_counting else self.number(number)

    def year(self, text: str) -> str:
        return digits(text, self.code)

    def hour(self, hour: int, match: Match) -> str:
        return self.two if hour == 2 else super().hour(hour, match)

    def _is_year(self, number: str, match: Match) -> bool:
        """Or else a count of years."""
        rest = after(match).lstrip()
        if (
            number[0] == "0"
            or re.match(AFTER_A_YEAR, rest)
            or before(match).endswith(("生于", "生於", "公元"))
        ):
            return True
        if re.search(COUNTS_YEARS, before(match)) or re.match(AFTER_COUNTED_YEARS, rest):
            return False
        if len(number) == 2:
            return int(number) > 80 and number != "90" and not rest.startswith(("年前", "年后", "年後"))
        return number[0] in "12" and not (number.endswith("000") and rest.startswith("年前"))

    def _years(self, match: Match) -> str | None:
        first, last = match.groups()
        if not self._is_year(first or last, match):
            return None
        return self.word("to").join(self.year(number) for number in (first, last) if number)

    def _cardinal(self, match: Match) -> str:
        return words(match[0], self.code).replace(self.two, "二")

    def number_rules(self) -> list[Rule]:
        year = r"\d{4}|\d\d"
        return [
            self.pattern(rf"{START}(?:({year})年? ?[-–—~] ?)?({year})(?= ?年)", self._years, "年"),
            self.pattern(rf"(?<=第)\d{{1,{LONGEST}}}(?![.,]?\d|[-–~]\d)", self._cardinal, "第"),
            self.pattern(
                rf"{START}(?:[6-9][05]|00)(?=[后後])", lambda m: self.year(m[0]), "[后後]"
            ),  # a generation
            self.pattern(rf"{START}0[1-9](?=[月日号號点點时時])", self._cardinal, "0"),
        ]

    def doubtful_numbers(self) -> str:
        """A 2, a number that may be a name or a code, and what may be a year or a count of them."""
        alone = r"(?<![\w.,:/~$¥€£第-])"
        return rf"{alone}(?:2(?![月日号號])|[1-9]\d(?=年)|[1-9]\d{{2,}}(?!年))(?![\w.,:/~%°℃-])"
