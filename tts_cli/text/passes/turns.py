"""Speakers' turns: a label at the start of a line gives its voice to the rest of the paragraph."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.document import Document
from tts_cli.text.marks import Break, Chapter, Cue, Mark, Pause, Piece, Pronunciation, VoiceChange
from tts_cli.text.passes.omissions import has_words

LONGEST_OPENING = 160  # characters up to a label's colon
COLOUR = re.compile(r"\x1b(?:\[[\d;]*m?)?")  # a terminal's code, or the start of one
BULLET = rf"(?:{COLOUR.pattern})*+(?:[-–—‐•+>]+ *|\* +)?"
NOT_YET_A_NAME = re.compile(rf"{BULLET}(?:\d{{1,3}}[.)]? *)?[*_]{{0,3}}")
OPENING = re.compile(
    rf"{BULLET}(?P<number>\d{{1,3}}[.)] +)?(?P<emphasis>[*_]{{0,3}})"
    r"(?P<name>[^:：\n]*)(?P<colon>[:：])?"
)
# As in "ANN (softly)".
DIRECTED = re.compile(r"(?P<label>[^()]+?)[*_ ]*+(?P<direction>\([^().!?]{0,40}\)?)?[*_ ]*+")


def speaker(label: str) -> VoiceChange:
    """For a reader whose format names its speakers: a turn starts, or with "" ends. It gets its voice here."""
    return VoiceChange(None, label)


def with_turns(pieces: Iterable[Piece], document: Document, *, is_prose: bool = False) -> Iterator[Piece]:
    """If it `is_prose`, the cast are a story's characters, whose names a wrapped line may open with by chance."""
    turns = _Turns(document, is_prose)
    has_cast = bool(document.cast.voices)
    for piece in pieces:
        if not isinstance(piece, str):
            yield from turns.mark(piece)
        elif has_cast:
            yield from turns.text(piece)
        else:
            yield piece
    yield from turns.end_turn()


class _Turns:
    def __init__(self, document: Document, is_prose: bool) -> None:
        self.is_prose = is_prose
        self.turns = 0
        self.cast = document.cast
        self.places = document.places
        self.surrounding = VoiceChange(None)  # the voice outside any turn
        self.in_turn = False
        self.awaits_words = False  # the label stood alone, so far
        self.needs_break = False  # there has been text since the last break
        self.is_blank = True  # the line so far
        self.opening: str | None = ""  # the line so far, while it may open with a label
        self.after_label = ""  # characters that may still trail it
        self.held: list[tuple[int, Pronunciation]] = []  # by their places in `opening`

    def mark(self, mark: Mark) -> Iterator[Piece]:
        if self.opening and isinstance(mark, Pronunciation):
            self.held.append((len(self.opening), mark))
            return
        if self.opening:
            yield from self._speech(self.opening)
        if isinstance(mark, VoiceChange):
            yield from self._voice(mark)
            return
        if isinstance(mark, Cue):
            yield from self.end_turn()
        elif mark is Break.PARAGRAPH or isinstance(mark, Chapter):
            yield from self._end_paragraph()
        if isinstance(mark, Break | Cue):
            self.opening = ""
            self.needs_break = False
        elif isinstance(mark, Pause):
            self.is_blank = False
        yield mark

    def _voice(self, mark: VoiceChange) -> Iterator[Piece]:
        if mark.label is None:
            self.surrounding = self.cast.recast(mark)
            self.in_turn = False
            yield self.surrounding
        elif mark.label:
            self.opening = None
            self.awaits_words = False
            yield self._begin_turn(mark.label)
        else:
            yield from self.end_turn()

    def text(self, text: str) -> Iterator[Piece]:
        for part in re.split("(\n)", text):
            if part == "\n":
                yield from self._end_line()
            elif self.opening is None:
                yield from self._speech(part)
            else:
                yield from self._line_start(self.opening + part)

    def _end_line(self) -> Iterator[Piece]:
        if self.opening:
            yield from self._speech(self.opening)
        yield "\n"
        if self.is_blank:
            self.needs_break = False
            yield from self._end_paragraph()
        self.opening = ""
        self.is_blank = True

    def _line_start(self, line: str) -> Iterator[Piece]:
        """Hold the line back for as long as it may open with a label."""
        text = line.lstrip()
        if text != line:
            yield line[: len(line) - len(text)]
        opening = OPENING.match(text, 0, LONGEST_OPENING)
        assert opening
        label, direction = self._label(COLOUR.sub("", opening["name"]))
        rest = text[opening.end() :]
        self.opening = text
        if not opening["colon"]:
            if rest or not (NOT_YET_A_NAME.fullmatch(text) or self.cast.may_begin(label)):
                yield from self._speech(text)
        elif (direction and not direction.endswith(")")) or self._is_story(label):
            yield from self._speech(text)
        elif label in self.cast:
            yield from self._labelled(opening, label, direction, rest)
        elif not self.cast.looks_like_label(label):
            yield from self._speech(text)
        elif opening["colon"] == "：" or re.match(r"[\s*_]", rest):
            self.cast.report_missing(label)
            yield from self._new_line()
            yield from self.end_turn()
            yield from self._speech(text)
        elif rest:  # as in "AT 10:30"
            yield from self._speech(text)

    def _is_story(self, label: str) -> bool:
        """Whether this is no label after all, until a few turns show the text to be a play."""
        if not self.is_prose or self.in_turn or self.turns > 1:
            return False
        return label not in self.cast or (self.needs_break and not label.isupper())

    def _label(self, name: str) -> tuple[str, str]:
        """The label, and any direction after it."""
        directed = DIRECTED.fullmatch(name)
        if not directed or name.rstrip("*_ ") in self.cast:
            return name.rstrip("*_ "), ""
        return directed["label"], directed["direction"] or ""

    def _labelled(self, opening: re.Match[str], label: str, direction: str, rest: str) -> Iterator[Piece]:
        yield from self._new_line()
        yield self._begin_turn(label)
        self.awaits_words = True
        self.held = []
        if opening["number"]:
            yield opening["number"]
        if direction:
            yield f"{direction} "
        self.after_label = " \t" + opening["emphasis"]
        yield from self._speech(rest)

    def _speech(self, text: str) -> Iterator[Piece]:
        if self.held:
            end, mark = self.held.pop()
            yield from (*self._speech(text[:end]), mark)
            text = text[end:]
        self.opening = None
        text = text.lstrip(self.after_label)
        if not text:
            return
        self.after_label = ""
        if not text.isspace():
            self.is_blank = False
            self.needs_break = True
        if self.awaits_words and has_words(text):
            self.awaits_words = False
        yield text

    def _new_line(self) -> Iterator[Break]:
        if self.needs_break:
            self.needs_break = False
            yield Break.LINE

    def _begin_turn(self, label: str) -> VoiceChange:
        self.in_turn = True
        self.turns += 1
        self.is_blank = False
        if label in self.cast:
            return VoiceChange(self.cast.voice_for(label), label, self.places.of_label(label))
        self.cast.report_missing(label)
        return VoiceChange(self.surrounding.name, label, self.surrounding.place)

    def _end_paragraph(self) -> Iterator[VoiceChange]:
        if not self.awaits_words:
            yield from self.end_turn()

    def end_turn(self) -> Iterator[VoiceChange]:
        if self.in_turn:
            self.in_turn = False
            yield self.surrounding
