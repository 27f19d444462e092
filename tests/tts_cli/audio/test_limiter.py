import numpy as np
import pytest

from tts_cli.audio.limiter import limited, true_levels

RATE = 44_100


def through(chunks, decibels=0.0, **options):
    return np.concatenate([np.zeros(0), *limited(chunks, RATE, decibels, -6.0, reach=0.02, **options)])


@pytest.mark.parametrize("size", [0, 1, 87, 3697, 176_000, 176_001, 400_000])
def test_no_sample_passes_the_ceiling_however_the_stream_is_cut(size):
    samples = np.random.default_rng(size).laplace(0, 0.1, size).astype(np.float32)
    whole = through([samples], 6.0)
    assert len(whole) == size and np.abs(whole).max(initial=0) <= 10 ** (-6 / 20) + 1e-6
    assert np.allclose(through(np.array_split(samples, 37), 6.0), whole, atol=1e-6)


def test_only_what_is_near_a_peak_is_turned_down():
    samples = np.full(RATE, 0.1, np.float32)
    samples[RATE // 2] = 1
    changed = np.flatnonzero(np.abs(through([samples]) - samples) > 1e-6) / RATE
    assert 0.455 < changed[0] < 0.47 and 0.53 < changed[-1] < 0.545


def test_a_low_voice_is_not_distorted():
    samples = np.sin(2 * np.pi * 60 * np.arange(2 * RATE) / RATE).astype(np.float32)
    spectrum = np.abs(np.fft.rfft(through([samples])[RATE // 2 :][:RATE])) ** 2
    assert 10 * np.log10(np.delete(spectrum, 60).sum() / spectrum[60]) < -70


def test_a_peak_between_samples_counts_as_a_true_peak():
    samples = (np.hanning(RATE) * np.sin(np.pi / 2 * np.arange(RATE) + np.pi / 4)).astype(np.float32)
    peaks = [true_levels(through([samples], true_peaks=each)).max() for each in (False, True)]
    assert 20 * np.log10(peaks) == pytest.approx([-3, -6], abs=0.05)
