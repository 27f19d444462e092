"""Ranges and scores, and the other dashes between numbers."""

import re

from tts_cli.text.spelling.rules import START, TAKEN, Match, Pattern, Rule, after, before, phrase
from tts_cli.text.spelling.shared.amounts import DASH, END
from tts_cli.text.spelling.shared.language import YEAR, Language


class Ranges:
    def __init__(self, language: Language) -> None:
        self.language = language

    def _range(self, match: Match) -> str:
        language = self.language
        first, second = match.groups()
        are_whole = first.isdecimal() and second.isdecimal()
        if are_whole and re.fullmatch(YEAR, first):
            link = language.words.get("years", language.word("to"))
            return phrase(language.year(first), link, language.year(second))
        falls = are_whole and (len(first), first) >= (len(second), second) and "~" not in match[0]
        if ":" in match[0] or falls:
            return phrase(language.number(first), language.word("versus"), language.number(second))
        start = language.range_start(first, language.noun_after(match), match)
        end = language.in_text(second, match) if language.ranges_agree else language.number(second)
        return phrase(start, language.word("to"), end)

    def _link(self, match: Match) -> str | None:
        """Between two numbers that have the same unit, as in "5kg-8kg" or 3月-5月."""
        unit = re.search(r"\d ?([^\s\d,.，。、]{1,4})$", before(match))
        is_repeated = unit and re.match(rf"[\d.,]+ ?{re.escape(unit[1])}", after(match))
        return f" {self.language.word('to')} " if is_repeated else None

    def _tilde(self, match: Match) -> str | None:
        """Between two dates or times, which may have been read already."""
        has_start = re.search(rf"[\d{TAKEN}年][^\s,，。、]{{0,4}}$", before(match))
        has_end = re.match(rf"[^\s,，。、]{{0,3}} ?[\d{TAKEN}]", after(match))
        return f" {self.language.word('to')} " if has_start and has_end else None

    def links(self) -> list[Rule]:
        """The signs between amounts. They go first, while the digits around them can be seen."""
        language = self.language
        found: list[Rule] = [
            Pattern(r"(?<=[^\d\s])[-–—~](?=\d)", self._link, "[-–—~]"),
            Pattern(r"(?<=\d)[-–~](?=[$€£¥]\d)", f" {language.word('to')} ", "[$€£¥]"),
        ]
        if language.has_attached_words:
            found += [
                Pattern(r"(?<=[^\d\s]) ?~ ?|(?<=\d) ?~ ?(?=[^\d\s])", self._tilde, "~"),
                Pattern(r"(?<=[^\0-\u2fff])(?<!\ue000)[-−](?=\d)", f"{language.word('negative')} ", "[-−]"),
            ]
        return found

    def bare(self) -> Rule:
        """Two numbers with no unit. It goes after the rules for amounts."""
        number = self.language.number_pattern
        goes_on = r"[-:]\d" if self.language.suffix else r"[-:]\w"
        source = rf"{START}({number})(?:{DASH}|:)({number}){END}(?!{goes_on})"
        return self.language.pattern(source, self._range, "[-–—~:]")
