"""Have a recognizer listen to audio of any rate and length."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import soxr

from engines.contract import Samples
from engines.recognition import Recognizer, Transcript, Word
from tts_cli.audio.pauses import pieces
from tts_cli.planning.recognizers import RecognizerChoice
from tts_cli.text.words import counterparts, written_words

Call = Callable[[Callable[[], Any]], Any]


class Listener:
    def __init__(self, choice: RecognizerChoice, recognizer: Recognizer, call: Call) -> None:
        """`call` runs a function on the thread that models run on."""
        self.choice = choice
        self.recognizer = recognizer
        self.call = call
        self.known: dict[
            object, Any
        ] = {}  # what has been found out about clips, which a server is given often

    def _clips(self, samples: Samples, rate: int) -> list[Samples]:
        own_rate = self.recognizer.sample_rate
        samples = soxr.resample(samples, rate, own_rate)
        return [samples[at.start : at.stop] for at in pieces(samples, own_rate, self.recognizer.longest)]

    def _transcribe(self, clip: Samples, language: str | None, thorough: bool = False) -> Transcript:
        return self.call(partial(self.recognizer.transcribe, clip, language, thorough=thorough))

    def transcribe(
        self, samples: Samples, rate: int, language: str | None, *, thorough: bool = False
    ) -> Transcript:
        heard = [self._transcribe(clip, language, thorough) for clip in self._clips(samples, rate)]
        return replace(heard[0], text=" ".join(filter(None, (each.text.strip() for each in heard))))

    def align(self, samples: Samples, rate: int, words: Sequence[str], language: str) -> list[Word]:
        clips = self._clips(samples, rate)
        places = self._places(clips, words, language)
        timed = []
        offset = 0.0
        for number, clip in enumerate(clips):
            own = [word for word, place in zip(words, places, strict=True) if place == number]
            found = self.call(partial(self.recognizer.align, clip, own, language)) if own else []
            timed += [Word(each.text, offset + each.start, offset + each.end) for each in found]
            offset += len(clip) / self.recognizer.sample_rate
        return timed

    def _places(self, clips: list[Samples], words: Sequence[str], language: str) -> list[int]:
        """Which clip each word is in."""
        heard = []
        for number, clip in enumerate(clips if len(clips) > 1 else ()):
            heard += [(number, word) for word in written_words(self._transcribe(clip, language).text)]
        if not heard:
            return [at * len(clips) // len(words) for at in range(len(words))]
        return [heard[at][0] for at in counterparts([word for _, word in heard], words)]
