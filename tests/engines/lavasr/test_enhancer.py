import tracemalloc

import numpy as np
import pytest
import soxr

from engines.lavasr import LavaSr
from engines.nn.backends.arrays import split
from tests.support import lavasr
from tests.support.seeded import load, snr


@pytest.fixture(scope="module")
def enhancer(tiny_lavasr):
    return load(LavaSr(), tiny_lavasr, "auto")


def enhanced(enhancer, samples, rate, size):
    extend = enhancer.extend(rate)
    return np.concatenate([*map(extend, split(samples, size)), extend.flush()])


def band(samples, low, high):
    spectrum = np.fft.rfft(samples * np.hanning(len(samples)))
    hertz = np.fft.rfftfreq(len(samples), 1 / 48_000)
    return spectrum[(low <= hertz) & (hertz < high)].view(float)


@pytest.mark.parametrize("rate", [8000, 22_050, 24_000, 44_100])
def test_the_true_band_is_kept_and_a_higher_one_is_added(enhancer, rate):
    samples = lavasr.signal(1.3, rate)
    plain, result = soxr.resample(samples, rate, 48_000), enhanced(enhancer, samples, rate, 10**6)
    assert len(result) == len(plain) and result.dtype == np.float32
    assert snr(band(plain, 0, 0.45 * rate - 500), band(result, 0, 0.45 * rate - 500)) > 40
    assert np.abs(band(result, rate / 2, 24_000)).mean() > 100 * np.abs(band(plain, rate / 2, 24_000)).mean()


@pytest.mark.parametrize("size", [97, 1920, 30_000])
def test_streamed_equals_whole(tiny_lavasr, monkeypatch, size):
    exact, samples = load(LavaSr(), tiny_lavasr), lavasr.signal(2.1, 24_000)
    streamed = enhanced(exact, samples, 24_000, size)
    monkeypatch.setattr("engines.lavasr.enhancer.BLOCK", 10**6)
    assert snr(enhanced(exact, samples, 24_000, 10**6), streamed) > 100


@pytest.mark.parametrize("length", [0, 1, 100, 384, 385, 1000])
def test_a_very_short_signal_keeps_its_length(enhancer, length):
    result = enhanced(enhancer, lavasr.signal(1, 24_000)[:length], 24_000, 50)
    assert len(result) == 2 * length and np.isfinite(result).all()


def test_memory_does_not_grow_with_the_signal(enhancer):
    extend, second = enhancer.extend(24_000), lavasr.signal(1, 24_000)
    tracemalloc.start()
    held = []
    for _ in range(8):
        extend(second)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[1] < second.nbytes
