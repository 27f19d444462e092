"""Play speech while synthesis runs ahead, and put any waiting between sentences.

Synthesis is on a second thread and the device on the caller's, so that Ctrl-C is seen at once.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator

import numpy as np

from engines.contract import Samples
from tts_cli.audio.resample import Resampler
from tts_cli.pipeline.chunks import Chunk
from tts_cli.playback.devices import LATENCY, Device

READ_AHEAD = 60.0  # seconds of audio
BLOCK = 0.02  # seconds written at a time
IDLE_BUFFER = 0.1  # seconds of silence kept in the device while waiting
SAFE_RTF = 0.95


class Feed:
    """A queue of chunks, bounded in seconds, that a thread fills."""

    def __init__(self, chunks: Iterator[Chunk], rate: int) -> None:
        self.rate = rate
        self.queue: deque[Chunk] = deque()
        self.changed = threading.Condition()
        self.seconds = 0.0  # of audio in the queue
        self.made = 0.0  # seconds of recent audio
        self.cost = 0.0  # seconds of work that went into it
        self.longest = 0.0  # chunk so far, in seconds
        self.finished_sentences = 0  # in the queue
        self.has_kept_up = False
        self.done = False
        self.abandoned = False
        self.error: BaseException | None = None
        threading.Thread(target=self._fill, args=(chunks,), daemon=True).start()

    def _fill(self, chunks: Iterator[Chunk]) -> None:
        try:
            for chunk in chunks:
                with self.changed:
                    self.queue.append(chunk)
                    self._count(chunk, +1)
                    if chunk.cost:
                        self._time(len(chunk.samples) / self.rate, chunk.cost)
                    self.changed.wait_for(lambda: not self.full or self.abandoned)
                    if self.abandoned:
                        return
        except BaseException as error:
            self.error = error
        with self.changed:
            self.done = True
            self.changed.notify_all()

    def _time(self, seconds: float, cost: float) -> None:
        """Forget slowly, as the machine's load changes, but faster while chunks grow, as small ones cost more."""
        keep = 0.5 if seconds > 1.25 * self.longest else 0.9**seconds
        self.made = self.made * keep + seconds
        self.cost = self.cost * keep + cost
        self.longest = max(self.longest, seconds)

    def _count(self, chunk: Chunk, sign: int) -> None:
        self.seconds += sign * len(chunk.samples) / self.rate
        if chunk.finishes:
            self.finished_sentences += sign
        self.changed.notify_all()

    @property
    def full(self) -> bool:
        return self.seconds >= READ_AHEAD or len(self.queue) >= 10_000

    def can_start(self, cautious: bool) -> bool:
        """Whether the next sentence can be played to its end without running dry."""
        if self.done or self.full or self.finished_sentences:
            return True
        rtf = self.cost / self.made if self.made else 1.0
        speech = sum(len(chunk.samples) for chunk in self.queue if chunk.cost) / self.rate
        if self.has_kept_up:  # any cost above that is work on later sentences, which yields to this one
            rtf = min(rtf, SAFE_RTF)
        larger_chunk = 0.15 + 0.8 * rtf  # seconds that one takes to make
        is_safe = not cautious and rtf <= SAFE_RTF and speech >= larger_chunk
        self.has_kept_up = self.has_kept_up or is_safe
        return is_safe

    def wait(self, ready: Callable[[], object]) -> bool:
        with self.changed:
            return bool(self.changed.wait_for(ready, BLOCK / 2))

    def pop(self) -> Chunk | None:
        with self.changed:
            if not self.queue:
                return None
            chunk = self.queue.popleft()
            self._count(chunk, -1)
            return chunk

    def abandon(self) -> None:
        with self.changed:
            self.abandoned = True
            self.changed.notify_all()


class Player:
    def __init__(self, device: Device, rate: int) -> None:
        self.device = device
        self.rate = rate
        self.resampler = Resampler(rate, device.rate)
        self.runs_dry_at = 0.0
        self.begun = False
        self.waited = 0  # samples of silence since the last sentence, which count towards the next pause
        self.cautious = False  # after one gap inside a sentence, only whole sentences are started
        self.unheard = deque[tuple[float, Chunk]]()  # that have gone to the device, with when each will sound

    def play(self, chunks: Iterator[Chunk]) -> Generator[Chunk, None, None]:
        """Play the chunks, yielding each when the listener gets to it. Closing this silences it."""
        feed = Feed(chunks, self.rate)
        drain = False
        try:
            while not (feed.done and not feed.queue):
                while not feed.wait(lambda: feed.can_start(self.cautious)):
                    yield from self._idle()
                yield from self._sentence(feed)
            yield from self._silence(LATENCY)  # some drivers drop their last buffer
            while self.unheard:
                time.sleep(BLOCK / 2)
                yield from self._heard()
            drain = True
        finally:
            feed.abandon()
            self.device.close(drain=drain)
        if feed.error:
            raise feed.error

    def _sentence(self, feed: Feed) -> Iterator[Chunk]:
        while True:
            while not feed.wait(lambda: feed.queue or feed.done):
                yield from self._heard()
                if self.device.continuous and time.monotonic() > self.runs_dry_at:
                    self.cautious = True
                    return
            chunk = feed.pop()
            is_end = not chunk or chunk.finishes
            if is_end:
                yield from self._write(self.resampler.flush())
                self.device.end_sentence()
                self.begun = True
            if chunk:
                self.unheard.append((min(self.runs_dry_at, time.monotonic() + self.device.holds), chunk))
                yield from self._heard()
            if is_end or not chunk:
                return
            yield from self._write(self.resampler(self._unplayed(chunk)))

    def _heard(self) -> Iterator[Chunk]:
        while self.unheard and self.unheard[0][0] <= time.monotonic():
            yield self.unheard.popleft()[1]

    def _unplayed(self, chunk: Chunk) -> Samples:
        """Its samples, less the part of a pause that has passed in waiting."""
        if chunk.is_pause:
            skip = min(self.waited, len(chunk.samples))
            self.waited -= skip
            return chunk.samples[skip:]
        if len(chunk.samples):
            self.waited = 0
        return chunk.samples

    def _idle(self) -> Iterator[Chunk]:
        yield from self._heard()
        while self.device.continuous and self.runs_dry_at < time.monotonic() + IDLE_BUFFER:
            yield from self._silence(BLOCK)
            if self.begun:
                self.waited += round(BLOCK * self.rate)

    def _silence(self, seconds: float) -> Iterator[Chunk]:
        if self.device.continuous:
            yield from self._write(np.zeros(round(seconds * self.device.rate), np.float32))

    def _write(self, samples: Samples) -> Iterator[Chunk]:
        size = round(BLOCK * self.device.rate)
        for start in range(0, len(samples), size):
            block = samples[start : start + size]
            self.runs_dry_at = max(self.runs_dry_at, time.monotonic()) + len(block) / self.device.rate
            self.device.write(block)
            yield from self._heard()
