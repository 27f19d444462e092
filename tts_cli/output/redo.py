"""--redo: which takes of the recording a time or some words mean."""

import math
import re
import unicodedata
from collections.abc import Sequence

from engines import notices
from engines.errors import RequestError
from tts_cli.output.formats import Output
from tts_cli.output.placements import Placements, Recording
from tts_cli.pipeline.resume import Placement
from tts_cli.text.selection import Selection

TIME = re.compile(r"(\d{1,9}(?::\d\d?){0,2})([.,]\d+)?")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")  # scripts without spaces
SHOWN = 3  # of the segments that hold some words
QUOTED = 60  # characters of each


def rejected_takes(asked: Sequence[str], output: Output, chapters: str | None) -> tuple[Placement, ...]:
    """In a folder, only the `chapters` that are being made are looked at."""
    recordings = Placements(output).recordings()
    if not recordings:
        raise RequestError(f"--redo needs a finished recording at {output.path}. Run this once without it.")
    if chapters and output.by_chapter:
        recordings = {at: each for at, each in recordings.items() if at in Selection.parse(chapters)}
    found: dict[str, Placement] = {}
    for given in asked:
        seconds = parse_time(given)
        if seconds is None:
            placement = _holding(given, recordings)
        else:
            placement = _at(seconds, given, _only(recordings, given, output))
        found[placement.key] = placement
    for key, placement in found.items():
        places = [_place(*each) for each in _all(recordings) if each[1].key == key]
        more = f" and {len(places) - SHOWN} more, which share it" if len(places) > SHOWN else ""
        at = ", ".join(places[:SHOWN])
        notices.inform("resume", f"Redoing the take of {_quoted(placement)} at {at}{more}.")
    return tuple(found.values())


def parse_time(given: str) -> float | None:
    """Seconds, from 1:12:07, 72:07 or 4327.5. None if it is words."""
    match = TIME.fullmatch(given.strip())
    if not match:
        return None
    seconds, *smaller = map(int, match[1].split(":"))
    for part in smaller:
        if part >= 60:
            raise RequestError(f"--redo {given} is not a time. Give one like 1:12:07, 72:07 or 4327.5.")
        seconds = 60 * seconds + part
    return seconds + float((match[2] or "0").replace(",", "."))


def time_text(seconds: float) -> str:
    """Rounded up, so that a segment's start is shown as a time within it."""
    minutes, tenths = divmod(math.ceil(round(seconds * 10, 3)), 600)
    clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{clock}:{tenths / 10:04.1f}"


def _only(recordings: dict[int, Recording], given: str, output: Output) -> Recording:
    if len(recordings) != 1:
        raise RequestError(
            f"--redo {given} is a time in one file, and {output.path} has a file for each chapter. "
            "Add --chapters with the number that begins that file's name, or give --redo some words."
        )
    (recording,) = recordings.values()
    if not recording.path:
        raise RequestError(
            f"--redo {given} is a time in the recording, but {output.path} is no longer what its takes made. "
            "Give --redo some words, or run this once without it."
        )
    return recording


def _at(seconds: float, given: str, recording: Recording) -> Placement:
    """A pause belongs to the segment before it, which is what has just been heard."""
    if seconds > recording.seconds:
        raise RequestError(
            f"--redo {given} is past the end of {recording.path}, which lasts {time_text(recording.seconds)}. "
            "If it is not meant as a time, add a word that stands beside it."
        )
    begun = [each for each in recording.placements if each.start <= seconds]
    return begun[-1] if begun else recording.placements[0]


def _holding(words: str, recordings: dict[int, Recording]) -> Placement:
    """A sentence that comes twice in one voice has one take, and so counts once."""
    wanted = _plain(words)
    if not wanted.strip():
        raise RequestError(f"--redo takes a time such as 1:12:07, or some words, not {words!r}.")
    found: dict[str, tuple[int, Placement]] = {}
    for number, placement in _all(recordings):
        if wanted in _plain(placement.written) or wanted in _plain(placement.spoken):
            found.setdefault(placement.key, (number, placement))
    if not found:
        raise RequestError(
            f"--redo {words!r}: no segment of the recording has these words. "
            "Give a few from within one sentence, or a time such as 1:12:07."
        )
    if len(found) > 1:
        shown = [f"{_place(*each)} {_quoted(each[1])}" for each in list(found.values())[:SHOWN]]
        raise RequestError(
            f"--redo {words!r} is in {len(found)} segments: {'; '.join(shown)}{'; …' * (len(found) > SHOWN)}. "
            "Give more words, or the time."
        )
    return next(iter(found.values()))[1]


def _plain(text: str) -> str:
    """Its words with a space on each side, without case or punctuation."""
    text = UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).casefold())
    letters = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return f" {' '.join(letters.split())} "


def _all(recordings: dict[int, Recording]) -> list[tuple[int, Placement]]:
    return [(number, each) for number, recording in recordings.items() for each in recording.placements]


def _place(chapter: int, placement: Placement) -> str:
    return time_text(placement.start) + (f" in chapter {chapter}" if chapter else "")


def _quoted(placement: Placement) -> str:
    text = " ".join(placement.written.split())
    return repr(text if len(text) <= QUOTED else text[:QUOTED] + "…")
