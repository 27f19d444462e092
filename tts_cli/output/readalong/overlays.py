"""Each page's overlay: its elements, each with its clip of the audio."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from tts_cli.output.readalong.markup import add, serialised
from tts_cli.output.readalong.package import link
from tts_cli.output.readalong.page import Page
from tts_cli.output.readalong.placing import Turn

SMIL = "http://www.w3.org/ns/SMIL"


class Clip(NamedTuple):
    page: Page
    id: str
    file: int
    begin: int  # milliseconds
    end: int


def clips(turns: Sequence[Turn], lengths: Sequence[float]) -> Iterator[Clip]:
    """They leave no gap, so what could not be placed is heard while its neighbour is lit."""
    by_file = {file: list(own) for file, own in groupby(turns, lambda turn: turn.file)}
    lit = turns[0]
    for file, length in enumerate(lengths):
        lit, *later = by_file.get(file, [lit])
        begin, end = 0, int(length * 1000)
        for turn in later:
            at = round(turn.seconds * 1000)
            if at >= end:  # a preview was cut short
                break
            if at > begin:
                yield Clip(lit.page, lit.id, file, begin, at)
                begin = at
            lit = turn
        if end > begin:
            yield Clip(lit.page, lit.id, file, begin, end)


def clock(milliseconds: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{rest:03}"


def overlay(path: str, page: Page, own: Iterable[Clip], audio: Sequence[str]) -> bytes:
    """The SMIL file at `path`. `audio` has the paths of the audio files."""
    root = etree.Element(f"{{{SMIL}}}smil", version="3.0", nsmap={None: SMIL})
    body = add(root, "body", "\n")
    text = link(path, page.path)
    for clip in own:
        pair = add(body, "par")
        add(pair, "text", src=f"{text}#{clip.id}")
        add(
            pair,
            "audio",
            src=link(path, audio[clip.file]),
            clipBegin=clock(clip.begin),
            clipEnd=clock(clip.end),
        )
    return serialised(root)
