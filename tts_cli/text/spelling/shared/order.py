"""The order of the rules. Each group is imported and built when a text first needs it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial

from tts_cli.text.spelling.numbers import can_spell
from tts_cli.text.spelling.rules import ADDRESS_LIKE, NUMERIC, TAKEN, Draft, LazyRules, Pattern, Rule
from tts_cli.text.spelling.shared import abbreviations
from tts_cli.text.spelling.shared.language import Language

PLAIN_SIGNS = dict(zip("٫٬٪％￥￦＄￡〜～＋＝－／．：", ".,%%¥₩$£~~+=-/.:", strict=True))
OTHER_FIGURES = r"[^\D0-9]|[٫٬٪％￥￦＄￡〜～＋＝－／]|(?<=\d)[．：](?=\d)"


class NumberRules(Rule):
    """Shows its rules the digits of any script as 0 to 9, and fits what they say to the words around it."""

    def __init__(self, language: Language, rules: Sequence[Rule]) -> None:
        self.language = language
        self.rules = rules
        self.suffix = re.compile(language.suffix)

    def apply(self, draft: Draft) -> None:
        left = re.sub(
            OTHER_FIGURES, lambda m: PLAIN_SIGNS.get(m[0]) or str(unicodedata.decimal(m[0])), draft.left
        )
        draft.leave(left)
        earlier = len(draft.readings)
        for rule in self.rules:
            rule.apply(draft)
        said = sorted(draft.readings[earlier:])
        del draft.readings[earlier:]
        draft.take([self._fitted(draft.left, *reading) for reading in said])

    def _fitted(self, text: str, start: int, end: int, words: str) -> tuple[int, int, str]:
        words = self.language.respaced(words)
        suffix = self.suffix.match(text, end) if self.language.suffix and words[-1:].isalpha() else None
        if suffix:
            return start, suffix.end(), self.language.with_suffix(words, suffix[1])
        return start, end, words


def _numbers(language: Language, reads_digits: bool) -> list[Rule]:
    from tts_cli.text.spelling.maths import Arithmetic
    from tts_cli.text.spelling.shared import certain, ordinals
    from tts_cli.text.spelling.shared.amounts import Amounts
    from tts_cli.text.spelling.shared.codes import Codes
    from tts_cli.text.spelling.shared.dates import Dates
    from tts_cli.text.spelling.shared.ranges import Ranges
    from tts_cli.text.spelling.shared.times import Times

    if not can_spell(language.code):
        return []
    if reads_digits and not language.doubtful_numbers():
        return certain.rules(language)
    doubtful = [language.pattern(language.doubtful_numbers(), lambda m: m[0])] if reads_digits else []
    amounts = Amounts(language)
    arithmetic = Arithmetic(language.code)
    codes = Codes(language)
    ranges = Ranges(language)
    rules = [
        *doubtful,
        *language.number_rules(),
        codes.international(),
        *Dates(language).rules(),
        *Times(language).rules(),
        *codes.rules(),
        *ranges.links(),
        *arithmetic.operators(),
        *ordinals.rules(language),
        *amounts.rules(),
        *arithmetic.powers(),
        ranges.bare(),
        *amounts.last_rules(),
        arithmetic.signs(),
    ]
    return [NumberRules(language, rules)]


def _addresses(language: Language) -> list[Rule]:
    from tts_cli.text.spelling import addresses

    return addresses.rules(language.code, language.address_signs) if language.address_signs else []


def _romans(language: Language) -> list[Rule]:
    from tts_cli.text.spelling.shared.romans import Romans

    return Romans(language).rules() if can_spell(language.code) else []


def rules(language: Language, reads_digits: bool) -> list[Rule]:
    return [
        LazyRules(ADDRESS_LIKE, partial(_addresses, language)),
        LazyRules(NUMERIC, partial(_numbers, language, reads_digits)),
        *language.word_rules(),
        LazyRules(r"(?a)\b(?:[IVXLC]+|[ivxl]{2,})\b", partial(_romans, language)),
        LazyRules(TAKEN, partial(abbreviations.before_numbers, language)),
        *abbreviations.rules(language),
        Pattern("&|§+", lambda m: language.words.get(m[0]), "[&§]"),
    ]
