"""A plug-in engine whose conversations are real speech, by Kokoro's voices, with each turn's place known."""

from dataclasses import replace

import numpy as np

from engines.contract import collect
from engines.kokoro import Kokoro
from tts_cli import Setting, Synthesizer

SPOKEN = []  # each conversation, as the samples of its turns


class DuetSynthesizer(Synthesizer):
    def __init__(self, inner):
        self.inner = inner
        self.sample_rate = inner.sample_rate

    def prepare(self, speaker):
        return self.inner.prepare(speaker)

    def stream(self, segment, voice, sampling):
        return self.inner.stream(segment, voice, sampling)

    def converse(self, turns, sampling):
        """The gaps are shorter than most pauses within a turn, so their length tells nothing."""
        pieces = []
        for turn in turns:
            samples = collect(self.inner.stream(turn.segment, turn.voice, sampling)).samples
            loud = np.flatnonzero(np.abs(samples) > 0.004)
            pieces.append(np.pad(samples[loud[0] : loud[-1]], round(0.06 * self.sample_rate)))
        if sampling.settings["drop"] is not None:
            del pieces[sampling.settings["drop"]]
        SPOKEN.append(pieces)
        yield np.concatenate(pieces)
        return True


class Duet(Kokoro):
    name = "duet"
    rank = 200
    yields = True
    settings = (*Kokoro.settings, Setting("drop", int, "The turn that is left out."))

    def models(self):
        return []

    def models_in(self, name, held, settings):
        return [replace(model, max_speakers=5) for model in super().models_in(name, held, settings)]

    def load(self, model, files, runtime):
        return DuetSynthesizer(super().load(model, files, runtime))
