"""A script in two Piper voices and a Kokoro voice, with their trained weights."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.hearing import SENTENCES, hear_together, word_errors, words
from tests.support.processes import until
from tts_cli.audio.loudness import measure

CAST = {"ALICE": "en_US-ljspeech-medium", "ROBERT": "en_US-john-medium", "CAROL": "af_heart"}
LINES = SENTENCES[:15]
RATE = 24_000


def pitch(samples):
    """The median over the voiced frames, by autocorrelation."""
    lags = []
    for frame in samples[: len(samples) // 1200 * 1200].reshape(-1, 1200):
        likeness = np.correlate(frame, frame, "full")[len(frame) - 1 :]
        lag = RATE // 400 + likeness[RATE // 400 : RATE // 65].argmax()
        if likeness[lag] > 0.5 * likeness[0] > 0.01:
            lags.append(lag)
    return RATE / np.median(lags)


@pytest.mark.slow
def test_each_line_is_heard_in_its_own_voice_and_a_killed_run_resumes(shell, tts, kokoro):
    Path("play.txt").write_text("".join(map("{}: {}\n".format, list(CAST) * 5, LINES)))
    arguments = "synth", "-f", "play.txt", "-m", kokoro, "--seed", 1
    arguments += tuple(f"--cast={label}={voice}" for label, voice in CAST.items())
    assert tts(*arguments, "-o", "a.wav", "--subtitles", "a.vtt").status == 0
    samples, rate = soundfile.read("a.wav", dtype="float32")
    times = re.findall(r"00:00:(\S+) --> 00:00:(\S+)", Path("a.vtt").read_text())
    lines = [samples[int(float(start) * rate) : int(float(end) * rate)] for start, end in times]
    assert rate == RATE and np.abs(samples).max() < 0.99

    heard = hear_together(lines, rate)
    assert word_errors(LINES, heard) < 0.05
    assert not set(words(" ".join(CAST))) & set(words(" ".join(heard)))
    levels = [measure(lines[at::3], rate) for at in range(3)]
    assert max(levels) - min(levels) < 1.5
    for at, voice in enumerate(CAST.values()):
        model = ("-m", kokoro) if voice == "af_heart" else ()
        flags = "-v", voice, *model, "--seed", 2, "--sample-rate", RATE
        tts("synth", " ".join(LINES[at::3]), *flags, "-o", "alone.wav")
        alone = pitch(soundfile.read("alone.wav")[0])
        assert [pitch(line) for line in lines[at::3]] == pytest.approx([alone] * 5, rel=0.25)
    assert max(map(pitch, lines[1::3])) < 0.9 * min(map(pitch, lines[0::3] + lines[2::3]))

    with shell.start(*arguments, "-o", "b.wav", stderr=subprocess.DEVNULL) as run:
        until(lambda: len(list(Path().glob("b.wav.partial/*.take"))) > 5)
        run.kill()
    assert not Path("b.wav").exists()
    assert tts(*arguments, "-o", "b.wav", "--resume").status == 0
    assert Path("b.wav").read_bytes() == Path("a.wav").read_bytes()
