"""Where a quotation opens and closes.

Books mix their language's marks with others', so a mark is known by where it stands: an opener touches the word
after it, and a closer what is before it.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from tts_cli.text.passes.dialogue.prose import LINE_ENDS, PARAGRAPH, SECTION, Prose

CLOSERS = {
    '"': '"”',
    "“": '”"',
    "”": '”“"',  # Swedish, Finnish, Hebrew, Arabic
    "„": '“”"',
    "«": "»",
    "»": "«»",  # German and Danish; Finnish and Swedish
    "'": "'’",
    "‘": "’'",
    "’": "’",
    "‚": "‘’'",
    "‹": "›",
    "›": "‹",
    "「": "」",
    "『": "』",
    "＂": "＂",
    "〝": "〞〟",
}
APOSTROPHES = "'’"
SPACED = "«‹「『〝"  # these open even before a space
OPENED_BY_APOSTROPHE = ("sv", "fi")
OPENERS = "".join(CLOSERS)
MARKS = OPENERS + "".join(CLOSERS.values())
RELEVANT = {opener: re.compile(f"[{opener}{closers}{LINE_ENDS}]") for opener, closers in CLOSERS.items()}
NOT_SPACE = re.compile(rf"[\S{SECTION}]")
NOT_BLANK = re.compile(rf"[\S{LINE_ENDS}]")
ELISION = re.compile(r"(?i:t(?:is|was|were|will|would|ain)?|em|n|till?|cause|bout|ere|un|s)\b|\d\d(?:s|\b)")
STOPS = ".!?…。！？؟।"
DASHES = "—―–-"
PUNCTUATION = f"{STOPS}{DASHES},;:，、；：،"
FIRST_UNSPACED = "\u2e80"  # from here on, scripts need no space before a quotation
LONGEST = 20_000  # characters of a quotation
MOST_DOUBTS = 30  # apostrophes that end words, in one quotation
LONGEST_SEQUEL = 3000  # of the paragraphs after its first, if they have no marks of their own


@dataclass(frozen=True)
class Quotation:
    start: int
    end: int  # both with its marks
    runs_on: bool = False  # it is left open, and the next paragraph opens with the same mark


class _Role(Enum):
    OPENER = auto()
    CLOSER = auto()
    DOUBTFUL = auto()  # a closer, unless a surer one follows: as in dogs' and 6"


def is_in_word(char: str) -> bool:
    return char.isalnum() and char < FIRST_UNSPACED


def ends_paragraph(text: Prose, place: int) -> bool:
    """Of a line's end."""
    if text.at(place) in (PARAGRAPH, SECTION):
        return True
    following = text.find(NOT_BLANK, place + 1, place + 200)
    return following is None or text.at(following) in ("\n", PARAGRAPH, SECTION)


def opening_after(text: Prose, place: int) -> str:
    """The first character of the next line that has one."""
    following = text.find(NOT_SPACE, place, place + 200)
    return SECTION if following is None else text.at(following)


