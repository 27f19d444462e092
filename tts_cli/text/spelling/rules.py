"""A rule finds something that is not written as it is said, and gives its words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

Match: TypeAlias = re.Match[str]
Say: TypeAlias = Callable[[Match], str | None]  # None leaves the text as it is
TAKEN = "\ue000"  # stands, for later rules, where an earlier one has spoken
# A number does not begin or end inside a word, or inside a string of numbers that no rule knows.
START, END = r"(?<!\w)(?<!\d[.,:/])", r"(?!\w|[.,:/]\d)"
MINUS = r"(?<![^\s(\[=])[-−–]"


@dataclass(frozen=True)
class Rule:
    source: str
    say: Say | str
    needs: str = ""  # a cheap pattern without which it cannot match, so that most rules are never compiled

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)


def numeric(source: str, say: Say | str) -> Rule:
    return Rule(source, say, r"\d")


def any_of(names: Iterable[str]) -> str:
    """A pattern for any of these strings, the longest first."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def table(text: str) -> dict[str, str]:
    """From "a=first, b c=second": the names before each = share the words after it."""
    rows = (row.rpartition("=") for row in text.split(", "))
    return {name: words for names, _, words in rows for name in names.split()}
