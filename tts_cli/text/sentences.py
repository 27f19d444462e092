"""Find sentences in text that is still arriving. The result does not depend on how it was cut.

Each place that may be an end gets a verdict: True, False, or None until more text comes. A verdict that was given
never changes with more text.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from tts_cli.text import abbreviations
from tts_cli.text.formulas import OPENER, Undecided, formula_end
from tts_cli.text.marks import Break, Piece

WINDOW = 1500  # characters searched for a sentence's end before one is forced
SHORT_LINE = 45  # characters; a longer line that stops without punctuation was probably wrapped
CLOSERS = "\"'”’»«›“)\\]」』）】"
NOTE_MARKS = r"(?:[⁰¹²³⁴-⁹]|\[\d{1,3}\])*"
ITEM = r"[•⁃]|(\d\d?)\.?\)\s"
NEXT = re.compile(r"[^\S\n]*(\n|\S)")
NEXT_WORD = re.compile(r"\s*+([^\W\d_]*+)([\s\S])")  # with the character that shows it to be whole
LAST_WORD = re.compile(r"(?:(?<![\w.])[^\W\d_A-ZА-Я]\. (?=\w$))?[^\s(\[\"“„‘«*_—–/¿¡]*$")  # "d. h" is one
ELIDED = re.compile(r"^\w*['’](?=\w\w)")  # the "l'" of "l'Avv"
STREET = re.compile(r"\w (?:[A-Z][a-z]+|\d+[a-z]{2}) (?:St|Dr)$")
INITIAL_I = re.compile(r"(?:\w [A-Z][a-z]+ |\b[A-Z]\. |^\s*)I$")  # "see Albert I. Jones", not "you and I."
ONE_LETTER_WORDS = frozenset("я é è à".split())
FIRST_SYLLABLE = "\u2e80"  # from here on, one character of Chinese, Japanese or Korean may be a word
UNIT_LETTER = re.compile(r"(?:[°º] ?|\d)[A-Za-z]$|\d [ghlmstA-Z]$")
SMALL_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)?")
SECTION = re.compile(r"\s*\d\d?(?:\.\d\d?){2,5}")
DOTTED_NUMBER = re.compile(r"\d{3,4}|\d{4}(?:\.\d\d?){1,2}|(?:\d\d?\.){2}\d{4}|[IVX]{2,5}")
UNIT = re.compile(r"\d ?(?:[a-z]{1,4}|(?:sq|cu|fl)\.? [a-z]{2,3})$")  # or another short word after a number
LINE_START = re.compile(r"[^\S\n]*(\d{1,3}[.)]\s|\d{1,3}[.)]?(?=[^\d.)])|[^\s\d](?=[\s\S])|\d{4}|\d+[.)]\S)")
LEADING_ON = frozenset("a an the of to in on at by for from with and or but as that is was are were".split())
COMPOUNDING = frozenset("self well half twenty thirty forty fifty sixty seventy eighty ninety".split())
GERMAN_ORDINAL = re.compile(
    r"\b(?:(?i:der|die|das|den|dem|des|am|im|zum|zur|ihren|seinen) \d{3}|[IVX]{2,5})$"
)


def _candidates(language: str) -> re.Pattern[str]:
    closer = f"[{CLOSERS}]" + (r"|[^\S\n]»(?=\s)" if language == "fr" else "")
    return re.compile(
        r"(?=[\n。！？｡।॥۔։.!?…؟$\\]| [\d•⁃])"  # only for speed
        r"(?:(?P<blank>\n[^\S\n]*\n)|(?P<line>\n)"
        rf"|(?P<wide>[。！？｡।॥۔։]+[{CLOSERS.replace('“', '')}]*)"
        rf"|(?<![.!?…؟])(?P<stop>[.!?…؟]+)[*_]*(?P<closers>(?:{closer})*)[*_]*(?P<notes>{NOTE_MARKS})(?=\s)"
        rf"|(?P<formula>{OPENER})|(?P<item> )(?={ITEM}))"
    )


def sentences(pieces: Iterable[Piece], language: str = "en") -> Iterator[Piece]:
    """Yield each sentence as soon as it is complete, on one line, and the marks and breaks between them."""
    text = ""
    finder = _EndFinder(language)
    for piece in chain(pieces, [Break.PARAGRAPH]):
        text += piece if isinstance(piece, str) else " \0"  # a mark answers what comes next
        start = 0
        while found := finder.first_end(text[start : start + WINDOW]):
            end, mark = found
            finder.searched = 0
            sentence = _unwrapped(text[start : start + end])
            if sentence:
                yield sentence
            start += end
            if mark:
                yield mark
        text = text[start:]
        if not isinstance(piece, str):
            yield from filter(None, (_unwrapped(text), piece))
            text = ""
            finder.searched = 0


def _unwrapped(text: str) -> str:
    """A word that was hyphenated at the end of a line is whole again, unless it looks like a compound."""

    def joined(match: re.Match[str]) -> str:
        compound = not match[2].islower() or "-" in match[1] or match[1].lower() in COMPOUNDING
        return f"{match[1]}-{match[2]}" if compound else match[1] + match[2]

    if "\n" in text:
        if "-" in text:
            broken = r"(?<![\w-])([\w-]*[^\W\d_])-[^\S\n]*\n[^\S\n]*(?!(?:and|or|und|oder|en|of) )(\w)"
            text = re.sub(broken, joined, text)
        if not text.isascii():
            text = re.sub(r"\n(?<=[\u3000-\u9fff\uff00-\uffef]\n)(?=[\u3000-\u9fff])", "", text)
    return " ".join(text.replace("\0", "").split())


class _EndFinder:
    def __init__(self, language: str) -> None:
        self.language = language
        self.candidates = _candidates(language)
        self.searched = 0  # the sentence is known not to end before here

    def first_end(self, text: str) -> tuple[int, Break | None] | None:
        """Where the first sentence ends and the break that follows it, or None until more text comes."""
        while match := self.candidates.search(text, self.searched):
            end = match.end()
            if match["blank"]:
                return end, Break.PARAGRAPH
            if match["formula"]:
                try:
                    self.searched = formula_end(text, match) or end
                except Undecided:
                    if len(text) < WINDOW:
                        return None
                    self.searched = end
                continue
            verdict = self._is_end(text, match)
            if verdict is None:
                break
            if verdict:
                return end, Break.LINE if match["line"] or text[end] == "\n" else None
            self.searched = end
        else:
            self.searched = max(self.searched, text.rfind(" "))  # only the last word may yet become one
        if len(text) < WINDOW:
            return None
        gaps = list(re.finditer(r"[,;:]\s|[，、；：]", text)) or list(re.finditer(r"\s", text))
        return gaps[-1].end() if gaps else WINDOW, None

    def _is_end(self, text: str, match: re.Match[str]) -> bool | None:
        before = text[: match.start()]
        after = text[match.end() :]
        if match["line"]:
            return _ends_line(before, after)
        if match["wide"]:
            is_quoted = match[0][-1] in CLOSERS
            return (
                not (is_quoted and abbreviations.goes_on_after_quote(after[0], self.language))
                if after
                else None
            )
        if match["item"]:
            return _is_next_item(before, after)
        following = NEXT.match(after)
        if self.language == "fr" and after.strip(" \t\xa0\u202f") in ("", "»"):
            return None  # a spaced closer may be coming
        if match["notes"]:
            return True
        if match["stop"] == "." and not match["closers"] and before[-1:].strip():
            return _ends_at_point(before, after, self.language)
        if match["closers"] and following and abbreviations.goes_on_after_quote(following[1], self.language):
            return False
        return _ends_at_mark(before, match, following[1] if following else None)


def _ends_line(before: str, after: str) -> bool | None:
    """Whether a line with no stop is a title or an item of a list, and not just wrapped."""
    start = LINE_START.match(after)
    if not start:
        return None
    line = before.rpartition("\n")[2].strip()
    if not line:
        return False
    if re.match(r"(\d{1,3}[.)]|[-*•#])\s|##", after.lstrip()[:5]):
        return not start[1][0].isdigit() or not line[-1].islower() or len(line) < SHORT_LINE
    whole_line = "\n" in before or not before[0].isspace()  # not what was left after a sentence
    is_emoji = unicodedata.category(line.rstrip("\ufe0f")[-1:] or " ") == "So"
    leads_on = line.split()[-1] in LEADING_ON or not (line[-1].isalnum() or line[-1] in ":)*" or is_emoji)
    return whole_line and len(line) < SHORT_LINE and not leads_on and start[1].isupper()


def _is_next_item(before: str, after: str) -> bool:
    """In a list on one line: "1) eggs 2) milk"."""
    this = re.match(ITEM, before.lstrip())
    following = re.match(ITEM, after)
    if not (this and following):
        return False
    if this[1] and following[1]:
        return int(following[1]) == int(this[1]) + 1
    return this[0] == following[0]


def _ends_at_mark(before: str, match: re.Match[str], following: str | None) -> bool | None:
    """After anything but a word's own point. `following` is the next character that is not a space."""
    stop = match["stop"]
    trails_off = stop[-1] == "…" or stop.endswith("..") or (stop == "." and not match["closers"])
    in_a_name = stop == "!" and re.search(r"[a-z] [A-Z][a-z]+$", before[-30:])  # "at Yahoo! in May"
    if not (trails_off or in_a_name or match["closers"]):
        return True
    if not following:
        return None
    if trails_off and following in ".(":
        return False
    if following == "I" and re.search(r"\w \. \. $", before[-6:]):
        return False
    if re.fullmatch(r"\s*\d\d?", before) and match["closers"] == ")":  # "1.) Eggs"
        return following == "\n"
    return not following.islower()


