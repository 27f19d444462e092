"""Compare what was heard with what was to be said, and find words that are missing, added or repeated.

A recognizer has its own ways with names, numbers and homophones. So one word in place of another is no error: what
counts is that one side has much more speech than the other, or that a long stretch has nothing in common.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from engines.contract import Segment
from tts_cli.text.spelling import Span
from tts_cli.text.words import HAN, KANA, UNSPACED, plain_words, stretches

# Amounts of speech, in letters.
LEAST_ERROR = 5  # where the other side has nothing. Recognizers lose and invent shorter words
LEAST_ENGLISH_ERROR = 3  # as they are surest in English
LEAST_EXCESS = 9  # where it has something else
LEAST_GARBLE = 24  # on each side, for stretches that are as long as each other
CHANCE = 3  # a shorter match between two differences may be an accident
LETTERS_A_DIGIT = 12  # at most, in any language
LEAST_LIKENESS = 0.45  # of two stretches that are the same speech, misheard


class WordError(NamedTuple):
    size: int  # in letters
    complaint: str  # to follow the engine's name


class _Word(NamedTuple):
    text: str
    least: int  # letters that it may take as long to say as
    most: int


def _words(text: Span) -> list[_Word]:
    literal = set(plain_words(text.written))
    has_kana = bool(re.search(f"[{KANA}]", text.spoken))
    return [_Word(word, *_size(word, word in literal, has_kana)) for word in plain_words(text.spoken)]


def _size(word: str, is_literal: bool, is_japanese: bool) -> tuple[int, int]:
    if re.match(f"[{KANA}]", word):
        return 2, 2
    if re.match(f"[{HAN}]", word):
        return (2, 7) if is_japanese else (3, 3)  # a kanji may be heard as up to four kana
    letters = len(unicodedata.normalize("NFD", word))  # a Korean syllable has two or three
    if any(map(str.isdigit, word)):
        return letters, letters * LETTERS_A_DIGIT
    return (letters, letters) if is_literal else (letters // 2, letters * 3)  # a number has many readings


def _differences(said: Sequence[_Word], heard: Sequence[_Word]) -> Iterator[tuple[range, range]]:
    held = None
    for left, right, is_equal in stretches([word.text for word in said], [word.text for word in heard]):
        if is_equal:
            if held and (len(left) > 1 or said[left.start].most > CHANCE):
                yield held
                held = None
        elif held:
            held = range(held[0].start, left.stop), range(held[1].start, right.stop)
        else:
            held = left, right
    if held:
        yield held


def _excess(longer: Sequence[_Word], shorter: Sequence[_Word], least_error: int) -> int:
    """How much more speech the first has, if that is too much for a mishearing."""
    least = sum(word.least for word in longer)
    excess = least - sum(word.most for word in shorter)
    enough = max(LEAST_EXCESS, least / 3) if shorter else least_error
    return excess if excess >= enough else 0


def _garble(said: Sequence[_Word], heard: Sequence[_Word]) -> int:
    size = min(sum(word.least for word in words) for words in (said, heard))
    if size < LEAST_GARBLE or any(word.text.isdigit() for word in (*said, *heard)):
        return 0
    return size if Indel.normalized_similarity(_quote(said), _quote(heard)) < LEAST_LIKENESS else 0


def _quote(words: Sequence[_Word]) -> str:
    return re.sub(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", " ".join(word.text for word in words))


def _is_echo(words: Sequence[_Word], at: range) -> bool:
    """Whether these words stand again just before or just after."""
    size = len(at)
    return words[at.start : at.stop] in (words[max(0, at.start - size) : at.start], words[at.stop :][:size])


def sounds_of(segment: Segment) -> dict[str, int]:
    """For each word that has phonemes, about how many. Its letters then say nothing of what will be heard."""
    sounds = dict[str, int]()
    for given in segment.phonemes:
        words = plain_words(segment.spoken[given.start : given.end])
        count = sum(unicodedata.category(symbol) == "Ll" for symbol in given.ipa)
        sounds |= {word: -(-count // len(words)) for word in words}
    return sounds


def _resized(words: Iterable[_Word], sounds: Mapping[str, int]) -> Iterator[_Word]:
    for word in words:
        count = sounds.get(word.text)
        yield word if count is None else _Word(word.text, count // 2, max(count * 3, word.most))


def word_errors(
    said: Span, heard: Span, language: str, sounds: Mapping[str, int] | None = None
) -> list[WordError]:
    """Each text is given as it was written and as it is spelt out. `sounds` is from `sounds_of`."""
    ours = list(_resized(_words(said), sounds or {}))
    theirs = _words(heard)
    found = []
    for left, right in _differences(ours, theirs):
        wanted = ours[left.start : left.stop]
        instead = theirs[right.start : right.stop]
        around = theirs[max(0, right.start - 1) : right.stop + 1]
        is_literal = all(word.least == word.most for word in around)  # 105 may stand for "a hundred and five"
        least_error = LEAST_ENGLISH_ERROR if language == "en" and is_literal else LEAST_ERROR
        missing = _excess(wanted, instead, least_error)
        beside = (*ours[max(0, left.start - 1) : left.start], *ours[left.stop : left.stop + 1])
        given = [word for word in beside if word.text in (sounds or ())]  # 39″ may be said with "seconds"
        added = _excess(instead, [*wanted, *given], least_error)
        garbled = _garble([word for word in wanted if word.text not in (sounds or ())], instead)
        is_miscounted = len(set(wanted)) == 1 and _is_echo(ours, left)  # as in "no, no, no, no"
        if missing and not is_miscounted:
            found.append(WordError(missing, f"left out {_quote(wanted)!r}"))
        elif added:
            verb = "repeated" if _is_echo(theirs, right) else "added"
            found.append(WordError(added, f"{verb} {_quote(instead)!r}"))
        elif garbled:
            found.append(WordError(garbled, f"said something else for {_quote(wanted)!r}"))
    return found


def error_count(said: str, heard: str) -> tuple[int, int]:
    """How many words differ between two texts that are spelt out, and how many were to be said."""
    words = plain_words(said)
    return Levenshtein.distance(words, plain_words(heard)), len(words)
