"""The parts of a line of HTML whose text depends on their neighbours: cells, superscripts, drop caps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from tts_cli.text.marks import Break
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.omissions import Found


@dataclass(frozen=True)
class Cell:
    """The start of a table's cell."""


@dataclass(frozen=True)
class Raised:
    text: str


@dataclass(frozen=True)
class Initial:
    """A picture of a letter."""

    letter: str


Inline: TypeAlias = Found | Cell | Raised | Initial


def joined(parts: Iterable[Inline]) -> Iterator[Found]:
    before = ""  # the end of the text since the last break, or cell
    initial = ""  # a drop cap that waits for its word, which may be in the next block
    for part in parts:
        if isinstance(part, Initial) and not before.strip(" \n\"'“‘«"):
            if initial:
                yield f"{initial} "
            initial = part.letter
            continue
        if isinstance(part, Cell):
            if before.strip():
                yield ", "
            before = ""
            continue
        if isinstance(part, Initial):
            part = part.letter
        elif isinstance(part, Raised):
            part = superscripts.from_markup(before, part.text)
        if isinstance(part, Break):
            before = ""
        elif isinstance(part, str):
            if initial and part.strip():
                part = _with_initial(initial, part)
                initial = ""
            before = (before + part)[-superscripts.CONTEXT :]
        yield part
    yield initial


def _with_initial(initial: str, text: str) -> str:
    if text.lstrip().startswith(initial):  # the picture only covers a letter that is there
        return text
    is_a_word = initial[-1] in "AIO" and text.startswith(" ")
    return initial + (text if is_a_word else text.lstrip())
