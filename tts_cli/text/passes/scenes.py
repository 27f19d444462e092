"""A line of ornaments, such as * * *, is a break between scenes."""

import re
from collections.abc import Iterable, Iterator

from tts_cli.text.marks import Break, Cue, Piece

ORNAMENTS = r"*∗＊⁂⁎✱✳✻✽✦✧❦❧❖◆◇♦◊★☆※•·●○#~§"
STROKES = r"\-–—―─━_="
BEGUN = re.compile(rf"[{ORNAMENTS}{STROKES}\s]*")
UNDERLINE = re.compile(rf"[{STROKES}~\s]+")
FEWEST_STROKES = 3  # fewer are a dash
LONGEST = 200  # characters
SCENE = Break.PARAGRAPH, Break.SCENE


def is_ornament(line: str) -> bool:
    if len(line) > LONGEST or not BEGUN.fullmatch(line):
        return False
    signs = "".join(line.split())
    if len(signs) < FEWEST_STROKES and re.search(f"[{STROKES}•·●○]", signs):
        return False
    return bool(signs)


def marked(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Strokes right under a line of text underline it. Subtitles have their own times, and no scenes."""
    line: str | None = ""  # so far, while it may be an ornament
    is_under_text = False
    is_timed = False
    for piece in pieces:
        is_timed = is_timed or isinstance(piece, Cue)
        parts = re.split("(\n)", piece) if isinstance(piece, str) and not is_timed else [piece]
        passed = ""  # of this piece
        for part in parts:
            if part == "\n" or isinstance(part, Break):
                if line and is_ornament(line) and not (is_under_text and UNDERLINE.fullmatch(line)):
                    yield from filter(None, (passed, *SCENE))
                    passed = line = ""
                is_under_text = part == "\n" and (line is None or bool(line.strip()))
                passed += line or ""
                line = ""
            elif isinstance(part, str) and line is not None and not is_timed:
                line += part
                if len(line) > LONGEST or not BEGUN.fullmatch(line):
                    passed += line
                    line = None
                continue
            elif line and line.strip():
                passed += line
                line = None
            passed += part if isinstance(part, str) else ""
        if passed:
            yield passed
        if not isinstance(piece, str):
            yield piece
    if line:
        yield line
