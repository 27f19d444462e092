"""Find sentences in text that is still arriving. The result does not depend on how it was cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tts_cli.text.marks import Break, Piece

WINDOW = 1500  # characters searched for a sentence's end before one is forced
SHORT_LINE = 45  # characters; a longer line that stops without punctuation was probably wrapped
CLOSERS = "\"'”’»«›“)\\]」』）】"
END = (
    rf"(?P<blank>\n[^\S\n]*\n)|(?P<line>\n)|(?P<wide>[。！？｡।॥]+[{CLOSERS.replace('“', '')}]*)"
    rf"|(?<![.!?…؟])(?P<stop>[.!?…؟]+)[*_]*(?P<closers>(?:[{CLOSERS}]{{spaced}})*)[*_]*(?=\s)"
)
NEXT = re.compile(r"[^\S\n]*(\n|\S)")
LINE_START = re.compile(r"[^\S\n]*(\d{1,3}[.)]\s|\d{1,3}[.)]?(?=[^\d.)])|[^\s\d](?=[\s\S])|\d{4}|\d+[.)]\S)")
LEADING_ON = frozenset("a an the of to in on at by for from with and or but as that is was are were".split())
# Abbreviations that never end a sentence, and ones that do only before a capital.
TITLES = frozenset(
    "mr mrs ms mx dr prof rev hon gen col capt lt sgt gov sen rep pres st mt ft fr messrs vs cf e.g i.e "
    "mme mlle mm sr sra srta dra sig dott ing hr dhr mevr bzw ca z.b d.h u.a vgl ggf inkl nr p.ex".split()
)
SHORTENED = frozenset(
    "etc inc ltd co corp jr no nos fig vol ch pp approx dept est al ave rd blvd min max sec oz lb lbs "
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri usw tel".split()
)
COMPOUNDING = frozenset("self well half twenty thirty forty fifty sixty seventy eighty ninety".split())
DOTTED_ORDINALS = frozenset("de da no fi cs sk sl pl hu et lv is tr sr lb".split())


def sentences(pieces: Iterable[Piece], language: str = "en") -> Iterator[Piece]:
    """Yield each sentence as soon as it is complete, on one line, and the marks and breaks between them."""
    text, ends = "", re.compile(END.replace("{spaced}", r"|[^\S\n]»(?=\s)" if language == "fr" else ""))
    for piece in chain(pieces, [Break.PARAGRAPH]):
        text, start = text + (piece if isinstance(piece, str) else " \0"), 0  # a mark answers what comes next
        while found := _first_end(text[start : start + WINDOW], ends, language):
            end, mark = found
            if sentence := _unwrapped(text[start : start + end]):
                yield sentence
            start += end
            if mark:
                yield mark
        text = text[start:]
        if not isinstance(piece, str):
            yield from filter(None, (_unwrapped(text), piece))
            text = ""


def _unwrapped(text: str) -> str:
    """A word that was hyphenated at the end of a line is whole again, unless it looks like a compound."""

    def joined(match: re.Match[str]) -> str:
        compound = not match[2].islower() or "-" in match[1] or match[1].lower() in COMPOUNDING
        return f"{match[1]}{'-' * compound}{match[2]}"

    if "\n" in text:
        text = re.sub(
            r"(?<![\w-])([\w-]*[^\W\d_])-[^\S\n]*\n[^\S\n]*(?!(?:and|or|und|oder|en|of) )(\w)", joined, text
        )
        text = re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff])", "", text)
    return " ".join(text.replace("\0", "").split())


def _first_end(text: str, ends: re.Pattern[str], language: str) -> tuple[int, Break | None] | None:
    """Where the first sentence ends and the break that follows it, or None until more text comes."""
    for match in ends.finditer(text):
        before, end = text[: match.start()], match.end()
        if match["blank"]:
            return end, Break.PARAGRAPH
        if match["line"]:
            verdict = _ends_line(before, text[end:])
        elif match["wide"]:
            verdict = True if end < len(text) else None
        else:
            following = NEXT.match(text, end)
            if language == "fr" and (not following or (following[1] == "»" and following.end() == len(text))):
                break  # a spaced closer may be coming
            verdict = _ends_sentence(before, match, following[1] if following else None, language)
        if verdict is None:
            break
        if verdict:
            return end, Break.LINE if match["line"] or text[end] == "\n" else None
    if len(text) < WINDOW:
        return None
    gaps = list(re.finditer(r"[,;:]\s|[，、；：]", text)) or list(re.finditer(r"\s", text))
    return gaps[-1].end() if gaps else WINDOW, None


def _ends_line(before: str, after: str) -> bool | None:
    """Whether a line with no stop is a title or an item of a list, and not just wrapped."""
    if not (line := before.rpartition("\n")[2].strip()):
        return False
    if not (start := LINE_START.match(after)):
        return None
    if re.match(r"(\d{1,3}[.)]|[-*•#])\s|##", after.lstrip()[:5]):
        return not start[1][0].isdigit() or not line[-1].islower() or len(line) < SHORT_LINE
    whole_line = "\n" in before or not before[0].isspace()  # not what was left after a sentence
    leads_on = line.split()[-1] in LEADING_ON or not (line[-1].isalnum() or line[-1] in ":)*")
    return whole_line and len(line) < SHORT_LINE and not leads_on and start[1].isupper()


def _ends_sentence(before: str, match: re.Match[str], following: str | None, language: str) -> bool | None:
    """`following` is the next character that is not a space, if it has come."""
    if match["closers"] or match["stop"][-1] == "…" or match["stop"].endswith(".."):
        return not following.islower() if following else None
    words = before.rsplit(maxsplit=1)
    word = words[-1].lstrip("([\"'“‘«*_") if words else ""
    if match["stop"] != ".":
        return True
    if word.lower() in TITLES and (word[0].isupper() or word not in ("ms", "mm", "ft", "hr", "gen", "rep")):
        return False
    listed = word.isdecimal() and len(word) < 3  # a list's number, or an ordinal
    initial = len(word) == 1 and word.isalpha() and word != "I" and not re.search(r"(°|\d ?).$", before[-4:])
    if not (listed or initial or word.lower() in SHORTENED or re.fullmatch(r"(\w{1,2}\.)+[^\W\d]", word)):
        return True
    if not following or following == "\n":
        return True if following else None
    if listed:
        return len(words) > 1 and language not in DOTTED_ORDINALS
    return not (initial or following.islower() or following.isdigit())
