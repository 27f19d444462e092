"""A text's segments with no audio, worked out as far as they are asked for."""

import threading
from collections.abc import Callable, Iterator

from tts_cli.pipeline.chunks import Caption


class Outline:
    def __init__(self, segments: Callable[[], Iterator[Caption]], is_whole: Callable[[], bool]) -> None:
        """`segments` gives those of the text that has come. Until it `is_whole`, they may be asked for again."""
        self.segments = segments
        self.is_whole = is_whole
        self.captions: list[Caption] = []
        self.more: Iterator[Caption] | None = None
        self.was_whole = False  # when `more` began
        self.lock = threading.Lock()

    def get(self, index: int) -> Caption | None:
        with self.lock:
            if index >= len(self.captions):
                self._extend(index + 1)
            return self.captions[index] if index < len(self.captions) else None

    def _extend(self, count: int) -> None:
        if self.more is None:
            self.captions = []
            self.more = self.segments()
            self.was_whole = self.is_whole()
        for caption in self.more:
            self.captions.append(caption)
            if len(self.captions) == count:
                return
        if not self.was_whole:
            self.more = None
