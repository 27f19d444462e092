"""Number a text's paragraphs, so that a run can start at one and not spell out all that comes before."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tts_cli.text.letters import letters
from tts_cli.text.marks import Break, Chapter, Cue, ParagraphStart

T = TypeVar("T")
BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def with_paragraphs(items: Iterable[T], first: int = 0) -> Iterator[T | str | ParagraphStart]:
    """Each is marked where a sentence ends anyway. Of those before the `first`, only the marks are given."""
    number = 0
    offset = 0
    for item in _cut(items):
        if isinstance(item, str):
            offset += len(letters(item))
        if item is not None and (number >= first or not isinstance(item, str)):
            yield item
        if item is None or item is Break.PARAGRAPH or isinstance(item, Chapter | Cue):
            number += 1
            yield ParagraphStart(number, offset)


def _cut(items: Iterable[T]) -> Iterator[T | str | None]:
    """With None after each blank line."""
    open_line = ""  # a line break, if only spaces have come since
    for item in items:
        if not isinstance(item, str):
            open_line = ""
            yield item
            continue
        text = open_line + item
        start = len(open_line)
        end = 0  # of the last blank line
        for blank in BLANK_LINE.finditer(text):
            yield text[start : blank.end()]
            yield None
            start = end = blank.end()
        yield text[start:]
        _, newline, last_line = text[end:].rpartition("\n")
        open_line = "" if last_line.strip() else newline
