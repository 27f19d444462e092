"""Kokoro's live speech, with its trained weights."""

import numpy as np
import pytest

import tts_cli
from engines import native
from tts_cli.pipeline.stages import synthesis

TEXT = "The old fisherman walked slowly down to the beach every morning before sunrise to look at his boats."


def envelope(samples):
    """In dB, every 25 ms of the first five seconds."""
    return 10 * np.log10(np.mean(samples[:120_000].reshape(-1, 600) ** 2, axis=1) + 1e-6)


@pytest.mark.slow
@pytest.mark.skipif(native.graph_executor("auto") != "native", reason="the whole graph cannot be sliced")
def test_a_first_sentence_comes_in_slices_that_keep_the_whole_one_s_timing(kokoro, monkeypatch):
    monkeypatch.setattr(synthesis, "with_head_start", lambda audio, *_: audio)  # however busy the machine is
    chunks = list(tts_cli.stream(TEXT, model=kokoro))
    whole = tts_cli.synthesize(TEXT, model=kokoro)
    live = np.concatenate([chunk.samples for chunk in chunks])
    assert 0.4 < chunks[0].seconds < 1
    assert len(live) == pytest.approx(len(whole.samples), rel=0.02)
    assert np.corrcoef(envelope(live), envelope(whole.samples))[0, 1] > 0.95
