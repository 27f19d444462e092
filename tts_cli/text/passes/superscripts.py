"""Raised text is a power (x²), the end of a word (1st) or a note mark (1874.³). What precedes it tells."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.marks import Piece
from tts_cli.text.passes.omissions import Aside, Found, Kind

CONTEXT = 40  # characters before raised text that are looked at
RAISE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
LOWER = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
DIGIT = "[⁰¹²³⁴-⁹]"
MARK = re.compile(rf"{DIGIT}{{1,4}}(?:[,⁻–]{DIGIT}{{1,4}}){{0,9}}|\[\d{{1,3}}\]")
MARKS_AT_END = re.compile(r"(?:\[\d{1,3}\])+\Z")
MARK_START = re.compile(rf"{DIGIT}|\[")
MARK_BEGUN = re.compile(rf"(?:{DIGIT}[⁰¹²³⁴-⁹,⁻–]{{0,50}}|\[\d{{0,3}})\Z")
FIGURE = re.compile(  # which nobody raises to a power: a year, a share, a price, an exact count
    r"(?:(?<![\d.,])(?:1\d|20)\d\d|\d ?%|[$€£]\d[\d.,]*|(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?<!000))$"
)
STOPS = tuple('.,;:!?…”"’»。，、！？」』')
ENDINGS = frozenset("st nd rd th d e er re ère ème eme de ste nde es ers èmes".split())
SIGNS = {"TM": "™", "SM": "℠"}
SHORT_WORDS = frozenset(
    "am an as at be by do go he if is it me my no of on or so to up us we "
    "da de du el en er es et il ja je la le lo se um un zu".split()
)
RAISED_NAMES = frozenset(
    "sin cos tan cot sec csc sinh cosh tanh log chi mol inch inches feet foot "
    "metre metres meter meters mile miles".split()
)


def note_mark(text: str) -> Aside:
    return Aside(Kind.NOTE_MARK, [f" {text.strip().strip('[]()').translate(LOWER)} "])


def from_markup(before: str, text: str) -> Found:
    """What a <sup> element that holds `text` is in plain text. `with_note_marks` judges the numbers."""
    text = " ".join(text.split())
    if re.fullmatch(r"\[.{1,30}\]|[*†‡§¶,]+", text):
        return note_mark(text)
    is_number = bool(re.fullmatch(r"[-+−–]?\d{1,4}(?:(?:, ?|[-–])\d{1,3})*[-+−]?", text))
    if not before[-1:].strip():
        return note_mark(text) if is_number and before.rstrip().endswith(STOPS) else f"{text} "
    if is_number:
        return text.replace(" ", "").translate(RAISE)
    if text in ("o", "a") and re.search(r"(\d|\b[Nn])\.?$", before):
        return "º" if text == "o" else "ª"
    if text.lower() in ENDINGS and re.search(r"(\d\.?|\b[IVXLC]+)$", before):
        return text
    if text in SIGNS or not any(map(str.isalnum, text)):
        return SIGNS.get(text, text)
    if re.fullmatch(r"[a-z]|\(\w{1,3}\)", text) and _ends_prose(before):
        return note_mark(text)
    if re.fullmatch(r"[^\W\d]{2,4}|[rt]", text) and re.search(r"\b[A-Z][a-z]?$", before):  # Mme, Dr, St
        return text
    if _ends_prose(before):
        return f" {text} "
    return f"^{text}" if re.fullmatch(r"\w|[\d.]+", text) else f"^({text})"


def _ends_prose(before: str) -> bool:
    """Whether this ends in a word, a year or a stop, as opposed to something that can have a power."""
    if before.endswith(STOPS):
        return True
    if before.endswith((")", "]")):
        inside = re.split(r"[(\[]", before)[-1]
        words = set(re.findall(r"[^\W\d]{3,}", inside)) - RAISED_NAMES
        return bool(words or re.search(r"\b\d{4}\b", inside))
    if FIGURE.search(before):
        return True
    last = re.search(r"[^\W\d⁰¹²³⁴-⁹]*$", before)
    word = last[0].lower() if last else ""
    return word in SHORT_WORDS or (len(word) > 2 and word not in RAISED_NAMES and not word.endswith("米"))


def with_note_marks(pieces: Iterable[Piece]) -> Iterator[Found]:
    """Set aside the marks in "1874.³", "a claim¹²" and "in spring.[3]". Powers stay as they are."""
    before = ""
    held = ""
    for piece in pieces:
        if not isinstance(piece, str):
            if held:
                yield from _marked(before, held)
            yield piece
            before = ""
            held = ""
            continue
        text = held + piece
        held = ""
        if MARK_START.search(text):
            begun = MARK_BEGUN.search(text, max(0, len(text) - 51))
            if begun:
                text = text[: begun.start()]
                held = begun[0]
            yield from _marked(before, text)
        else:
            yield text
        before = (before + text)[-CONTEXT:]
    yield from _marked(before, held)


def _marked(before: str, text: str) -> Iterator[Found]:
    text = before + text
    start = len(before)
    for mark in MARK.finditer(text, start):
        context = text[max(0, mark.start() - CONTEXT) : mark.start()]
        context = MARKS_AT_END.sub("", context)
        if context.endswith(STOPS) or (mark[0][0] != "[" and _ends_prose(context)):
            yield from (text[start : mark.start()], note_mark(mark[0]))
            start = mark.end()
    yield text[start:]
