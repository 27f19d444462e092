"""--timings: a line of JSON for each written word."""

import json
from typing import TextIO

from tts_cli.output.captions import Placed


class Timings:
    def __init__(self, file: TextIO, *, by_chapter: bool) -> None:
        """`by_chapter` if each has a file of its own, from whose start its words are timed."""
        self.file = file
        self.by_chapter = by_chapter

    def add(self, placed: Placed) -> None:
        chapter = {"chapter": placed.caption.chapter} if self.by_chapter else {}
        for text, start, end in placed.words:
            row = {"word": text, "start": round(start, 3), "end": round(end, 3)}
            self.file.write(json.dumps(row | chapter, ensure_ascii=False) + "\n")
