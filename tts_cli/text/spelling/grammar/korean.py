"""Korean, which counts some things with its native numbers and the rest with Chinese ones."""

import re

from tts_cli.text.spelling.numbers import words
from tts_cli.text.spelling.rules import START, Match, Rule, after, before
from tts_cli.text.spelling.shared.language import Language

NATIVE = "cardinal-native-attributive"
NATIVE_COUNTERS = (
    "개(?![월년국])|명|사람|살|마리|번째|시(?![즌리])|권|잔|병|장|대|달(?!러)|가지|곳|군데|그릇|벌|켤레|송이|채|척"
    "|그루|자루|조각|바퀴|걸음|곡|배|통|판|줄|칸|봉지|상자|끼|컵"
)
PARTICLES = ("이", "가"), ("은", "는"), ("을", "를"), ("과", "와")  # after a consonant, and after a vowel
FINALS = 28  # Unicode has this many syllables in a row for each vowel, and the first has no final consonant
WEEKDAY = "[월화수목금토일]"


class Korean(Language):
    word_end = r"(?!\w)"  # a particle may follow a unit at once

    def before_noun(self, number: str, noun: str, match: Match) -> str:
        count = int(number) if re.fullmatch(r"\d\d?", number) else 0
        is_age_or_score = noun.startswith("대") and (count % 10 == 0 or re.match(r" ?대 ?\d", after(match)))
        is_late_hour = noun.startswith("시") and not noun.startswith("시간") and count > 12
        is_ordinal = before(match).endswith("제")
        if not (count and re.match(NATIVE_COUNTERS, noun)) or is_age_or_score or is_late_hour or is_ordinal:
            return self.number(number)
        return "첫" if count == 1 and noun.startswith("번째") else words(count, self.code, NATIVE)

    def range_start(self, number: str, noun: str, match: Match) -> str:
        """With no counter after it, a native number has its full form."""
        said = self.before_noun(number, noun, match)
        return said if said == self.number(number) else words(number, self.code, "cardinal-native")

    def hour(self, hour: int, match: Match) -> str:
        return self.before_noun(str(hour), "시", match)

    def respaced(self, said: str) -> str:
        return re.sub(r"(\w) (과|에서)(?= |$)", lambda m: self.with_suffix(m[1], m[2]), said)

    def with_suffix(self, said: str, suffix: str) -> str:
        """A particle suits the last syllable, which in a fraction is not that of the last digit."""
        ends_in_a_vowel = (ord(said[-1]) - ord("가")) % FINALS == 0
        pair = next((pair for pair in PARTICLES if suffix in pair), None)
        return said + (pair[ends_in_a_vowel] if pair else suffix)

    def _weekdays(self, match: Match) -> str:
        """As in 5월 1일(수)."""
        return " " + f"{self.word('to')} ".join(f"{day}요일" for day in re.findall(WEEKDAY, match[0]))

    def _padded(self, match: Match) -> str:
        return self.before_noun(match[0][1], self.noun_after(match), match)

    def number_rules(self) -> list[Rule]:
        return [
            self.pattern(
                rf"(?:(?<=\d일)|(?<=\d\.)|(?<=/\d)|(?<=/\d\d))\({WEEKDAY}(?:~{WEEKDAY})?\)",
                self._weekdays,
                r"\(",
            ),
            self.pattern(rf"{START}(?<!\d[-~])(1[0-2]|0?[1-9])월", lambda m: self.month(int(m[1])), "월"),
            self.pattern(rf"{START}0\d(?=[일시분초])", self._padded, "0"),
        ]
