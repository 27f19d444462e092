"""A row's text as it is written and as it is spoken. It loads no model, so a skipped row has one too."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tts_cli.pipeline.chunks import Caption

UNSPACED = re.compile(r"[\u3001-\u30ff\u3400-\u9fff\uff01-\uff65]")  # Chinese and Japanese, with their stops


class RowText(NamedTuple):
    written: str
    spoken: str


def transcript_of(captions: Iterable[Caption]) -> RowText:
    segments = list(captions)
    written = _one_line(segment.written for segment in segments)
    spoken = _one_line(segment.spoken for segment in segments)
    return RowText(written, spoken)


def _one_line(texts: Iterable[str]) -> str:
    parts = []
    for text in texts:
        parts += [text, "" if UNSPACED.match(text[-1:]) else " "]
    return " ".join("".join(parts).split())
