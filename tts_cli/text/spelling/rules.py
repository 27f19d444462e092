"""A rule finds something that is not written as it is said, and gives its words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

Match: TypeAlias = re.Match[str]
Say: TypeAlias = Callable[[Match], str | None]  # None leaves the text as it is
Reading: TypeAlias = tuple[int, int, str]  # start, end, words
TAKEN = "\ue000"  # stands, for later rules, where an earlier one has spoken
CONTEXT = 48  # characters that a rule may look at on either side
LETTER = r"[^\W\d_⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞]"
# A number does not begin or end inside a word, or inside a string of numbers that no rule knows.
START = r"(?<!\w)(?<!\d[.,:/])"
END = r"(?!\w|[.,:/]\d)"
MINUS = r"(?<![^\s(\[=])[-−–]"
# What a text needs for the rules of numbers, or of addresses, to be tried at all.
NUMERIC = r"[\d*+/<=>^±²³·¹¼-¾×÷π⁰-₉⅐-⅞∀-⋿]"
ADDRESS_LIKE = r"[.:][\w/]|@"


class Draft:
    """A text that is being spelled out."""

    def __init__(self, text: str) -> None:
        self.leave(text)
        self.readings: list[Reading] = []
        self.ipa: dict[int, str] = {}  # of the readings that have phonemes, by their start

    def leave(self, text: str) -> None:
        """What later rules see."""
        self.left = text
        self.characters = "".join(set(text))

    def take(self, readings: Iterable[Reading]) -> None:
        """They come in the text's order."""
        parts = list[str]()
        done = 0
        for start, end, words in readings:
            parts += self.left[done:start], TAKEN * (end - start)
            self.readings.append((start, end, words))
            done = end
        if parts:
            self.leave("".join(parts) + self.left[done:])


class _Need:
    """What a text must have. One class of characters is sought among the text's own few, which is faster."""

    def __init__(self, source: str) -> None:
        self.pattern = re.compile(source)
        self.is_one_class = bool(re.fullmatch(r"\[(?:\\.|[^\]\\])+\]", source))

    def is_met(self, draft: Draft) -> bool:
        if self.is_one_class and not self.pattern.search(draft.characters):
            return False
        return bool(self.pattern.search(draft.left))


class Rule(ABC):
    @abstractmethod
    def apply(self, draft: Draft) -> None: ...


class Pattern(Rule):
    """`needs` is a cheap pattern without which it cannot match, so that most are never compiled."""

    def __init__(self, source: str, say: Say | str, needs: str = "") -> None:
        self.source = source
        self.say = say
        self.needs = needs

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    @cached_property
    def _need(self) -> _Need:
        return _Need(self.needs)

    def apply(self, draft: Draft) -> None:
        if self._need.is_met(draft):
            draft.take(self._readings(draft.left))

    def _readings(self, text: str) -> Iterator[Reading]:
        for match in self._pattern.finditer(text):
            if match[0] and TAKEN not in match[0]:
                words = self.say if isinstance(self.say, str) else self.say(match)
                if words is not None:
                    yield match.start(), match.end(), words


class LazyRules(Rule):
    """Rules that are not even built until a text has what they all need."""

    def __init__(self, needs: str, build: Callable[[], Iterable[Rule]]) -> None:
        self._need = _Need(needs)
        self._build = build

    @cached_property
    def _rules(self) -> tuple[Rule, ...]:
        return tuple(self._build())

    def apply(self, draft: Draft) -> None:
        if self._need.is_met(draft):
            for rule in self._rules:
                rule.apply(draft)


def before(match: Match) -> str:
    return match.string[max(0, match.start() - CONTEXT) : match.start()]


def after(match: Match) -> str:
    return match.string[match.end() : match.end() + CONTEXT]


def word_before(match: Match) -> str:
    """The word just before the match, if only a space or an apostrophe parts them."""
    found = re.search(rf"({LETTER}+)[ '’]$", before(match))
    return found[1] if found else ""


def word_after(match: Match) -> str:
    found = re.match(rf" ({LETTER}+)", after(match))
    return found[1] if found else ""


def final_stop(match: Match) -> str:
    """An abbreviation's point may be the sentence's too."""
    is_last = not re.search(rf"[\w{TAKEN}.!?]", after(match))
    return "." if is_last and match[0].endswith(".") else ""


def phrase(*parts: str | None) -> str:
    """The parts that are there, with spaces between them."""
    return " ".join(filter(None, parts))


def any_of(names: Iterable[str]) -> str:
    """A pattern for any of these strings, the longest first."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def table(text: str) -> dict[str, str]:
    """From "a=first, b c=second": the names before each = share the words after it."""
    rows = (row.rpartition("=") for row in text.split(", "))
    return {name: words for names, _, words in rows for name in names.split()}
