"""Plain text, and the steps that every format shares. None depends on how the text is cut."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engines.errors import RequestError
from tts_cli.text.marks import Break, Chapter, Pause, Piece

log = logging.getLogger(__name__)
LONGEST_PAUSE = 60  # seconds
LONGEST_WORD = 5000  # characters; anything longer is data
BLOCK = 1 << 16
UNSPACED = r"[^\s\u0e00-\u0eff\u2e80-\uffef]"  # Thai and CJK need no spaces
LENGTH = r"(\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9}) ?(ms|s|sec|seconds?)?"
TAG = re.compile(rf"\[pause(?:[:= ] ?{LENGTH})? ?\]|<break\b(?P<attributes>[^<>]{{0,60}})>|</break>", re.I)
TAG_BEGUN = re.compile(r"(\[(p(a(u(s(e[^\[\]\n]{0,30})?)?)?)?)?|</?(b(r(e(a(k[^<>]{0,60})?)?)?)?)?)\Z", re.I)
STRENGTHS = {"none": 0.0, "x-weak": 0.15, "weak": 0.3, "medium": 0.5, "strong": 0.9, "x-strong": 1.4}
CHAPTER_WORDS = "chapter", "kapitel", "chapitre", "capítulo", "capitolo", "hoofdstuk"
HEADING = re.compile(rf"({'|'.join(CHAPTER_WORDS)}) [\w-]+( ?[.:—–-].{{0,80}})?", re.I)
INVISIBLE = re.compile("[\0-\x08\x0e-\x1a\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")


def unix_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Also drops invisible characters, and cuts long pieces."""
    after_return = False
    for piece in (whole[at : at + BLOCK] for whole in pieces for at in range(0, len(whole), BLOCK)):
        text = piece.removeprefix("\n") if after_return else piece
        after_return = piece.endswith("\r")
        yield re.sub("\r\n?|[\v\x85\u2028]", "\n", re.sub("[\f\u2029]", "\n\n", INVISIBLE.sub("", text)))


def lines(pieces: Iterable[str]) -> Iterator[Piece]:
    for piece in pieces:
        for part in re.split("(\n)", piece):
            yield from (part, Break.LINE) if part == "\n" else (part,)


def with_chapters(pieces: Iterable[str]) -> Iterator[Piece]:
    """Mark a line such as "Chapter 4: The Storm" that follows a blank one."""
    held, blank = "", True  # `blank`: nothing of this paragraph has been passed on
    empty = True  # nor of this line
    for piece in chain(pieces, ["\n"]):
        for part in re.findall(r"[^\n]*\n|[^\n]+", piece):
            held += part
            start, ended = held.strip().lower(), part.endswith("\n")
            if (
                blank
                and not ended
                and len(held) < 120
                and any(w.startswith(start[: len(w)]) for w in CHAPTER_WORDS)
            ):
                continue
            if blank and ended and HEADING.fullmatch(title := " ".join(held.split())):
                yield from (Chapter(title), held, Break.LINE)
            else:
                yield held
            empty = empty and not start
            held, blank, empty = "", ended and empty, ended or empty


def pause_of(attributes: str) -> Pause:
    """For SSML's break element."""
    if time := re.search(rf"""time\s*=\s*["'“”]?{LENGTH}""", attributes, re.I):
        return _pause(time[1], time[2])
    strength = re.search(r"(x-)?(weak|strong)|none", attributes)
    return Pause(STRENGTHS[strength[0] if strength else "medium"])


def _pause(number: str, unit: str | None) -> Pause:
    seconds = float(number.replace(",", ".")) / (1000 if (unit or "").lower() == "ms" else 1)
    if seconds > LONGEST_PAUSE:
        log.warning("A pause of %g s is cut to the limit of %d s.", seconds, LONGEST_PAUSE)
    return Pause(min(seconds, LONGEST_PAUSE))


def with_pauses(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Turn [pause:2] and <break time="500ms"/> into marks."""
    held = ""
    for piece in chain(pieces, [Break.PARAGRAPH]):
        if not isinstance(piece, str):
            yield from filter(None, (held, piece))
            held = ""
            continue
        held, start = held + piece, 0
        for tag in TAG.finditer(held):
            yield held[start : tag.start()]
            if tag[0][1] != "/":
                yield _pause(tag[1] or "1", tag[2]) if tag[0][0] == "[" else pause_of(tag["attributes"])
            start = tag.end()
        begun = TAG_BEGUN.search(held, max(start, len(held) - 70))
        if text := held[start : begun.start() if begun else None]:
            yield text
        held = begun[0] if begun else ""


def checked(pieces: Iterable[Piece], name: str) -> Iterator[Piece]:
    run = 0  # characters since the last space
    for piece in pieces:
        if isinstance(piece, str):
            runs = [len(each) for each in re.findall(f"{UNSPACED}*", piece)]
            if max(run + runs[0], *runs) > LONGEST_WORD:
                raise RequestError(
                    f"{name} has more than {LONGEST_WORD} characters without a space, which is the limit. "
                    "That looks like data; take it out."
                )
            run = run + runs[0] if runs[0] == len(piece) else runs[-2]
        else:
            run = 0
        yield piece
