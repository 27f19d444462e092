"""SRT and WebVTT: each cue's times, then its words."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from engines.errors import RequestError
from tts_cli.text.marks import Break, Cue, Piece

LARGEST = 20_000_000  # characters; cues may be out of order, so the file is read whole
LATEST = 24 * 3600  # seconds
TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
TIMING = re.compile(rf"{TIME}\s*(?:-+|[–—])>\s*{TIME}(\s.*)?")
STYLING = re.compile(
    r"<rt>[^<]*</rt>|</?(?:[biucv]|font|lang|ruby|span)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I
)


def read(pieces: Iterable[str], name: str) -> Iterator[Piece]:
    text = ""
    for piece in pieces:
        if len(text := text + piece) > LARGEST:
            raise RequestError(f"{name} has over {LARGEST:,} characters, the limit for subtitles. Split it.")
    lines = [line.strip() for line in text.split("\n")]
    cues = {at: cue for at, line in enumerate(lines) if (cue := _timing(line, f"Line {at + 1} of {name}"))}
    if not cues:
        raise RequestError(f"{name} has no subtitle cues. If it is prose, use --input-format text.")
    starts, is_vtt = list(cues), text.lstrip().startswith("WEBVTT")
    numbered = any(line.isdecimal() for line in lines[: starts[0]])
    for start, end in sorted(zip(starts, [*starts[1:], None], strict=True), key=lambda at: cues[at[0]].start):
        body = lines[start + 1 : end]
        if is_vtt and "" in body:  # then come notes, and the next cue's name
            body = body[: body.index("")]
        elif (body := list(filter(None, body))) and end and numbered and body[-1].isdecimal():
            body.pop()
        yield cues[start]
        for line in body:
            line = unescape(STYLING.sub("", re.sub(r"<br ?/?>|\\[Nn]", " ", line)))
            yield from (Break.LINE, f"{line} ") if line.startswith("-") else (f"{line} ",)


def _timing(line: str, where: str) -> Cue | None:
    if not (match := TIMING.fullmatch(line)):
        if re.match(r"[\d:,. -]*\d:\d\S*\s*-+>", line[:200]):
            raise RequestError(f"{where} is not a timing like 00:00:01,000 --> 00:00:03,000: {line[:60]!r}.")
        return None
    start, end = (
        int(h or 0) * 3600 + int(m) * 60 + int(s) + float(f"0.{fraction or 0}")
        for h, m, s, fraction in (match.groups()[:4], match.groups()[4:8])
    )
    if not start <= end <= LATEST:
        raise RequestError(
            f"{where}: a cue must end after it starts, and within 24 hours. Mend {line[:60]!r}."
        )
    return Cue(start, end)
