"""A job's events, as `--events` prints them. They follow its chunks to wherever those are heard or written."""

from collections.abc import Callable, Generator, Iterable
from typing import Any

from engines.notices import Notices
from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.pipeline.run import Run

Event = dict[str, Any]


class Events:
    def __init__(self, notices: Notices, emit: Callable[[Event], object] = lambda event: None) -> None:
        self.notices = notices
        self.emit = emit
        self.run: Run | None = None
        self.samples = 0  # that have gone by
        self.heard = 0  # segments that have gone by whole
        self.told = 0  # notices

    def follow(self, run: Run, chunks: Iterable[Chunk], rate: int) -> Generator[Chunk, None, None]:
        """`chunks` are the run's, and `rate` is the one that they end up with."""
        self.run = run
        who, seed = run.header.who, run.header.seed
        about = {"engine": who.engine, "model": who.model, "voice": who.voice}
        self.emit({"event": "start", **about, "seed": seed, "sample_rate": rate})
        for chunk in chunks:
            self._tell(chunk.notices)
            if isinstance(chunk.begins, Caption):
                start = round(self.samples / run.sample_rate, 3)
                caption = chunk.begins
                self.emit({"event": "segment", "index": caption.index, **caption.as_json(), "start": start})
            self.heard += bool(chunk.finishes and not chunk.failure)
            yield chunk
            self.samples += len(chunk.samples)

    def end(self, status: str, result: dict[str, Any]) -> dict[str, Any]:
        """The whole result. A run that was cut short reports what is known of it."""
        self._tell(len(self.notices.kept))
        if self.run and status != "done":
            seconds = round(self.samples / self.run.sample_rate, 3)
            result = self.run.result() | {"audio_seconds": seconds} | result
        result = result | {"status": status, "heard": self.heard, "notices": self.notices.as_json()}
        self.emit({"event": "end", **result})
        return result

    def _tell(self, count: int) -> None:
        for notice in self.notices.kept[self.told : count]:
            self.told += 1
            self.emit({"event": "notice", **notice.as_json()})
