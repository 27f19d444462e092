"""Contents, imprint, index and notes that a document does not mark as such.

A title is not enough, as a manual's "Contents" may be those of the box. What follows must bear it out.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

from tts_cli.text.marks import Break, Chapter
from tts_cli.text.passes.omissions import Aside, Found, Kind, has_words, held, text_of
from tts_cli.text.readers.headings import NUMBERED, TITLES

LONGEST = 2_000_000  # characters
LONGEST_ENTRY = 40  # words; a longer paragraph is prose, unless it is full of numbers
LONGEST_IMPRINT = 500  # words
PAGES = re.compile(r"[,.\s](?:\d{1,4}|[ivx]{1,6})\.?$")
NUMBER = re.compile(r"\b\d{1,4}\b|\b[IVXLC]+\.")
OWNED = re.compile(r"©|\bISBN\b|(?i:\(c\) \d{4}|rights reserved|rechte vorbehalten|droits réservés)")
BRACKETED = re.compile(r"\s*[\[({](?:Footnote )?(?:\d{1,4}|[A-Z*])[\])}:]")
COUNTED = re.compile(r"\s*\d{1,4}[.)]?\s")
BLANK_LINE = re.compile(r"\n[^\S\n]*\n\Z")


@dataclass(frozen=True)
class _Paragraph:
    found: list[Found]
    text: str  # without its asides

    @property
    def lines(self) -> list[str]:
        return [line.strip() for line in self.text.splitlines() if has_words(line)]

    @property
    def is_prose(self) -> bool:
        words = len(self.text.split())
        return words > LONGEST_ENTRY and _share(self.lines, _is_entry) < 0.5 and self.numbers < 0.1 * words

    @property
    def numbers(self) -> int:
        return len(NUMBER.findall(self.text))

    @property
    def is_note(self) -> bool:
        """By a mark that nothing else has."""
        for each in self.found:
            if isinstance(each, Aside) and each.kind in (Kind.NOTE, Kind.NOTES, Kind.NOTE_MARK):
                return True
            if isinstance(each, str) and has_words(each):
                break
        return bool(BRACKETED.match(self.text))


def marked(found: Iterable[Found], *, is_whole: bool) -> Iterator[Found]:
    """Where the text `is_whole`, and so comes a paragraph at a time, "Contents" need not be a heading."""
    found = iter(found)
    each = next(found, None)
    follows_break = True
    while each is not None:
        title = ""
        if isinstance(each, Chapter):
            title = each.title
        elif is_whole and follows_break and isinstance(each, str) and _kind(each) is Kind.CONTENTS:
            title = each
        kind = _kind(title)
        if kind:
            section = _Section(kind, title, each)
            each = section.read(found)
            yield from section.judged(each)
            each = next(found, None) if each is None else each
            continue
        yield each
        if not isinstance(each, str) or each.strip():
            follows_break = isinstance(each, Break)
        each = next(found, None)


def _kind(title: str) -> Kind | None:
    return TITLES.get(_words(title)) if 0 < len(title) < 60 else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", normalize("NFC", text.lower())))


def _is_entry(line: str) -> bool:
    return bool(NUMBERED.match(line) or PAGES.search(line[-10:]))


def _share(lines: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, lines)) / len(lines) if lines else 0.0


class _Section:
    def __init__(self, kind: Kind, title: str, first: Found) -> None:
        self.kind = kind
        self.title = _words(title)
        self.first = first
        self.paragraphs: list[_Paragraph] = []
        self.body: list[_Paragraph] = []  # those with something in them, after the title
        self.is_cut_short = False  # by a paragraph that does not belong in one of its kind

    def read(self, found: Iterator[Found]) -> Chapter | None:
        """Up to the next chapter, which is returned, and no further than it can be apparatus."""
        parts: list[Found] = []
        tail = ""
        size = 0
        for each in found:
            if isinstance(each, Chapter):
                self._add(parts)
                return each
            parts.append(held(each))
            text = text_of(parts[-1:])
            size += len(text) + 1
            tail = (tail + text)[-100:]
            if isinstance(each, Break) or BLANK_LINE.search(tail) or size > LONGEST:
                self._add(parts)
                parts = []
                self.is_cut_short = self.is_cut_short or size > LONGEST
                if self.is_cut_short:
                    return None
        self._add(parts)
        return None

    def _add(self, parts: list[Found]) -> None:
        paragraph = _Paragraph(parts, text_of(parts))
        self.paragraphs.append(paragraph)
        is_title = not self.body and _words(paragraph.text) == self.title
        if paragraph.is_note or (has_words(paragraph.text) and not is_title):
            self.body.append(paragraph)
            self.is_cut_short = not self._may_go_on()

    def _may_go_on(self) -> bool:
        if self.kind is Kind.NOTES:
            return self._is_note(self.body[0])
        if self.kind is Kind.IMPRINT:
            return sum(len(each.text.split()) for each in self.body) <= LONGEST_IMPRINT
        opens_index = self.kind is Kind.INDEX and len(self.body) == 1  # it may say how it is to be used
        return opens_index or not self.body[-1].is_prose

    def _is_note(self, paragraph: _Paragraph) -> bool:
        """Under "Notes", a numbered list may be anything."""
        is_plain_title = self.title in ("notes", "notas")
        return paragraph.is_note or (not is_plain_title and bool(COUNTED.match(paragraph.text)))

    def judged(self, following: Chapter | None) -> Iterator[Found]:
        body = self.body
        if self.is_cut_short:
            while body and (body[-1].is_prose or not any(map(_is_entry, body[-1].lines))):
                body = body[:-1]
        count = 0
        if body and self._is_evident(body, following):
            count = next(at for at, each in enumerate(self.paragraphs, 1) if each is body[-1])
        inside = [each for paragraph in self.paragraphs[:count] for each in paragraph.found]
        if inside:
            yield Aside(self.kind, [self.first, *inside, Break.PARAGRAPH])
        else:
            yield self.first
        for paragraph in self.paragraphs[count:]:
            yield from paragraph.found

    def _is_evident(self, body: list[_Paragraph], following: Chapter | None) -> bool:
        lines = [line for paragraph in body for line in paragraph.lines]
        words = sum(len(line.split()) for line in lines)
        numbers = sum(paragraph.numbers for paragraph in body)
        if self.kind is Kind.CONTENTS:
            names_next = following is not None and any(_names(line, following.title) for line in lines)
            is_list = len(lines) > 1 and (names_next or _share(lines, _is_entry) > 0.6)
            return is_list and (self._is_alone() or isinstance(self.first, Chapter))
        if self.kind is Kind.INDEX:
            return numbers >= 20 and numbers > 0.15 * words
        if self.is_cut_short:
            return False
        if self.kind is Kind.IMPRINT:
            return any(map(OWNED.search, lines))
        return self._is_note(body[-1]) or sum(map(self._is_note, body)) > 0.6 * len(body)

    def _is_alone(self) -> bool:
        """Whether the word stood on a line of its own."""
        return not has_words(self.paragraphs[0].text)


def _names(line: str, title: str) -> bool:
    return has_words(title) and f" {_words(title)} " in f" {_words(line)} "
