"""Bring a recording to a loudness, as ITU-R BS.1770 measures it, without holding it in memory."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from engines import notices
from engines.contract import Samples
from tts_cli.audio.blocks import rows
from tts_cli.audio.limiter import limited

CEILING = 10 ** (-1.5 / 20)  # leaves room for the peaks between samples
REACH = 0.008  # seconds; a slower limiter could not reach the loudness of a podcast
# The standard's two filters at 48 kHz, as numerator and denominator: a shelf, and a high pass.
K_WEIGHTING = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)


def measure(chunks: Iterable[Samples], rate: int) -> float:
    """Integrated loudness in LUFS. The weighting is applied to the spectrum of each 100 ms."""
    size = round(rate / 10)
    z = np.exp(2j * np.pi * np.minimum(np.abs(np.fft.fftfreq(size, 1 / rate)), 24_000) / 48_000)
    gain = np.prod([np.abs(np.polyval(b, z) / np.polyval(a, z)) ** 2 for b, a in K_WEIGHTING], 0)
    powers = np.concatenate(
        [[], *(np.abs(np.fft.fft(each)) ** 2 @ gain / size**2 for each in rows(chunks, size))]
    )
    blocks: NDArray[np.floating] = (
        np.convolve(powers, np.full(4, 0.25), "valid") if len(powers) > 3 else powers
    )
    blocks = blocks[blocks > 10 ** (-6.93)]  # the gate at -70 LUFS
    if not len(blocks):
        return -math.inf
    return -0.691 + 10 * math.log10(blocks[blocks > blocks.mean() / 10].mean())


def normalised(read: Callable[[], Iterable[Samples]], rate: int, target: float) -> Iterator[Samples]:
    """`read` gives the recording afresh at each call. Peaks that would clip are turned down smoothly."""
    short = target - measure(read(), rate)
    if short == math.inf:
        yield from read()
        return

    def scaled(decibels: float) -> Iterator[Samples]:
        return limited(read(), rate, decibels, 20 * math.log10(CEILING), reach=REACH)

    decibels = 0.0
    for _ in range(5):  # the limiter takes some of the gain back
        decibels += short
        short = target - measure(scaled(decibels), rate)
        if abs(short) < 0.1:
            break
    if abs(short) > 1:
        notices.warn(
            "output",
            f"The loudness is {target - short:.1f} LUFS. Any nearer to --loudness {target:g} would distort.",
        )
    yield from scaled(decibels)
