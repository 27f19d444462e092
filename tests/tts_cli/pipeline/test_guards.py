"""A take that goes on in silence."""

import numpy as np
import pytest
import soundfile

from engines.contract import Segment, collect
from tests.support.tone import said
from tts_cli.pipeline.stages.guards import Fault, until_quiet

SEGMENT = Segment("", "Twenty letters are in it.")


def take(*seconds, size=80):
    """Sound and quiet by turns, at 1 kHz, until a cap."""
    samples = np.concatenate(
        [np.full(round(each * 1000), 1e-4 if at % 2 else 0.3) for at, each in enumerate(seconds)]
    )
    yield from np.array_split(samples.astype(np.float32), max(1, len(samples) // size))
    return False


@pytest.mark.parametrize("size", [1, 80, 10**6])
@pytest.mark.parametrize(
    ("seconds", "length"), [((1.4, 30), 3.4), ((0.5, 3, 0.9, 30), 6.4), ((1.4, 1.9, 1, 30), 6.3)]
)
def test_it_ends_after_two_seconds_of_quiet_once_it_is_long_enough(seconds, length, size):
    utterance = collect(until_quiet(SEGMENT, 1000, take(*seconds, size=size)))
    assert utterance.ended and len(utterance.samples) / 1000 == pytest.approx(length, abs=0.002)


def test_half_a_sentence_is_not_accepted():
    with pytest.raises(Fault, match="fell silent"):
        collect(until_quiet(SEGMENT, 1000, take(0.7, 30)))


@pytest.mark.parametrize("output", ["a.wav", "-"])
def test_a_right_sentence_and_then_endless_silence_is_spoken(tts, tone_log, output):
    done = tts("synth", "A lingering one. The next.", "-e", "tone", "-o", output)
    assert done.status == 0 and said(tone_log) == ["A lingering one.", "The next."]
    seconds = len(done.stdout) / 32_000 if output == "-" else soundfile.info(output).duration
    assert seconds == pytest.approx(1.2 + 0.4 + 0.45 + 0.12, abs=0.05)