def _ends_at_point(before: str, after: str, language: str) -> bool | None:
    """A point after a word may be an abbreviation's, an initial's or a number's."""
    recent = before[-40:]
    last = LAST_WORD.search(" ".join(recent.split()[-2:]))
    assert last
    word = ELIDED.sub("", last[0]).replace(" ", "").lstrip("'")
    if abbreviations.leads_on(word, language) and not STREET.search(recent):
        return False
    following = NEXT.match(after)
    initial = _is_initial(word, recent)
    wrapped = initial and "\n" in before.lstrip()
    if following and following[1] in "\n\0" and not wrapped:
        return True
    if _may_go_on_after_number(before, word, language):
        return _ends_after_number(before[: -len(word)], word, after, language)
    is_shortened = len(word) > 1 and abbreviations.may_be_shortened(word, language)
    if not (initial or is_shortened):
        return _ends_after_unit(after) if UNIT.search(recent) else True
    if initial or abbreviations.may_lead_to_a_name(word, language) or ". " in recent[-len(word) - 2 :]:
        return _ends_after_abbreviation(initial, after, language)
    return _ends_after_doubtful_word(after)


def _may_go_on_after_number(before: str, word: str, language: str) -> bool:
    if SMALL_NUMBER.fullmatch(word) or SECTION.fullmatch(before):
        return True
    if language == "de":
        return bool(GERMAN_ORDINAL.search(before[-40:]))
    return bool(DOTTED_NUMBER.fullmatch(word)) and abbreviations.has_dotted_numbers(language)


