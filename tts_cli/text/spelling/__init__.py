"""Spell out what is not written as it is said. What no rule understands passes unchanged."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from engines import languages
from tts_cli.text.marks import CARDINAL, ORDINAL
from tts_cli.text.spelling.rules import Draft, LazyRules, Rule

TWO_LETTERS = re.compile(r"(?:[^\W\u2e80-\u9fff]|[\u0900-\u0963]){2}")  # with Devanagari's vowel signs


class Span(NamedTuple):
    written: str
    spoken: str
    ipa: str = ""  # how the voice is to say it


@cache
def rules_for(language: str, reads_digits: bool = False) -> tuple[Rule, ...]:
    """In order: the first rule to claim some text has it.

    With `reads_digits`, numbers stay with the engine unless their reading is certain.
    """
    from tts_cli.text.spelling import symbols

    family = languages.family(language)
    if family == "en":
        from tts_cli.text.spelling import english

        own = english.rules(language, reads_digits)
        arrows = english.ARROWS
    else:
        from tts_cli.text.spelling.shared import order
        from tts_cli.text.spelling.tables import table_for

        own = order.rules(table_for(family), reads_digits)
        arrows = table_for(family).words
    hinted = LazyRules(f"[{CARDINAL}{ORDINAL}]", lambda: _hints(family))
    formulas = LazyRules(r"[$\\]", lambda: _formulas(language))
    return (hinted, formulas, symbols.NOTE_MARKS, symbols.arrows(arrows), *own, *symbols.RULES)


def _hints(family: str) -> list[Rule]:
    from tts_cli.text.spelling import hints

    return hints.rules(family)


def _formulas(language: str) -> list[Rule]:
    from tts_cli.text.spelling.latex import Formulas

    def say(text: str) -> str:
        return "".join(span.spoken for span in spell(text, rules_for(language)))

    return [Formulas(languages.family(language), say)]


def spell(text: str, rules: Sequence[Rule]) -> list[Span]:
    """The whole text, in spans. No rule sees what another has said."""
    draft = Draft(text)
    for rule in rules:
        rule.apply(draft)
    spans = list[Span]()
    done = 0
    for start, end, words in sorted(draft.readings):
        spans += (
            Span(text[done:start], text[done:start]),
            Span(text[start:end], words, draft.ipa.get(start, "")),
        )
        done = end
    return _spaced([span for span in (*spans, Span(text[done:], text[done:])) if span.written])


def respell(spans: Sequence[Span], rules: Sequence[Rule]) -> list[Span]:
    """For rules about letters beyond ASCII, which must also see what the others have said."""
    if all(span.spoken.isascii() for span in spans):
        return list(spans)
    done = list[Span]()
    for span in spans:
        if span.ipa:
            done.append(span)
            continue
        parts = spell(span.spoken, rules)
        if span.written == span.spoken:
            done += parts
        else:
            done.append(Span(span.written, "".join(part.spoken for part in parts)))
    return _spaced(done)


def _spaced(spans: list[Span]) -> list[Span]:
    """Keep new words from running into their neighbours."""
    for at in range(1, len(spans)):
        if TWO_LETTERS.fullmatch(spans[at - 1].spoken[-1:] + spans[at].spoken[:1]):
            spans[at] = spans[at]._replace(spoken=f" {spans[at].spoken}")
    return spans
