"""The speech around the listener's place, by segment: what was lately heard, and what is made ahead.

A thread fills it. When the listener moves away from its run, that is cancelled, and another starts there.
"""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.pipeline.job import Seek
from tts_cli.playback.throughput import Throughput
from tts_cli.text.letters import letters

Chunks = Generator[Chunk, None, None]
Restart = Callable[[Seek, threading.Event], Chunks]  # the event cancels the new run
READ_AHEAD = 60.0  # seconds of audio
MOVING_AHEAD = 5.0  # the same while the listener moves, as more would slow that and may never be heard
HISTORY = 180.0  # seconds of speech that are kept besides
MOST_SEGMENTS = 2000  # ahead, and behind, as a segment may have no sound
SETTLE = 0.06  # seconds after a move before anything is made, as a key that is held down repeats
REST = 0.5  # seconds
JOIN = 0.3  # seconds of pause between two runs


@dataclass(eq=False)
class Clip:
    """A segment's chunks so far, with the pause that follows it."""

    caption: Caption
    chunks: list[Chunk] = field(default_factory=list)
    samples: int = 0
    speech: int = 0  # samples, without the pauses
    is_finished: bool = False  # its speech is all there
    is_closed: bool = False  # and so is its pause

    def add(self, chunk: Chunk) -> None:
        self.chunks.append(chunk)
        self.samples += len(chunk.samples)
        self.speech += 0 if chunk.is_pause else len(chunk.samples)
        self.is_finished = self.is_finished or bool(chunk.finishes)


def _pause(samples: int) -> Chunk:
    """It takes no memory, as subtitles may pause for an hour."""
    return Chunk(np.broadcast_to(np.float32(0), samples), is_pause=True)


