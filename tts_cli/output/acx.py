"""--preset acx: margins and levels by ACX's technical rules, and a check of the encoded file against them."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engines.contract import Samples
from tts_cli.audio.limiter import limited
from tts_cli.audio.meter import levels_of, rms
from tts_cli.audio.trim import LEAD, TAIL
from tts_cli.output.deliveries import ACX_KBPS, ACX_RATE
from tts_cli.pipeline.chapters import Chapters
from tts_cli.pipeline.chunks import Caption, Chunk

HEAD, END = 0.7, 1.5  # seconds of quiet before the first sound of a file, and after the last
TARGETS = -20.0, -21.0, -22.0, -22.5  # dB RMS: the first that can be had with little limiting
LITTLE, MOST = 0.5, 4.0  # dB that the limiter may take from the RMS: for choice, and at worst
CEILING = -3.5  # dB, which leaves room for what the encoder adds
REACH = 0.02  # seconds; the limiter's gain then takes more than a period of the lowest voice to move


class Rule(NamedTuple):
    name: str
    field: str
    unit: str
    wanted: str
    is_met: Callable[[float], bool]
    remedy: str


ENCODER = "Upgrade soundfile, whose encoder this is."
MARGIN = "Let it begin and end with words that can be heard."
RULES = (
    Rule("sample rate", "sample_rate", "Hz", f"{ACX_RATE}", lambda rate: rate == ACX_RATE, ENCODER),
    Rule("bit rate", "kbps", "kbit/s", f"{ACX_KBPS} or more", lambda kbps: kbps >= ACX_KBPS, ENCODER),
    Rule("constant bit rate", "is_constant", "", "True", bool, ENCODER),
    Rule("length", "seconds", "s", "at most 120 minutes", lambda s: s <= 7200, "Divide it into chapters."),
    Rule(
        "RMS",
        "rms_db",
        "dB",
        "from -23 to -18",
        lambda level: -23 <= level <= -18,
        "Any louder would distort: give it more words, or shorter pauses.",
    ),
    Rule("true peak", "true_peak_db", "dB", "under -3", lambda level: level < -3, "Try another --seed."),
    Rule("noise floor", "noise_db", "dB", "under -60", lambda level: level < -60, "Try another voice."),
    Rule("opening quiet", "head_seconds", "s", "from 0.5 to 1", lambda s: 0.5 <= s <= 1, MARGIN),
    Rule("closing quiet", "tail_seconds", "s", "from 1 to 5", lambda s: 1 <= s <= 5, MARGIN),
)


def with_margins(
    chunks: Generator[Chunk, None, None], rate: int, *, by_chapter: bool
) -> Generator[Chunk, None, None]:
    """The margins take the place of whatever pauses open and close each file."""

    def silence(count: int) -> Iterator[Chunk]:
        for left in range(count, 0, -rate):
            yield Chunk(np.zeros(min(left, rate), np.float32), is_pause=True)

    chapters = Chapters()
    has_begun = False  # the present file
    pause = 0  # samples, held until it is known that more of the file follows
    with closing(chunks):
        for chunk in chunks:
            if chunk.is_pause:
                pause += len(chunk.samples)
                continue
            if chunk.begins:
                number = chapters.number
                chapters.add(chunk.begins)
                if by_chapter and has_begun and chapters.number != number:
                    yield from silence(round((END - TAIL) * rate))
                    has_begun = False
                if has_begun:
                    yield from silence(pause)
                elif isinstance(chunk.begins, Caption):
                    yield from silence(round((HEAD - LEAD) * rate))
                    has_begun = True
                pause = 0
            yield chunk
    if has_begun:
        yield from silence(round((END - TAIL) * rate))


def mastered(read: Callable[[], Iterable[Samples]], rate: int) -> Iterator[Samples]:
    """`read` gives the recording afresh at each call. The level is missed, rather than the voice distorted."""
    level = rms(read())
    taken = 0.0  # dB, by the limiter

    def taken_at(unlimited: float) -> float:
        return unlimited - rms(limited(read(), rate, unlimited - level, CEILING, reach=REACH))

    for target in TARGETS:
        taken = taken_at(target)
        if taken <= LITTLE:
            break
    else:
        made_up = 0.0
        while (
            min(taken, MOST) > made_up + 0.03
        ):  # the gain that makes up for the limiter gives it more to take
            made_up = min(taken, MOST)
            taken = taken_at(target + made_up)
    decibels = target + min(taken, MOST) - level
    return limited(read(), rate, decibels, CEILING, reach=REACH, true_peaks=True)


def measure(path: Path) -> dict[str, Any]:
    """Of the file as a player decodes it. `missed` names the rules that it does not meet."""
    import soundfile
    from mutagen import mp3

    with path.open("rb") as file:
        header = mp3.MP3(file).info
        assert header
        file.seek(0)
        with soundfile.SoundFile(file) as audio:
            blocks = (audio.read(1 << 16, "float32") for _ in range(math.ceil(audio.frames / (1 << 16))))
            levels = levels_of(blocks, audio.samplerate)
    row = {
        "sample_rate": header.sample_rate,
        "kbps": round(header.bitrate / 1000),
        "is_constant": header.bitrate_mode == mp3.BitrateMode.CBR,
        **asdict(levels),
    }
    missed = [rule.name for rule in RULES if not rule.is_met(row[rule.field])]
    return {"path": str(path), **{name: _rounded(value) for name, value in row.items()}, "missed": missed}


def _rounded(value: Any) -> Any:
    return round(value, 2) if isinstance(value, float) else value


def complaint(rows: list[dict[str, Any]]) -> str | None:
    """Each rule that was missed, with the first file that misses it."""
    sentences = []
    for rule in RULES:
        first, *others = [row for row in rows if rule.name in row["missed"]] or [{}]
        if first:
            value = f"{first[rule.field]} {rule.unit}".strip()
            more = f", as do {len(others)} more" if len(others) > 1 else ", as does one more" * len(others)
            sentences.append(
                f"{first['path']} misses ACX's rule for {rule.name}{more}: "
                f"it is {value}, and must be {rule.wanted}. {rule.remedy}"
            )
    return " ".join([*sentences, "The audio was written all the same."]) if sentences else None
