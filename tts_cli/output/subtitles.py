"""Subtitles for speech as it is made: each segment's written text, from its first sound to its last."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from typing import TextIO

from tts_cli.output.captions import Placed
from tts_cli.pipeline.chunks import Caption, TimedWord

WIDTH = 50  # characters a line
LONGEST = 84, 7.0  # characters and seconds in a cue, where word times allow a cut
CLAUSE_END = re.compile(r"[,;:.!?…—–，、；：。！？]\W*$")
WIDE = "[\u3000-\u9fff\uac00-\ud7af]"  # slow to compile, and seldom needed
BRIEFEST = 0.02  # seconds of a cue
JOINER = "\u2060"  # invisible
ASS_HEADER = """\
[Script Info]
ScriptType: v4.00+
PlayResX: 1280
PlayResY: 720

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, \
MarginV, Encoding
Style: Default,Sans,44,&H0000D7FF,&H00FFFFFF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,0,2,60,60,40,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""


def cues(placed: Placed, most_words: int | None = None) -> Iterator[Placed]:
    """Each word now has the spaces that follow it."""
    if not placed.words:
        yield placed
        return
    parts = list(_cut(list(_spaced(placed)), most_words or len(placed.words)))
    briefest = min(BRIEFEST, (placed.end - placed.start) / len(parts))  # a dash alone takes no time to say
    start = placed.start
    for number, words in enumerate(parts, 1):
        end = parts[number][0].start if number < len(parts) else placed.end
        end = min(max(end, start + briefest), placed.end - (len(parts) - number) * briefest)
        yield Placed(placed.caption, start, end, words)
        start = end


def _spaced(placed: Placed) -> Iterator[TimedWord]:
    written = placed.caption.written
    at = 0
    for word in placed.words:
        at = written.index(word.text, at) + len(word.text)
        yield word._replace(text=f"{word.text} ") if written[at : at + 1].isspace() else word


def _width(words: Sequence[TimedWord]) -> int:
    return sum(len(word.text) + len(re.findall(WIDE, word.text)) for word in words)


def _cut(words: list[TimedWord], most: int) -> Iterator[list[TimedWord]]:
    """In two until each part is short enough: near the middle, and after a clause if there is one."""
    total = _width(words)
    places = [at for at in range(1, len(words)) if words[0].start < words[at].start < words[at].end]
    if len(words) > most:
        places = places or list(range(1, len(words)))
    elif not places or (total <= LONGEST[0] and words[-1].end - words[0].start <= LONGEST[1]):
        yield words
        return

    def cost(at: int) -> float:
        off_centre = abs(_width(words[:at]) / total - 0.5)
        in_clause = not CLAUSE_END.search(words[at - 1].text)
        adds_cue = math.ceil(at / most) + math.ceil((len(words) - at) / most) > math.ceil(len(words) / most)
        return off_centre + 0.3 * in_clause + 0.2 * adds_cue

    best = min(places, key=cost)
    yield from _cut(words[:best], most)
    yield from _cut(words[best:], most)


def _speaker(caption: Caption) -> str:
    """For a place that is not shown, where a voice's name will do too."""
    return " ".join((caption.label or (caption.who.voice if caption.is_named else None) or "").split())


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


def _text(cue: Placed) -> str:
    return "".join(word.text for word in cue.words).strip() or cue.caption.written


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.wrap(text, WIDTH, break_on_hyphens=False))


def _srt(number: int, cue: Placed) -> str:
    """SRT shows a play's label. It has no escapes, so what would be a tag or a timing is broken up."""
    label = cue.caption.label if cue.caption.is_play else None
    text = _wrapped(f"{label}: {_text(cue)}" if label else _text(cue))
    text = re.sub(r"<(?=[A-Za-z/])|\{(?=\\)|--(?=>)", rf"\g<0>{JOINER}", text)
    return f"{number}\n{_clock(cue.start, ',')} --> {_clock(cue.end, ',')}\n{text}\n\n"


def _vtt(number: int, cue: Placed) -> str:
    speaker = _speaker(cue.caption)
    tag = f"<v {escape(speaker, quote=False)}>" if speaker else ""
    text = escape(_wrapped(_text(cue)), quote=False)
    return f"{number}\n{_clock(cue.start, '.')} --> {_clock(cue.end, '.')}\n{tag}{text}\n\n"


def _ass(number: int, cue: Placed) -> str:
    """Each word lights up as it begins. Times are in hundredths, and braces would open a tag."""
    start, end = round(cue.start * 100), round(cue.end * 100)
    text = ""
    at = start
    for word, following in zip(cue.words, [*cue.words[1:], None], strict=False):
        until = max(at, round(following.start * 100)) if following else end
        inert = word.text.replace("\\", "\\" + JOINER).replace("{", "｛").replace("}", "｝")
        text += f"{{\\k{until - at}}}{inert}"
        at = until
    times = ",".join(f"{each // 360_000}:{_clock(each / 100, '.')[-9:-1]}" for each in (start, end))
    speaker = _speaker(cue.caption).replace(",", " ")
    return f"Dialogue: 0,{times},Default,{speaker},0,0,0,,{text.strip()}\n"


FORMATS = {".srt": ("", _srt), ".vtt": ("WEBVTT\n\n", _vtt), ".ass": (ASS_HEADER, _ass)}


class Subtitles:
    def __init__(self, file: TextIO, suffix: str, most_words: int | None = None) -> None:
        header, self.format = FORMATS[suffix.lower()]
        self.file = file
        self.most_words = most_words
        self.count = 0
        file.write(header)

    def add(self, placed: Placed) -> None:
        for cue in cues(placed, self.most_words):
            self.count += 1
            self.file.write(self.format(self.count, cue))
