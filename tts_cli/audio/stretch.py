"""Change the pace and keep the pitch, as the audio streams (waveform-similarity overlap-add)."""

from collections.abc import Iterable, Iterator

import numpy as np

from engines.contract import Samples

HOP, SEARCH = 0.015, 0.010  # seconds; the search spans one period of the lowest voice


def stretch(chunks: Iterable[Samples], speed: float, rate: int) -> Iterator[Samples]:
    """The output is len / speed long, and the same however the input is cut."""
    if speed == 1:
        yield from chunks
        return
    stretcher = Stretcher(speed, rate)
    yield from filter(len, map(stretcher, chunks))
    yield from filter(len, [stretcher.flush()])


class Stretcher:
    """For one stream."""

    def __init__(self, speed: float, rate: int) -> None:
        self.speed = speed
        self.hop = round(HOP * rate)
        self.search = round(SEARCH * rate)
        self.fade = (0.5 - 0.5 * np.cos(np.pi * np.arange(self.hop) / self.hop)).astype(np.float32)
        self.held = np.zeros(0, np.float32)  # input still needed
        self.origin = 0  # the position of its first sample
        self.received = 0
        self.made = 0
        self.follow = 0  # where the last piece would go on

    def __call__(self, samples: Samples) -> Samples:
        if self.speed == 1:
            return samples
        self.held = np.concatenate([self.held, samples])
        self.received += len(samples)
        return self._pieces(is_last=False)

    def flush(self) -> Samples:
        self.held = np.pad(self.held, (0, 6 * self.hop + 2 * self.search))
        return self._pieces(is_last=True)

    def _lowest(self) -> int:
        """Where the search for the next piece starts."""
        return max(0, round(self.made * self.speed) - self.search)

    def _pieces(self, *, is_last: bool) -> Samples:
        hop = self.hop
        pieces = [np.zeros(0, np.float32)]
        while (wanted := round(self.received / self.speed) - self.made) > 0:
            reach = max(self._lowest() + 2 * self.search, self.follow) + 2 * hop
            if not is_last and (reach > self.received or wanted < hop):
                break
            pieces.append(self._piece()[:wanted])
            self.made += len(pieces[-1])
        drop = min(self.follow, self._lowest(), self.received) - self.origin
        self.held = self.held[drop:]
        self.origin += drop
        return np.concatenate(pieces)

    def _piece(self) -> Samples:
        hop = self.hop
        low = self._lowest()
        natural = self.held[self.follow - self.origin :][: 2 * hop]
        region = self.held[low - self.origin :][: 2 * hop + 2 * self.search]
        energy = np.convolve(np.square(region), np.ones(2 * hop, np.float32), "valid")
        best = int(np.argmax(np.correlate(region, natural) / np.sqrt(energy + 1e-6))) if self.made else 0
        self.follow = low + best + hop
        return natural[:hop] * (1 - self.fade) + region[best : best + hop] * self.fade
