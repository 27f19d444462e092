"""The parts of a line of HTML whose text depends on their neighbours: cells, superscripts, drop caps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from turbohtml import Element

from engines import notices
from tts_cli.text.marks import Break, Pronunciation
from tts_cli.text.passes import superscripts
from tts_cli.text.passes.omissions import Found
from tts_cli.text.pronunciations import pronounced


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


@dataclass(frozen=True)
class Pronounced:
    """The start of an element that has phonemes. A Pronunciation with no words ends it."""


Inline: TypeAlias = Found | Cell | Raised | Initial | Pronounced
T = TypeVar("T")


def with_phonemes(element: Element, inside: list[T]) -> list[T | Inline]:
    """For EPUB's ssml:ph. The nearest ssml:alphabet holds."""
    ipa = " ".join((element.attr("ssml:ph") or "").split())
    if not ipa:
        return [*inside]
    declaring = element.closest(r"[ssml\:alphabet]")
    alphabet = (declaring.attr("ssml:alphabet") if declaring else None) or "ipa"
    if alphabet.lower() != "ipa":
        notices.warn("input", f"The text's phonemes in {alphabet[:20]!r} are ignored. Only IPA is read.")
        return [*inside]
    return [Pronounced(), *inside, Pronunciation("", ipa, f"line {element.source_line}", is_default=True)]


def joined(parts: Iterable[Inline]) -> Iterator[Found]:
    """Of elements with phonemes inside one another, the outermost stands."""
    depth = 0
    words = ""
    for part in _in_context(parts):
        if isinstance(part, Pronounced):
            depth += 1
        elif isinstance(part, Pronunciation) and not part.words:
            depth -= 1
            if not depth:
                yield from pronounced(replace(part, words=words)) if words.strip() else [words]
                words = ""
        elif depth and isinstance(part, str | Break):
            words += part if isinstance(part, str) else " "
        elif not (depth and isinstance(part, Pronunciation)):
            yield part


def _in_context(parts: Iterable[Inline]) -> Iterator[Found | Pronounced]:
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
