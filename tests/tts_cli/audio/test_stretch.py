import numpy as np
import pytest

from tests.support.seeded import voiced
from tts_cli.audio.stretch import stretch

RATE = 24_000


def stretched(chunks, speed):
    return np.concatenate(list(stretch(chunks, speed, RATE)))


@pytest.mark.parametrize("speed", [0.25, 0.8, 1.5, 4])
def test_the_length_changes_and_the_pitch_and_level_do_not(speed):
    tone = np.sin(2 * np.pi * 130 * np.arange(2 * RATE) / RATE).astype(np.float32)
    out = stretched([tone], speed)
    assert len(out) == round(len(tone) / speed)
    assert np.abs(np.fft.rfft(out, 10 * RATE)).argmax() / 10 == pytest.approx(130, abs=1)
    assert out.std() == pytest.approx(tone.std(), rel=0.03)
    assert np.abs(np.diff(out[: -RATE // 5])).max() < 1.1 * np.abs(np.diff(tone)).max()


@pytest.mark.parametrize("speed", [0.25, 1.3, 4])
@pytest.mark.parametrize("seconds", [0.001, 0.7])
def test_streamed_equals_whole(speed, seconds):
    samples = voiced(seconds)
    assert np.array_equal(stretched(np.array_split(samples, 37), speed), stretched([samples], speed))
