"""Play a tape, and put any waiting between sentences. Any thread may pause it, move it or change its pace.

Synthesis is on the tape's thread and the device on the caller's, so that Ctrl-C is seen at once.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engines.contract import Samples
from tts_cli.audio.resample import Resampler
from tts_cli.audio.stretch import Stretcher
from tts_cli.pipeline.chunks import Caption, Chunk
from tts_cli.playback.devices import LATENCY, Device
from tts_cli.playback.queue import Ticket
from tts_cli.playback.speaker import BLOCK, Speaker
from tts_cli.playback.tape import Clip, Tape

POLL = BLOCK / 2
REWIND = 0.03  # seconds that are played again after a cut, as a device is a little behind the clock
FADE = 0.005  # seconds


class _Steered(Exception):
    """What is in the device is no longer what the listener wants."""


@dataclass(frozen=True)
class _Spot:
    caption: Caption
    sample: int = 0  # of its clip
    given: int = 0  # how many of its chunks the listener has got to


class Player:
    def __init__(self, device: Device, tape: Tape, ticket: Ticket | None = None) -> None:
        """With a `ticket`, it gives up its turn while it is paused."""
        self.tape = tape
        self.ticket = ticket
        self.speaker = Speaker[tuple[_Spot, Chunk | None]](device)
        self.watchers: list[Callable[[], object]] = []  # called on the playing thread, many times a second
        self.lock = threading.Lock()
        self.steered = threading.Event()
        self.is_paused = False
        self.is_silent = False  # the pause has taken effect
        self.is_starved = False  # it has played all the text that has come
        self.pace = 1.0  # of playing, over that of the tape
        self.target: Caption | None = None  # of a move that is still to be made
        self.spot: _Spot | None = None  # what is being heard
        self.cuts = 0  # how often it has been steered
        self.moves = 0  # and how often to another place
        self.waited = 0.0  # seconds of silence since the last speech, which count towards a pause
        self.cautious = not device.continuous  # only whole sentences are started, as after a gap inside one

    @property
    def caption(self) -> Caption | None:
        """The segment that is being heard, or would be next."""
        with self.lock:
            return self.target or self.reached

    @property
    def reached(self) -> Caption | None:
        """The same, without a move that is still to be made."""
        return self.spot.caption if self.spot else self.tape.cursor

    def steer(
        self, *, is_paused: bool | None = None, pace: float | None = None, to: Caption | None = None
    ) -> None:
        with self.lock:
            before = self.is_paused, self.pace
            self.is_paused = self.is_paused if is_paused is None else is_paused
            self.pace = pace or self.pace
            self.target = to or self.target
            if to or before != (self.is_paused, self.pace):
                self.steered.set()

    def play(self) -> Generator[Chunk, None, None]:
        """Yield each chunk when the listener gets to it. Closing this silences it."""
        drain = False
        try:
            while not drain:
                try:
                    yield from self._play_on()
                    drain = True
                except _Steered:
                    self.speaker.cut()
                    self.cuts += 1
        finally:
            self.tape.abandon()
            self.speaker.device.close(drain=drain)
        if self.tape.error:
            raise self.tape.error

    def _play_on(self) -> Iterator[Chunk]:
        tape = self.tape
        spot = self._new_spot()
        yield from self._take_turn()
        yield from self._until(lambda: tape.cursor or tape.end == 0)
        caption = spot.caption if spot else tape.cursor
        index = caption.index if caption else 0
        while clip := (yield from self._clip(index)):
            start = spot or _Spot(clip.caption)
            tape.move(clip.caption, start.sample)
            yield from self._play_clip(clip, start)
            spot = None
            index += 1
        if self.speaker.device.continuous:  # some drivers drop their last buffer
            yield from self._write(self.speaker.silence(LATENCY))
        while self.speaker.unheard:
            time.sleep(POLL)
            yield from self._tick()

    def _new_spot(self) -> _Spot | None:
        """Where to go on from."""
        with self.lock:
            self.steered.clear()
            if self.target:
                self.spot = _Spot(self.target)
                self.moves += 1
            elif self.spot and not self.is_silent:
                self.spot = replace(
                    self.spot, sample=max(0, self.spot.sample - round(REWIND * self.tape.rate))
                )
            self.target = None
            self.is_silent = self.is_paused
        self.waited = 0.0
        self.is_starved = False
        if self.spot:
            self.tape.move(self.spot.caption, self.spot.sample)
        return self.spot

    def _take_turn(self) -> Iterator[Chunk]:
        """A pause ends only by steering."""
        if self.ticket:
            self.ticket.set_paused(self.is_silent)
        while self.is_silent or (self.ticket and not self.ticket.has_turn()):
            self.steered.wait(BLOCK)
            yield from self._tick()

    def _clip(self, index: int) -> Generator[Chunk, None, Clip | None]:
        """None after the text's last."""
        tape = self.tape
        yield from self._until(lambda: index in tape.clips or index >= tape.end)
        return tape.clips.get(index)

    def _can_start(self, clip: Clip, sample: int) -> bool:
        if clip.is_finished or clip.is_closed or self.tape.is_full:
            return True
        speech = min(clip.speech, clip.samples - sample) / self.tape.rate
        is_ahead = clip.caption.has_head_start and speech > 0 and self.pace <= 1
        return not self.cautious and (is_ahead or self.tape.throughput.keeps_up(speech, self.pace))

    def _play_clip(self, clip: Clip, start: _Spot) -> Iterator[Chunk]:
        yield from self._until(lambda: self._can_start(clip, start.sample))
        device = self.speaker.device
        stretcher = Stretcher(self.pace, self.tape.rate)
        resampler = Resampler(self.tape.rate, device.rate)
        spot = start  # of what is written next
        end = 0  # of the chunks so far
        number = 0
        while chunk := (yield from self._chunk(clip, number, end)):
            number += 1
            samples = chunk.samples[max(0, start.sample - end) :]
            if 0 < start.sample - end < len(chunk.samples):
                samples = _faded_in(samples, self.tape.rate)
            end += len(chunk.samples)
            if chunk.finishes:
                rest = np.concatenate([resampler(stretcher.flush()), resampler.flush()])
                spot = yield from self._speak(rest, spot)
                yield from self._end_sentence()
            if number > spot.given:
                spot = replace(spot, given=number)
                self.speaker.label((spot, chunk))
            if chunk.is_pause:
                spot = yield from self._speak(self._rest_of_pause(len(samples)), spot)
                spot = replace(spot, sample=max(end, start.sample))
            elif len(samples):
                self.waited = 0.0
                spot = yield from self._speak(resampler(stretcher(samples)), spot)
            yield from self._tick()

    def _chunk(self, clip: Clip, number: int, sample: int) -> Generator[Chunk, None, Chunk | None]:
        """None after the clip's last. `sample` is where it would start."""

        def is_known() -> bool:
            return number < len(clip.chunks) or clip.is_closed

        self.tape.move(clip.caption, sample)
        while not (clip.is_finished or self.tape.wait(is_known, POLL)):
            yield from self._tick()
            if self.speaker.has_run_dry:
                self.cautious = True
                yield from self._until(lambda: self._can_start(clip, sample))
        while not self.tape.wait(is_known, POLL):  # the pause is not known until more text comes
            self.is_starved = not self.speaker.unheard
            yield from self._idle()
        self.is_starved = False
        return clip.chunks[number] if number < len(clip.chunks) else None

    def _rest_of_pause(self, samples: int) -> Samples:
        """Less the part of it that has passed in waiting."""
        seconds = samples / self.tape.rate / self.pace
        passed = min(self.waited, seconds)
        self.waited -= passed
        return self.speaker.silence(seconds - passed)

    def _end_sentence(self) -> Iterator[Chunk]:
        self.speaker.device.end_sentence()
        while self.speaker.device.is_busy():
            time.sleep(POLL)
            yield from self._tick()

    def _speak(self, samples: Samples, spot: _Spot) -> Generator[Chunk, None, _Spot]:
        """They are at the device's rate. Returns the spot after them."""
        step = self.pace * self.tape.rate / self.speaker.device.rate
        for block in self.speaker.blocks(samples):
            self.speaker.label((spot, None))
            yield from self._write(block)
            spot = replace(spot, sample=spot.sample + round(len(block) * step))
        return spot

    def _write(self, samples: Samples) -> Iterator[Chunk]:
        for block in self.speaker.blocks(samples):
            self.speaker.write(block)
            yield from self._tick()

    def _until(self, ready: Callable[[], object]) -> Iterator[Chunk]:
        while not self.tape.wait(ready, POLL):
            yield from self._idle()

    def _idle(self) -> Iterator[Chunk]:
        yield from self._tick()
        seconds = self.speaker.idle()
        self.waited += seconds if self.spot or self.speaker.unheard else 0.0

    def _tick(self) -> Iterator[Chunk]:
        for spot, chunk in self.speaker.heard():
            self.spot = spot
            if chunk:
                yield chunk
        for watcher in self.watchers:
            watcher()
        if self.steered.is_set():
            raise _Steered


def _faded_in(samples: Samples, rate: int) -> Samples:
    ramp = np.arange(len(samples), dtype=np.float32) / np.float32(FADE * rate)
    return samples * np.minimum(ramp, 1)
