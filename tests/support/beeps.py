"""Plug-ins that speak and hear a code of one beep a character, so that every word's place is known exactly."""

import os
import re
from pathlib import Path

from engines.recognition import Recognizer, RecognizerFamily, Transcript, Word
from tts_cli import Engine, Model, Setting, Synthesizer, Voice

RATE = 16_000
BEEP = 800  # samples. A space is as long, and silent
LOWEST, STEP = 400, 40  # Hz
ALPHABET = "".join(map(chr, range(33, 127))) + "—é你好世界早上今天下雨了，。"


def beeps(text, level=0.3):
    import numpy as np

    times = (np.arange(BEEP) + 0.5) / RATE
    pitches = [0 if char.isspace() else LOWEST + STEP * ALPHABET.index(char) for char in text]
    return np.concatenate([level * np.sin(2 * np.pi * pitch * times) for pitch in pitches]).astype(np.float32)


def decoded(samples):
    """Each run of beeps, as a word."""
    import numpy as np

    loud = np.flatnonzero(np.abs(samples) > 0.01)
    for run in np.split(loud, np.flatnonzero(np.diff(loud) > BEEP / 2) + 1) if len(loud) else ():
        starts = run[0] + BEEP * np.arange(round((run[-1] - run[0]) / BEEP))
        pitches = [np.abs(np.fft.rfft(samples[at : at + BEEP], RATE)).argmax() for at in starts]
        text = "".join(ALPHABET[round((pitch - LOWEST) / STEP) % len(ALPHABET)] for pitch in pitches)
        yield Word(text, run[0] / RATE, run[-1] / RATE)


def log(kind, text=""):
    with open(os.environ["BEEPS_LOG"], "a") as file:
        print(kind, os.getpid(), text, file=file)


def logged(kind):
    path = Path(os.environ["BEEPS_LOG"])
    rows = [line.split(" ", 2) for line in path.read_text().splitlines()] if path.exists() else []
    return [text for each, _, text in rows if each == kind]


class BeepSynthesizer(Synthesizer):
    sample_rate = RATE

    def encode(self, clip, transcript, verbatim):
        import numpy as np

        log("cloned", f"{len(clip) / RATE:.1f} {transcript}")
        return {"xvector": np.ones(4, np.float32)}

    def stream(self, segment, voice, sampling):
        """Only a text of three clauses or more is spoken wrongly."""
        slips = (sampling.settings["slips"] or "").split(",")
        tried = logged("said").count(segment.spoken)
        slip = slips[min(tried, len(slips) - 1)]
        log("said", segment.spoken)
        clauses = re.split(r"(?<=,) |(?<=，)", segment.spoken)
        if len(clauses) > 2:
            babble = "lorem ipsum dolor sit amet " * 2
            middles = {"drop": [], "repeat": [clauses[1]] * 2, "babble": [clauses[1], babble]}
            clauses[1:2] = middles.get(slip, clauses[1:2])
        level = 0.3 if sampling.settings["steady"] else 0.3 + segment.seed % 1000 / 10_000
        yield from beeps(f"  {' '.join(clauses)}  ", level).reshape(-1, BEEP)
        return True


class Beeps(Engine):
    name = "beeps"
    summary = "Beeps."
    rank = 200
    max_chars = 1000
    settings = (
        Setting("slips", str, "For each try: drop, repeat, babble or none. The last goes on."),
        Setting("steady", bool, "The seed changes nothing.", False),
    )

    def models(self):
        takes = frozenset({"speaker_file", "speaker_text"})
        return [Model("beep", ("en", "zh", "hi"), "MIT", {}, (Voice("beep", "en"),), takes)]

    def load(self, model, files, runtime):
        return BeepSynthesizer()


class TalkSynthesizer(BeepSynthesizer):
    def converse(self, turns, sampling):
        slips = (sampling.settings["slips"] or "").split(",")
        slip = slips[min(len(logged("talked")), len(slips) - 1)]
        log("talked", " ".join(f"[{turn.voice.voice}] {turn.segment.spoken}" for turn in turns))
        text = "  ".join(turn.segment.spoken for turn in turns)
        yield beeps(
            f"  {text.replace('lighthouse, ', 'lighthouse, ' * 2) if slip == 'repeat' else text}  ",
            0.3 + turns[0].segment.seed % 1000 / 10_000,
        )
        return slip != "babble"


class Talk(Beeps):
    name = "talk"
    max_conversation_chars = 150

    def models(self):
        voices = tuple(Voice(name, "en") for name in ("tic", "tac", "toe", "tum"))
        return [Model("talk", ("en",), "MIT", {}, voices, max_speakers=3)]

    def load(self, model, files, runtime):
        return TalkSynthesizer()


class BeepRecognizer(Recognizer):
    sample_rate = RATE
    longest = 30.0

    def transcribe(self, clip, language, *, thorough=False):
        assert len(clip) <= self.longest * RATE
        text = " ".join(word.text for word in decoded(clip))
        log("thorough" if thorough else "heard", text)
        is_careless = "mumble" in text and not thorough
        return Transcript("" if is_careless else text, language or "en", 0.5 if "slurred" in text else 1)

    def align(self, clip, words, language):
        """Within a run of beeps, each character has its own."""
        starts = [run.start + at * BEEP / RATE for run in decoded(clip) for at in range(len(run.text))]
        text = "".join(run.text for run in decoded(clip))
        timed = []
        at = 0
        for word in words:
            at = text.index(word, at)
            timed.append(Word(word, starts[at], starts[at + len(word) - 1] + BEEP / RATE))
            at += len(word)
        return timed


class Ear(RecognizerFamily):
    name = "ear"
    summary = "Hears beeps."
    rank = 0

    def models(self):
        return [Model("ear", ("en", "zh"), "MIT", {}), Model("keen-ear", ("en", "hi"), "MIT", {})]

    def load(self, model, files, runtime):
        log("loaded")
        return BeepRecognizer()
