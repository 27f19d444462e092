import numpy as np
import pytest

import tts_cli
from tts_cli.audio.loudness import measure
from tts_cli.audio.trim import LEAD, TAIL, trim


@pytest.mark.parametrize("quiet", [0, 10, 3000])
@pytest.mark.parametrize("parts", [1, 37])
def test_any_quiet_becomes_the_same_margins(quiet, parts):
    samples = np.pad(np.full(500, 0.5, np.float32), quiet)
    trimmed = np.concatenate(list(trim(np.array_split(samples, parts), 1000)))
    assert len(trimmed) == 500 + round(1000 * (LEAD + TAIL))
    assert np.flatnonzero(trimmed)[0] == pytest.approx(1000 * LEAD, abs=1)


def trimmed(samples, rate, parts=1):
    return np.concatenate(list(trim(np.array_split(samples, parts), rate)))


def soft_edged(gain):
    """Its first 0.2 s and last 0.3 s are 30 dB down, as an f or a th is."""
    envelope = np.repeat([0, 0.015, 0.5, 0.015, 0], [3000, 1600, 4000, 2400, 3000])
    return (gain * envelope * np.sin(np.arange(len(envelope)))).astype(np.float32)


@pytest.mark.parametrize("gain", [1, 0.2, 0.05])
def test_a_quiet_voice_keeps_its_soft_edges(gain):
    assert len(trimmed(soft_edged(gain), 8000)) / 8000 == pytest.approx(1 + LEAD + TAIL, abs=0.002)


@pytest.mark.parametrize("seed", range(20))
def test_the_result_is_the_same_however_it_is_cut(seed):
    random = np.random.default_rng(seed)
    envelope = np.repeat(10 ** random.uniform(-5, -0.5, 12), random.integers(1, 400, 12))
    samples = (envelope * random.standard_normal(len(envelope))).astype(np.float32)
    given = samples.copy()
    assert np.array_equal(trimmed(samples, 1000, 1), trimmed(samples, 1000, random.integers(2, 300)))
    assert np.array_equal(samples, given)


def test_real_speech_at_36_lufs_down_loses_nothing(piper):
    for text in ("Fifth, the thief fled.", "How thoughtful of Seth.", "Huff and puff.", "The path's depth."):
        audio = tts_cli.synthesize(text, engine="piper", seed=1, verbatim=True)
        rate = audio.sample_rate
        quiet = audio.samples * 10 ** ((-36 - measure([audio.samples], rate)) / 20)
        assert len(trimmed(quiet, rate)) >= len(trimmed(audio.samples, rate)) - 0.03 * rate, text
