"""A plug-in engine that speaks through Piper, and drops or repeats a clause on purpose."""

import re
from collections import Counter
from dataclasses import replace

from engines.contract import collect
from engines.piper import Piper
from tts_cli import Setting, Synthesizer


def slipped(text, kind, seed):
    """The text with one of its clauses dropped or said twice."""
    clauses = re.split(r"(?<=[,;:]) ", text)
    at = seed % len(clauses)
    if len(clauses) > 1:
        clauses[at : at + 1] = {"drop": [], "repeat": [clauses[at]] * 2, "none": [clauses[at]]}[kind]
    return " ".join(clauses)


class SlippingSynthesizer(Synthesizer):
    def __init__(self, inner):
        self.inner = inner
        self.sample_rate = inner.sample_rate
        self.tries = Counter()

    def prepare(self, speaker):
        return self.inner.prepare(speaker)

    def stream(self, segment, voice, sampling):
        kind = sampling.settings["slip"]
        if kind == "spaced":
            return self._word_by_word(segment, voice, sampling)
        self.tries[segment.spoken, kind] += 1
        if sampling.settings["always"] or self.tries[segment.spoken, kind] == 1:
            segment = replace(segment, spoken=slipped(segment.spoken, kind, segment.seed))
        return self.inner.stream(segment, voice, sampling)

    def _word_by_word(self, segment, voice, sampling):
        """With exact silences between the words, so that their times are known."""
        import numpy as np

        for word in segment.spoken.split():
            samples = collect(self.inner.stream(replace(segment, spoken=word), voice, sampling)).samples
            loud = np.flatnonzero(np.abs(samples) > 0.01)
            yield np.pad(samples[loud[0] : loud[-1]], (0, round(0.3 * self.sample_rate)))
        return True


class Slipping(Piper):
    name = "slipping"
    rank = 200
    settings = (
        *Piper.settings,
        Setting(
            "slip", str, "What happens to a clause.", "none", choices=("none", "drop", "repeat", "spaced")
        ),
        Setting("always", bool, "On every try, and not only the first.", False),
    )

    def models(self):
        return super().models()[:1]

    def load(self, model, files, runtime):
        return SlippingSynthesizer(super().load(model, files, runtime))