class Tape:
    def __init__(
        self, chunks: Chunks, rate: int, restart: Restart | None, cancelled: threading.Event
    ) -> None:
        """Setting `cancelled` ends the run that gives the `chunks`."""
        self.rate = rate
        self.restart = restart
        self.changed = threading.Condition()
        self.clips: dict[int, Clip] = {}  # by index; the least recently used first
        self.throughput = Throughput()
        self.cursor: Caption | None = None  # the segment that is being played, once there is one
        self.played = 0  # samples of it
        self.making: int | None = None  # the segment that the run is at
        self.cancelled = cancelled  # of that run
        self.settles_at = 0.0
        self.end = math.inf  # the index after the last segment
        self.error: BaseException | None = None  # that ended the text there
        self.is_abandoned = False
        self.seconds = 0.0  # of all the clips that were closed
        self.letters = 0  # the same
        self.thread = threading.Thread(target=self._fill, args=(chunks,), daemon=True)
        self.thread.start()

    def wait(self, ready: Callable[[], object], seconds: float) -> bool:
        with self.changed:
            return bool(self.changed.wait_for(ready, seconds))

    def move(self, caption: Caption, played: int = 0) -> None:
        """The player is now here."""
        with self.changed:
            self.cursor = caption
            self.played = played
            if caption.index in self.clips:
                self.clips[caption.index] = self.clips.pop(caption.index)
            if self.making is not None and self.making != self._wanted().index:
                self._drop_run()
            self.changed.notify_all()

    @contextmanager
    def unsettled(self) -> Iterator[None]:
        """Meanwhile the listener is moving, and no new run starts."""
        self.settles_at = math.inf
        try:
            yield
        finally:
            self.settles_at = time.monotonic() + SETTLE

    def abandon(self) -> None:
        with self.changed:
            self.is_abandoned = True
            self.cancelled.set()
            self.changed.notify_all()

    @property
    def seconds_ahead(self) -> float:
        with self.changed:
            return (sum(clip.samples for clip in self._ahead()) - self.played) / self.rate

    @property
    def is_full(self) -> bool:
        wanted = min(READ_AHEAD, MOVING_AHEAD) if time.monotonic() < self.settles_at else READ_AHEAD
        with self.changed:
            return self.seconds_ahead >= wanted or len(self._ahead()) >= MOST_SEGMENTS

    def _ahead(self) -> list[Clip]:
        """From the cursor on, with no gap."""
        clips: list[Clip] = []
        while self.cursor and (clip := self.clips.get(self.cursor.index + len(clips))):
            clips.append(clip)
            if not clip.is_closed:
                break
        return clips

    def _wanted(self) -> Seek:
        """The first segment from the cursor on that is not all there."""
        assert self.cursor
        closed = [clip.caption for clip in self._ahead() if clip.is_closed]
        nearest = closed[-1] if closed else self.cursor
        return Seek(index=self.cursor.index + len(closed), paragraph=nearest.paragraph)

    def _drop_run(self) -> None:
        clip = self.clips.get(self.making) if self.making is not None else None
        if clip and clip.is_finished and not clip.is_closed:
            clip.add(_pause(round(JOIN * self.rate)))
            clip.is_closed = True
        elif clip and not clip.is_closed:
            del self.clips[clip.caption.index]
        self.making = None
        self.cancelled.set()

    def _fill(self, chunks: Chunks | None) -> None:
        seek = None
        while True:
            try:
                if seek:
                    assert self.restart
                    chunks = self.restart(seek, self.cancelled)
                assert chunks
                with closing(chunks):
                    self._record(chunks)
            except BaseException as error:
                self._end_run(error)
            else:
                self._end_run(None)
            seek = self._next_run()
            if not seek:
                return

    def _record(self, chunks: Chunks) -> None:
        clip = None
        opening: list[Chunk] = []  # before the run's first segment
        for chunk in chunks:
            if chunk.is_pause:
                chunk = replace(chunk, samples=_pause(len(chunk.samples)).samples)
            with self.changed:
                if isinstance(chunk.begins, Caption) and not self.cancelled.is_set():
                    clip = self._begin(chunk.begins, clip)
                if self.cancelled.is_set():
                    return
                opening.append(chunk)
                while clip and opening:
                    clip.add(opening.pop(0))
                if chunk.cost:
                    self.throughput.add(len(chunk.samples) / self.rate, chunk.cost)
                self.changed.notify_all()
                while self.is_full and not self.cancelled.is_set():
                    self._rest()
                if self.cancelled.is_set():
                    return

    def _begin(self, caption: Caption, last: Clip | None) -> Clip | None:
        """A run ends where it meets what an earlier one made."""
        if last:
            self._close(last)
        if caption.index in self.clips:
            self._drop_run()
            return None
        self.cursor = self.cursor or caption
        self.making = caption.index
        self.clips[caption.index] = Clip(caption)
        return self.clips[caption.index]

    def _close(self, clip: Clip) -> None:
        clip.is_closed = True
        self.seconds += clip.samples / self.rate
        self.letters += len(letters(clip.caption.written))
        ahead = set(self._ahead())
        others = [other for other in self.clips.values() if other not in ahead]
        excess = sum(other.speech for other in others) - HISTORY * self.rate
        for count, other in enumerate(others[:-1]):
            if excess <= 0 and len(others) - count <= MOST_SEGMENTS:
                break
            excess -= other.speech
            del self.clips[other.caption.index]

    def _end_run(self, error: BaseException | None) -> None:
        with self.changed:
            if self.cancelled.is_set():
                self.is_abandoned = (
                    self.is_abandoned or self.making is not None
                )  # by the job's owner, not a move
                return
            self.end = self.making or 0
            if self.making in self.clips:
                self._close(self.clips[self.making])
                self.end += 1
            self.error = error
            self.making = None
            self.changed.notify_all()

    def _rest(self) -> None:
        """Until something changes, or a move settles."""
        self.changed.wait(SETTLE / 4 if time.monotonic() < self.settles_at else REST)

    def _next_run(self) -> Seek | None:
        """It waits until one is needed."""
        with self.changed:
            while self.restart and self.cursor and not self.is_abandoned:
                seek = self._wanted()
                assert seek.index is not None
                if seek.index >= self.end or self.is_full or time.monotonic() < self.settles_at:
                    self._rest()
                else:
                    self.making = seek.index
                    self.cancelled = threading.Event()
                    return seek
        return None
