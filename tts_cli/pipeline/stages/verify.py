"""--verify: listen to each try at a segment."""

import re

import numpy as np

from engines.contract import Samples, Segment, Stream, collect
from tts_cli.models.listener import Listener
from tts_cli.pipeline.stages.cast import Role
from tts_cli.pipeline.stages.guards import Misspoken
from tts_cli.text.spelling import Span
from tts_cli.text.spelling.rules import any_of
from tts_cli.text.word_errors import WordError, sounds_of, word_errors


class Verification:
    """Of one segment."""

    def __init__(self, listener: Listener, role: Role, segment: Segment, rate: int) -> None:
        self.listener = listener
        self.role = role
        self.segment = segment
        self.rate = rate
        self.last: Misspoken | None = None
        self.is_repeating = False  # a try has come out just as the one before it

    def check(self, stream: Stream) -> Stream:
        """It holds all the audio back until that has been heard."""
        utterance = collect(stream)
        samples = utterance.samples
        if self.last and np.array_equal(samples, self.last.samples):
            self.is_repeating = True
            raise self.last
        found, heard = self._listen(samples, thorough=False)
        if found:  # a second opinion costs less than a false alarm
            found, heard = self._listen(samples, thorough=True)
        if found:
            self.last = Misspoken(max(found).complaint, heard, samples, sum(error.size for error in found))
            raise self.last
        yield samples
        return utterance.ended

    def _listen(self, samples: Samples, *, thorough: bool) -> tuple[list[WordError], str]:
        may_differ = thorough and self.role.plan.choice.model_language == "auto"  # from the one we assumed
        language = None if may_differ else self.role.language or None
        transcript = self.listener.transcribe(samples, self.rate, language, thorough=thorough)
        heard = transcript.text
        said = Span(self._words(self.segment.written), self._words(self.segment.spoken))
        if self.role.sampling.verbatim:
            said = said._replace(spoken=self.role.say(said.written))
        sounds = sounds_of(self.segment)
        return word_errors(said, Span(heard, self.role.say(heard)), transcript.language, sounds), heard

    def _words(self, text: str) -> str:
        """Without the tags, which are performed and not said."""
        return re.sub(f"(?i){any_of(self.role.plan.choice.model.tags)}", " ", text)
