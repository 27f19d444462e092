"""A model that speaks, with the voices that have been prepared for it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from engines.contract import Synthesizer
from tts_cli.models.files import with_remedy
from tts_cli.models.speakers import speaker_for, speaker_key
from tts_cli.planning.plan import Plan

if TYPE_CHECKING:
    from tts_cli.models.worker import Worker
    from tts_cli.voices.recordings import Clip

VOICES_KEPT = 4


class LoadedModel:
    def __init__(self, synthesizer: Synthesizer, memory: float, worker: Worker | None) -> None:
        self.inner = synthesizer
        self.memory = memory  # bytes, by its engine's estimate
        self.worker = worker
        self.voices: dict[str, Any] = {}  # the least recently used first

    @property
    def synthesizer(self) -> Synthesizer:
        """For use from any thread. It is made anew, as the device changes if a GPU hands over to the CPU."""
        return self.worker.hosting(self.inner) if self.worker else self.inner

    def voice(self, plan: Plan, clip: Clip | None) -> Any:
        """The plan's voice, which is cloned from `clip` if there is one."""
        return self.worker.call(self._voice, plan, clip) if self.worker else self._voice(plan, clip)

    def _voice(self, plan: Plan, clip: Clip | None) -> Any:
        key = speaker_key(plan, clip)
        if key in self.voices:
            voice = self.voices.pop(key)
        else:
            speaker = speaker_for(self.inner, plan, clip)
            with with_remedy(plan.choice):
                voice = self.inner.prepare(speaker)
        self.voices[key] = voice
        if len(self.voices) > VOICES_KEPT:
            del self.voices[next(iter(self.voices))]
        return voice