def _ends_after_unit(after: str) -> bool | None:
    """Not in "3 mi. from here"."""
    following = NEXT.match(after)
    return not following[1].islower() if following else None


def _is_initial(word: str, recent: str) -> bool:
    if word == "I":
        return bool(INITIAL_I.search(recent))
    is_unit = UNIT_LETTER.search(recent[-3:])
    is_letter = word.isalpha() and word < FIRST_SYLLABLE
    return len(word) == 1 and is_letter and word not in ONE_LETTER_WORDS and not is_unit


def _ends_after_number(before: str, number: str, after: str, language: str) -> bool | None:
    """It may number an item of a list, or be an ordinal."""
    listed = not before.strip(" \t\n•⁃-*") or (before.endswith(": ") and number == "1")
    if not listed and not abbreviations.has_dotted_numbers(language):
        return True
    following = NEXT_WORD.match(after)
    if not following:
        return None
    return not listed and abbreviations.opens_after_number(following[1], number, language)


def _ends_after_abbreviation(initial: bool, after: str, language: str) -> bool | None:
    """Only before a word that usually opens a sentence: a name or a number goes on."""
    if re.match(r"[^\S\n]*\n[^\S\n]*\n", after):
        return False  # the blank line ends it
    following = NEXT_WORD.match(after)
    if not following:
        return None
    word, stop = following.groups()
    if not word:
        return stop in '¿¡"“„«'
    if stop == "." and len(word) == 1:
        return False
    if initial and word.lower() in abbreviations.NAME_PARTICLES:
        return False
    return abbreviations.opens_sentence(word, language)


def _ends_after_doubtful_word(after: str) -> bool | None:
    """Such as "no" or "via": a capital is enough to end the sentence, unless it is an initial."""
    following = NEXT_WORD.match(after)
    if not following:
        return None
    word, stop = following.groups()
    if not word:
        return not (stop.isdecimal() or stop == "(")
    return word[0].isupper() and not (len(word) == 1 and stop == ".")
