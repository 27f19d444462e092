"""Ordinals that are written with an ending or a point."""

import re

from tts_cli.text.spelling.rules import START, TAKEN, Match, Rule, any_of
from tts_cli.text.spelling.shared.language import Language

LONGEST = 12  # digits


def rules(language: Language) -> list[Rule]:
    def with_ending(match: Match) -> str | None:
        number = re.sub(r"\D", "", match[1])
        if len(number) > LONGEST or not int(number):
            return None
        return language.with_ending(int(number), match[2], match)

    endings = any_of(language.ordinal_endings)
    found: list[Rule] = [
        language.pattern(
            rf"{START}({language.whole_pattern})[.-]?({endings}){language.word_end}(?! ?[CF]\b)",
            with_ending,
            rf"\d[.-]?(?:{endings})",
        )
    ]
    if language.has_dotted_numbers:
        dotted = rf"{START}([1-9]\d{{0,3}})\.(?= [\w{TAKEN}]|[,/–-]|[^\W\d])"
        found.append(language.pattern(dotted, lambda m: language.with_point(int(m[1]), m), r"\d\."))
    return found
