"""Write to a sound device a block at a time, and know by the clock what of it has been heard."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from engines.contract import Samples
from tts_cli.playback.devices import Device

T = TypeVar("T")
BLOCK = 0.02  # seconds written at a time
IDLE_BUFFER = 0.1  # seconds of silence kept in the device while waiting


class Speaker(Generic[T]):
    def __init__(self, device: Device) -> None:
        self.device = device
        self.runs_dry_at = 0.0
        self.unheard = deque[tuple[float, T]]()  # labels, with when the listener gets to each

    def label(self, label: T) -> None:
        """For what is written next."""
        self.unheard.append((min(self.runs_dry_at, time.monotonic() + self.device.holds), label))

    def heard(self) -> Iterator[T]:
        while self.unheard and self.unheard[0][0] <= time.monotonic():
            yield self.unheard.popleft()[1]

    def blocks(self, samples: Samples) -> Iterator[Samples]:
        size = round(BLOCK * self.device.rate)
        return (samples[start : start + size] for start in range(0, len(samples), size))

    def write(self, block: Samples) -> None:
        now = time.monotonic()
        due = min(max(self.runs_dry_at, now), now + self.device.holds)  # its clock and ours drift apart
        self.runs_dry_at = due + len(block) / self.device.rate
        self.device.write(block)

    def silence(self, seconds: float) -> Samples:
        return np.zeros(round(seconds * self.device.rate), np.float32)

    def idle(self) -> float:
        """Keep the device running. Returns the seconds of silence that this took."""
        seconds = 0.0
        wanted = time.monotonic() + IDLE_BUFFER
        while self.device.continuous and self.runs_dry_at < wanted:
            self.write(self.silence(BLOCK))
            seconds += BLOCK
        return seconds

    @property
    def has_run_dry(self) -> bool:
        return self.device.continuous and time.monotonic() > self.runs_dry_at

    def cut(self) -> None:
        """Drop what has not been heard, and let go of the device."""
        self.device.close(drain=False)
        self.runs_dry_at = 0.0
        self.unheard.clear()
