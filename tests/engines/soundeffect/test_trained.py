"""The trained weights. A sound has no words for Whisper, so two descriptions must differ in pitch as they say."""

import numpy as np
import pytest
import soundfile

from engines.errors import DownloadError
from engines.soundeffect import PUBLISHED
from engines.storage import download, hub

pytestmark = pytest.mark.trained


def test_thunder_is_far_lower_than_birdsong(tts):
    def median_hz(description):
        done = tts("sound", description, "--seconds", 5, "--steps", 20, "--seed", 1, "-o", "a.wav")
        assert done.status == 0, done.err
        samples, rate = soundfile.read("a.wav")
        assert samples.std() > 1e-3
        power = np.cumsum(np.abs(np.fft.rfft(samples - samples.mean())) ** 2)
        return np.searchsorted(power, power[-1] / 2) * rate / len(samples)

    missing = hub.missing(PUBLISHED.files.values())
    try:
        if missing:
            download.fetch(missing, PUBLISHED.name)
    except DownloadError as error:
        pytest.skip(f"the hub does not serve these weights: {error}")
    assert median_hz("A deep rumble of distant thunder.") < 600
    assert median_hz("Small birds chirping loudly, high and clear.") > 1500
