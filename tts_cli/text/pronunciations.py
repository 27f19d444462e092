"""Pronunciations that a document gives for its own words: from its reader's marks to places in a sentence."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from tts_cli.text.marks import Piece, Pronunciation
from tts_cli.text.sentences import sentences

Placed: TypeAlias = tuple[int, int, Pronunciation]  # from and to which character of a sentence
JOINER = "\u2060"  # after a stop that must not end a sentence. Readers drop any that a text has
KEPT = re.compile(rf"[^\s\0{JOINER}-]")  # the characters that no cutting or joining of sentences changes


def pronounced(mark: Pronunciation) -> list[Piece]:
    """For a reader: the words, and then their mark."""
    words = mark.words.rstrip()
    unbroken = re.sub(r"(?<=[.!?…])(?=\W)", JOINER, words)
    return [unbroken, replace(mark, words=words.lstrip()), mark.words[len(words) :]]


def of_tag(words: str, ipa: str, place: str) -> list[Piece]:
    """For [words](/ipa/). Markdown that is read as plain text has links like it: [our blog](/blog/)."""
    is_link = ipa.isascii() and (ipa.lower() in words.lower() or re.fullmatch(r"\w+([-_]\w+)+|\d+", ipa))
    return [words] if is_link or ipa.isspace() else pronounced(Pronunciation(words, ipa.strip(), place))


def size(text: str) -> int:
    """How many of its characters are KEPT."""
    return len("".join(text.split())) - sum(map(text.count, f"\0{JOINER}-"))


def sentences_with_pronunciations(
    pieces: Iterable[Piece], language: str
) -> Iterator[tuple[Piece, list[Placed]]]:
    """Unlike other marks, these end no sentence."""
    waiting = deque[Placed]()  # by `size`, from the start of the text

    def without_marks() -> Iterator[Piece]:
        read = 0
        for piece in pieces:
            if isinstance(piece, Pronunciation):
                start = read - size(piece.words)
                while waiting and waiting[-1][1] > start:  # of two that overlap, the outer one stands
                    waiting.pop()
                waiting.append((start, read, piece))
            else:
                read += size(piece) if isinstance(piece, str) else 0
                yield piece

    passed = 0
    for sentence in sentences(without_marks(), language):
        placed = []
        if isinstance(sentence, str):
            sentence = sentence.replace(JOINER, "")
            end = passed + size(sentence)
            places = [kept.start() for kept in KEPT.finditer(sentence)] if waiting else []
            while waiting and waiting[0][1] <= end:
                first, last, mark = waiting.popleft()
                if last > max(first, passed):
                    placed.append((places[max(0, first - passed)], places[last - passed - 1] + 1, mark))
            passed = end
        yield sentence, placed
