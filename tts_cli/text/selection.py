"""--chapters: which of a document's chapters are wanted."""

import math
import re
from dataclasses import dataclass

from engines.errors import RequestError

RANGE = re.compile(r"\s*(?P<first>\d{1,6})\s*(?P<dash>[-–]\s*(?P<last>\d{1,6})?\s*)?")


@dataclass(frozen=True)
class Selection:
    ranges: tuple[tuple[int, float], ...]  # the first and last number of each; an open one ends at infinity

    @classmethod
    def parse(cls, given: str) -> "Selection":
        return cls(tuple(_range(part, given) for part in given.split(",")))

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.ranges)

    def after(self, count: int) -> "Selection":
        """Counted from the chapter that follows so many."""
        return Selection(tuple((first - count, last - count) for first, last in self.ranges))

    @property
    def end(self) -> float:
        return max(last for _, last in self.ranges)

    @property
    def highest_named(self) -> int:
        return max(first if last == math.inf else int(last) for first, last in self.ranges)


def _range(part: str, given: str) -> tuple[int, float]:
    match = RANGE.fullmatch(part)
    if not match:
        raise RequestError(
            f"--chapters takes numbers from `tts chapters`, such as 3-5,9 or 12-, not {given!r}."
        )
    first = int(match["first"])
    last: float = first
    if match["dash"]:
        last = int(match["last"]) if match["last"] else math.inf
    if not 1 <= first <= last:
        raise RequestError(
            f"--chapters {part.strip()} names no chapter. Count from 1, with the lower number first."
        )
    return first, last
