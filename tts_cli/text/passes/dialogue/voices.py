"""Give each quotation its voice. None of this depends on how the text is cut.

Narration passes as it comes. From a quotation on, the text is held to the end of its paragraph, or of a line that
ends a sentence, since the speaker may be named after it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from engines import languages
from tts_cli.text.detection import detect
from tts_cli.text.document import Document
from tts_cli.text.marks import LanguageChange, Piece, VoiceChange
from tts_cli.text.passes.dialogue import dashes, scare_quotes
from tts_cli.text.passes.dialogue.names import Names
from tts_cli.text.passes.dialogue.prose import KEPT, LINE, LINE_ENDS, PARAGRAPH, SECTION, Prose
from tts_cli.text.passes.dialogue.quotations import (
    DASHES,
    LONGEST,
    MARKS,
    OPENERS,
    STOPS,
    Finder,
    Quotation,
    ends_paragraph,
    opening_after,
)
from tts_cli.text.passes.dialogue.speakers import Speakers, Speech
from tts_cli.text.passes.labels import DIALOGUE, NARRATION, NARRATOR, Dialogue
from tts_cli.text.passes.omissions import has_words

OPENER = re.compile(f"[{OPENERS}{DASHES}]")
OPENER_OR_LINE_END = re.compile(f"[{LINE_ENDS}{OPENERS}]")
PARAGRAPH_END = re.compile(rf"\n[^\S\n]*\n|[{LINE}{PARAGRAPH}{SECTION}]")
LINE_START = re.compile(rf"(?:\A|[{LINE}{PARAGRAPH}{SECTION}]|[{STOPS}{MARKS}:\n] *\n)\s*\Z")
FULL_STOP = re.compile(rf"(?:(?<!\b[A-Z])(?<!\b[DMS][rt])(?<!Mrs)[.。][{MARKS}]?|[!?])\s*\Z")
WRAPPED = re.compile(r"\n[a-zа-я]")
TRAILING = ".,;:!?…。，、；：！？"  # after the closer, in the styles that put it there
CONTEXT = 1000  # characters of narration before a quotation that may name its speaker
SAMPLE = 2000  # characters from which the language is told


def with_voices(pieces: Iterable[Piece], document: Document, dialogue: Dialogue) -> Iterator[Piece]:
    return _Dialogue(pieces, document, dialogue).pieces()


class _Dialogue:
    def __init__(self, pieces: Iterable[Piece], document: Document, options: Dialogue) -> None:
        self.text = Prose(pieces)
        self.finder = Finder(self.text)
        self.document = document
        self.options = options
        self.names = Names(document.cast)
        self.speakers = Speakers()
        self.asked = NARRATION  # the voice that a tag or a label has asked for
        self.own: VoiceChange | None = None  # that of the quotation that is being given out
        self.tags: dict[bool, str | None] = {}  # the language of the last tag, and of the last attribute
        self.detected: str | None = None
        self.next_detection = 0  # the place before which it is not tried again
        self.last_end = 0  # of the last quotation
        self.runs_on = False  # that one
        self.last_speaker: str | None = None

    def pieces(self) -> Iterator[Piece]:
        text = self.text
        while True:
            place = text.search(OPENER, text.given, text.end)
            yield from self._give(text.end if place is None else place, with_marks_at_end=place is None)
            if place is not None:
                yield from self._passage(place)
            elif not text.read_on():
                return

    def _give(self, end: int, *, with_marks_at_end: bool = False) -> Iterator[Piece]:
        for piece in self.text.give(end, with_marks_at_end=with_marks_at_end):
            if isinstance(piece, LanguageChange):
                self.tags[piece.is_attribute] = piece.tag
            elif isinstance(piece, VoiceChange):
                self.asked = piece
                piece = self.own if self.own and piece == NARRATION else piece
            yield piece

    def _passage(self, start: int) -> Iterator[Piece]:
        """From a mark that may open a quotation."""
        if self.text.at(start) in DASHES:
            quotations = self._dashed(start)
            end = dashes.end_of_turn(self.text, start) if quotations else start + 1
        else:
            quotations, end = self._quoted(start)
        if quotations:
            quotations = self._tidied(quotations, start)
            for quotation, name in zip(quotations, self._speakers(quotations, end), strict=True):
                yield from self._spoken(quotation, name)
        yield from self._give(end)

    def _dashed(self, start: int) -> list[Quotation]:
        if not LINE_START.search(self.text.between(start - 20, start)):
            return []
        return dashes.turn(self.text, start, self._language(start))

    def _quoted(self, start: int) -> tuple[list[Quotation], int]:
        """The quotations that someone says, from here on, and where the passage ends."""
        text = self.text
        found: list[Quotation] = []
        place: int | None = start
        end = start
        while place is not None and not (text.at(place) in LINE_ENDS and self._ends_passage(place)):
            quotation = None
            if text.at(place) in OPENERS:
                needs_language = text.at(place) == "’" and text.at(place - 1).isspace()
                quotation = self.finder.quotation(place, self._language(start) if needs_language else None)
            if not quotation and not found:
                return [], start + 1
            found += [quotation] if quotation else []
            end = quotation.end if quotation else place + 1
            place = text.find(OPENER_OR_LINE_END, end, start + LONGEST) if end < start + LONGEST else None
        end = place or max(end, min(text.end, start + LONGEST))
        return self._said(found, end), end

    def _ends_passage(self, place: int) -> bool:
        """A line may be a paragraph, or only wrapped."""
        line = self.text.between(place - 8, place)
        if self.text.at(place) != "\n" or self._is_wrapped(place):
            return ends_paragraph(self.text, place)
        if FULL_STOP.search(line) or ends_paragraph(self.text, place):
            return True
        return line.rstrip().endswith(tuple(MARKS)) and opening_after(self.text, place) in f"{OPENERS}—―"

    def _is_wrapped(self, place: int) -> bool:
        """Whether lines have lately broken off in a sentence, and paragraphs ended in a blank one."""
        recent = self.text.between(place - KEPT, place)
        return "\n\n" in recent and bool(WRAPPED.search(recent))

    def _before(self, start: int, earlier: list[Quotation]) -> str:
        """The paragraph's narration since the last quotation. One that ends in a colon goes on into this."""
        since = earlier[-1].end if earlier else self.last_end
        narration = self.text.between(max(since, start - CONTEXT), start)
        leads_in = narration.rstrip().rstrip(DASHES).endswith((":", ",", "：")) and SECTION not in narration
        return PARAGRAPH_END.split(narration.rstrip() if leads_in else narration)[-1]

    def _said(self, found: list[Quotation], end: int) -> list[Quotation]:
        said: list[Quotation] = []
        for quotation, following in pairwise([*found, Quotation(end, end)]):
            before = self._before(quotation.start, said)
            quoted = self.text.between(quotation.start, quotation.end)
            after = self.text.between(quotation.end, following.start)
            goes_on = bool(said) or self.runs_on or self._is_in_last_paragraph(quotation.start)
            if quotation.runs_on or scare_quotes.is_speech(before, quoted, after, follows_speech=goes_on):
                said.append(quotation)
        return said

    def _is_in_last_paragraph(self, start: int) -> bool:
        if not self.last_end or start - self.last_end > CONTEXT:
            return False
        return not PARAGRAPH_END.search(self.text.between(self.last_end, start))

    def _tidied(self, quotations: list[Quotation], start: int) -> list[Quotation]:
        """Without the narrator's remarks, and with the punctuation after each."""
        text = self.text
        if text.at(quotations[0].start) in f"«{DASHES}" and self._language(start) in ("fr", None):
            quotations = [part for each in quotations for part in dashes.without_incises(text, each)]
        tidied = []
        for each in quotations:
            end = each.end + (text.at(each.end) in TRAILING)
            if has_words(text.between(each.start, end)):
                tidied.append(replace(each, end=end))
        return tidied

    def _speakers(self, quotations: list[Quotation], end: int) -> list[str | None]:
        if not quotations:
            return []
        speeches = [
            Speech(
                self._before(quotation.start, quotations[at - 1 : at] if at else []),
                self.text.between(quotation.start, quotation.end),
                self.text.between(quotation.end, following.start),
            )
            for at, (quotation, following) in enumerate(pairwise([*quotations, Quotation(end, end)]))
        ]
        names = self.speakers.of(speeches, self.last_speaker if self.runs_on else None)
        self.last_end = quotations[-1].end
        self.runs_on = quotations[-1].runs_on
        self.last_speaker = names[-1]
        return names

    def _spoken(self, quotation: Quotation, name: str | None) -> Iterator[Piece]:
        """A voice that the text itself asks for keeps its quotations."""
        yield from self._give(quotation.start, with_marks_at_end=True)
        self.own = self._voice(name)
        if self.asked == NARRATION:
            yield self.own
        yield from self._give(quotation.end)
        self.own = None
        if self.asked == NARRATION:
            yield NARRATION

    def _voice(self, name: str | None) -> VoiceChange:
        label = self.names.label(name) if name else None
        if label:
            return self.document.cast.voice_change(label)
        if self.options.labels_all:
            is_name = name and name[0].isupper() and name.upper() != NARRATOR
            return VoiceChange(None, name if is_name else DIALOGUE)
        return self.options.voice_change

    def _language(self, place: int) -> str | None:
        tag = self.tags.get(False) or self.tags.get(True)
        tag = tag or self.options.language or self.document.metadata.language
        if tag:
            return languages.family(languages.code_of(tag.replace("_", "-")))
        if place >= self.next_detection:
            end = dashes.end_of_turn(self.text, place)
            self.detected = (
                detect(self.text.between(place - SAMPLE, min(end, place + SAMPLE))) or self.detected
            )
            self.next_detection = place + (SAMPLE if self.detected else min(place, SAMPLE))
        return self.detected
