"""SRT and WebVTT: each cue's times, then its words."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from engines.errors import RequestError
from tts_cli.text.document import Document
from tts_cli.text.formats import FORMATS
from tts_cli.text.marks import Cue
from tts_cli.text.passes.omissions import Found
from tts_cli.text.readers.subtitles import captions
from tts_cli.text.readers.subtitles.captions import Subtitle

LATEST = 24 * 3600  # seconds
TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
TIMING = re.compile(rf"{TIME}\s*(?:-+|[–—])>\s*{TIME}(\s.*)?")
INDEX = re.compile(r"\d{1,9}")
NOT_A_CUE = re.compile(r"NOTE(\s|$)|(STYLE|REGION)$")


def read(pieces: Iterable[str], document: Document) -> Iterator[Found]:
    text = FORMATS["srt"].whole(pieces, document.name)  # cues may be out of order
    found = list(_captions(text.split("\n"), document.name, is_vtt=text.lstrip().startswith("WEBVTT")))
    yield from captions.read(sorted(found, key=lambda caption: caption.cue.start), document.cast)


def _captions(lines: list[str], name: str, *, is_vtt: bool) -> Iterator[Subtitle]:
    timings = ((at, _timing(line.strip(), at + 1, name)) for at, line in enumerate(lines))
    cues = {at: cue for at, cue in timings if cue}
    if not cues:
        raise RequestError(f"{name} has no subtitle cues. If it is prose, use --input-format text.")
    starts = list(cues)
    opening = "\n".join(lines[: starts[0]]).strip().rpartition("\n")[2].strip()
    index = int(opening) if INDEX.fullmatch(opening) else None
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        body = lines[start + 1 : end]
        if end is not None:
            body, index = _without_name(body, index, is_vtt=is_vtt)
        text = _vtt_text(body) if is_vtt else [line for line in body if line.strip()]
        yield captions.unstyled(cues[start], text)


def _without_name(body: list[str], index: int | None, *, is_vtt: bool) -> tuple[list[str], int | None]:
    """Take the next cue's index or name off the lines between two timings. `index` is the latest seen."""
    last = max((at for at, line in enumerate(body) if line.strip()), default=None)
    if last is None:
        return body, index
    touches_timing = last == len(body) - 1
    is_set_off = last > 0 and not body[last - 1].strip() and (last > 1 or not body[0] or not is_vtt)
    if not INDEX.fullmatch(body[last].strip()):
        return (body[:last] if is_vtt and touches_timing and is_set_off else body), index
    number = int(body[last].strip())
    follows_on = index is not None and 0 < number - index <= 3
    if (touches_timing and is_set_off) or (follows_on and (touches_timing or is_set_off)):
        return body[:last], number
    return body, None if index is None else index + 1


def _vtt_text(body: list[str]) -> list[str]:
    """A line of spaces does not end a cue. Comments and styles stand in blocks of their own after it."""
    text = []
    for at, (_, run) in enumerate(groupby(body, bool)):
        block = [line for line in run if line.strip()]
        if block and not (at and NOT_A_CUE.match(block[0].strip())):
            text += block
    return text


def _timing(line: str, number: int, name: str) -> Cue | None:
    if ">" not in line:
        return None
    where = f"Line {number} of {name}"
    match = TIMING.fullmatch(line)
    if not match:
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
