"""Spell out what is not written as it is said. What no rule understands passes unchanged."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from engines import languages
from tts_cli.text.spelling.rules import TAKEN, Rule


class Span(NamedTuple):
    written: str
    spoken: str


@cache
def rules_for(language: str) -> tuple[Rule, ...]:
    """In order: the first rule to claim some text has it."""
    from tts_cli.text.spelling import chinese, english, european, symbols

    family = languages.family(language)
    if family == "en":
        return (*english.rules(language), *symbols.RULES)
    if family in european.LANGUAGES:
        return (*european.rules(family), *symbols.RULES)
    return (*(chinese.RULES if family == "zh" else ()), *symbols.RULES)


def spell(text: str, rules: Sequence[Rule]) -> list[Span]:
    """The whole text, in spans. No rule sees what another has said."""
    left, said = text, {}
    for rule in rules:
        if rule.needs and not re.search(rule.needs, left):
            continue
        for match in rule.pattern.finditer(left):
            words = rule.say if isinstance(rule.say, str) else rule.say(match)
            if words is not None and match[0] and TAKEN not in match[0]:
                said[match.span()] = words
                left = left[: match.start()] + TAKEN * len(match[0]) + left[match.end() :]
    spans, done = list[Span](), 0
    for (start, end), words in sorted(said.items()):
        spans += Span(text[done:start], text[done:start]), Span(text[start:end], words)
        done = end
    return _spaced([span for span in (*spans, Span(text[done:], text[done:])) if span.written])


def _spaced(spans: list[Span]) -> list[Span]:
    """Keep new words from running into their neighbours."""
    for at in range(1, len(spans)):
        if re.fullmatch(r"[^\W\u2e80-\u9fff]{2}", spans[at - 1].spoken[-1:] + spans[at].spoken[:1]):
            spans[at] = Span(spans[at].written, f" {spans[at].spoken}")
    return spans