class Finder:
    def __init__(self, text: Prose) -> None:
        self.text = text
        self._unclosed: dict[str, int] = {}  # for each opener, up to where none is closed

    def quotation(self, start: int, language: str | None) -> Quotation | None:
        """The one that the mark here opens, if it does."""
        opener = self.text.at(start)
        if start < self._unclosed.get(opener, 0) or not self._opens(start, language):
            return None
        return self._closed(start, opener)

    def _opens(self, place: int, language: str | None) -> bool:
        text = self.text
        mark, before, after = text.at(place), text.at(place - 1), text.at(place + 1)
        if mark in SPACED:
            return True
        if is_in_word(before) or (mark == "’" and language not in OPENED_BY_APOSTROPHE):
            return False
        if after.isspace():
            return mark in "“„" or (mark == '"' and before in LINE_ENDS and after == " ")
        if mark in "'‘":
            return (before.isspace() or before in f"{DASHES}([_:：") and not self._is_elision(place)
        return before.isspace() or after.isalnum() or mark in "“„" or before in "(：:"

    def _is_elision(self, place: int) -> bool:
        """'Tis may open a quotation too, and then it finds a closer."""
        word = self.text.between(place + 1, place + 8)
        return not word[:1].isupper() and bool(ELISION.match(word))

    def _role(self, place: int, opener: str) -> _Role | None:
        """Of a mark within a quotation. A closer is known without waiting for more than the next character."""
        mark, before, after = self.text.at(place), self.text.at(place - 1), self.text.at(place + 1)
        if mark not in CLOSERS[opener]:
            is_apostrophe = mark == "‘" and not after.isupper()
            return None if is_apostrophe else _Role.OPENER
        if mark in APOSTROPHES:
            if is_in_word(after):
                return _Role.OPENER if mark == opener and before.isspace() and after.isupper() else None
            if before.isspace():
                return _Role.CLOSER if self.text.at(place - 2) in '"”' else None
            return _Role.DOUBTFUL if is_in_word(before) else _Role.CLOSER
        if mark == opener and (before.isspace() or before == "(") and not after.isspace():
            return _Role.OPENER
        return _Role.DOUBTFUL if mark in '"”' and before.isdigit() else _Role.CLOSER

    def _closed(self, start: int, opener: str) -> Quotation | None:
        text = self.text
        doubtful: list[int] = []
        first_stop = None  # the first line that ends a sentence
        depth = 1
        end = None  # of the search, unless it reaches the limit
        for place in text.places(RELEVANT[opener], start + 1, start + LONGEST):
            if text.at(place) in LINE_ENDS:
                is_stop = text.between(place - 3, place).rstrip()[-1:] in tuple(STOPS)
                if ends_paragraph(text, place) or (is_stop and self._is_new_turn(place, opener)):
                    end = place
                    break
                first_stop = first_stop or (place if is_stop else None)
                continue
            role = self._role(place, opener)
            if doubtful and (role is _Role.OPENER or self._is_past(place, doubtful)):
                end = place
                break
            if role is _Role.DOUBTFUL and depth == 1:
                doubtful.append(place)
            elif role:
                depth += 1 if role is _Role.OPENER else -1
            if depth == 0:
                return Quotation(start, place + 1)
        if ELISION.match(text.between(start + 1, start + 8)) and opener in "'‘":
            doubtful = [each for each in doubtful if text.at(each + 1) in PUNCTUATION]
        if doubtful:
            return Quotation(start, min(doubtful, key=self._doubt) + 1)
        end = end or first_stop
        found = self._left_open(start, end) if end else None
        if not found:
            self._unclosed[opener] = end or min(text.end, start + LONGEST)
        return found

    def _is_past(self, place: int, doubtful: list[int]) -> bool:
        """Whether one of the `doubtful` was the closer after all, as in: 'red' and 'green,' but not: goin' 'ome."""
        opens_word = self.text.at(place - 1).isspace() and is_in_word(self.text.at(place + 1))
        return len(doubtful) > MOST_DOUBTS or (opens_word and not all(self._doubt(doubtful[-1])))

    def _is_new_turn(self, place: int, opener: str) -> bool:
        """Some texts have no blank lines, and French gives each new speaker a dash within one pair of marks."""
        return opening_after(self.text, place) in (opener, "—", "–")

    def _doubt(self, place: int) -> tuple[bool, bool]:
        is_possessive_or_clipped = self.text.between(place - 2, place).endswith(("s", "in", "an", " o"))
        return self.text.at(place + 1) not in PUNCTUATION, is_possessive_or_clipped

    def _left_open(self, start: int, end: int) -> Quotation | None:
        """One that is open at the `end` of its paragraph ends there, unless its closer comes soon."""
        opener = self.text.at(start)
        following = opening_after(self.text, end)
        if opener in "'‘’‚‹›":
            first = self.text.between(start + 1, start + 8)
            is_sure = following == opener and first[:1].isupper() and not ELISION.match(first)
            return Quotation(start, end, runs_on=True) if is_sure else None
        if following == opener or opener + following in ("«»", '"“', '“"'):
            return Quotation(start, end, runs_on=True)
        return Quotation(start, end if following in DASHES else self._late_closer(end, opener) or end)

    def _late_closer(self, start: int, opener: str) -> int | None:
        """The end of a letter or a song that has marks only around the whole."""
        for place in self.text.places(RELEVANT[opener], start, start + LONGEST_SEQUEL):
            if self.text.at(place) == SECTION:
                break
            if self.text.at(place) not in LINE_ENDS:
                is_closer = self._role(place, opener) is _Role.CLOSER
                return place + 1 if is_closer and not is_in_word(self.text.at(place + 1)) else None
        return None
