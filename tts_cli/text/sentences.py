"""Find sentences in text that is still arriving. The result does not depend on how it was cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

PARAGRAPH = ""  # yielded at a blank line
WINDOW = 1500  # characters searched for a sentence's end before one is forced
CLOSERS = "\"'”’»«›“)\\]」』）】"
END = re.compile(
    rf"(?P<blank>\n[^\S\n]*\n)|(?P<wide>[。！？｡।॥]+[{CLOSERS.replace('“', '')}]*)"
    rf"|(?<![.!?…؟])(?P<stop>[.!?…؟]+)(?P<closers>(?:[{CLOSERS}]|[^\S\n]»(?=\s))*)(?=\s)"
)
NEXT = re.compile(r"[^\S\n]*(\n|\S)")
# Abbreviations that never end a sentence, and ones that do only before a capital.
TITLES = frozenset(
    "mr mrs ms mx dr prof rev hon gen col capt lt sgt gov sen rep pres st mt ft fr messrs vs cf e.g i.e "
    "mme mlle mm sr sra srta dra sig dott ing hr dhr mevr bzw ca z.b d.h u.a vgl ggf inkl nr p.ex".split()
)
SHORTENED = frozenset(
    "etc inc ltd co corp jr no nos fig vol ch pp approx dept est al ave rd blvd min max sec oz lb lbs "
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri usw tel".split()
)
DOTTED_ORDINALS = frozenset("de da no fi cs sk sl pl hu et lv is tr sr lb".split())


def sentences(pieces: Iterable[str], language: str = "en") -> Iterator[str]:
    """Yield each sentence as soon as it is complete, on one line, and PARAGRAPH at blank lines."""
    text = ""
    for piece in chain(_unix_lines(pieces), ["\n\n"]):
        text, start = text + piece, 0
        while found := _first_end(text[start : start + WINDOW], language):
            end, paragraph = found
            if sentence := " ".join(text[start : start + end].split()):
                yield sentence
            if paragraph:
                yield PARAGRAPH
            start += end
        text = text[start:]


def _unix_lines(pieces: Iterable[str]) -> Iterator[str]:
    after_return = False
    for piece in filter(None, pieces):
        text = piece.removeprefix("\n") if after_return else piece
        after_return = piece.endswith("\r")
        yield re.sub("\r\n?|[\x85\u2028]", "\n", re.sub("[\f\u2029]", "\n\n", text))


def _first_end(text: str, language: str) -> tuple[int, bool] | None:
    """Where the first sentence ends and whether a paragraph does too, or None until more text comes."""
    for match in END.finditer(text):
        if match["blank"]:
            return match.end(), True
        if not (following := NEXT.match(text, match.end())):
            break
        if following[1] == "»" and following.end() == len(text):  # a spaced closer, or an opener
            break
        if match["wide"] or _ends_sentence(text[: match.start()], match, following[1], language):
            return match.end(), False
    if len(text) < WINDOW:
        return None
    gaps = list(re.finditer(r"[,;:]\s|[，、；：]", text)) or list(re.finditer(r"\s", text))
    return gaps[-1].end() if gaps else WINDOW, False


def _ends_sentence(before: str, match: re.Match[str], following: str, language: str) -> bool:
    if match["stop"] != "." or match["closers"]:
        return not following.islower()
    words = before.rsplit(maxsplit=1)
    word = words[-1].lstrip("([\"'“‘«") if words else ""
    if word.lower() in TITLES and (word[0].isupper() or word not in ("ms", "mm", "ft", "hr", "gen", "rep")):
        return False
    if word.isdecimal() and len(word) < 3 and following != "\n":  # a list's number, or an ordinal
        return len(words) > 1 and language not in DOTTED_ORDINALS
    if len(word) == 1 and word.isalpha() and word != "I":  # an initial
        return following == "\n"
    if word.lower() in SHORTENED or re.fullmatch(r"(\w{1,2}\.)+\w", word):
        return not (following.islower() or following.isdigit())
    return True
