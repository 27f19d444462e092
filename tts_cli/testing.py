"""The conformance suite, for pytest. Subclass `Conformance` in a test module, and set `options`."""

import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engines.contract import Samples, Sampling, Segment, Synthesizer, collect
from engines.languages import parse
from tts_cli.config.settings import Settings
from tts_cli.models.fetch import Fetcher
from tts_cli.models.speakers import clip_of, sampling_of
from tts_cli.models.store import ModelStore
from tts_cli.planning.plan import Plan, make_plan

__all__ = ["Conformance"]


class _Loaded(NamedTuple):
    synthesizer: Synthesizer
    voice: Any
    sampling: Sampling


class Conformance:
    """What tts relies on in every engine."""

    options: Mapping[str, Any]  # as for `tts_cli.synthesize`, such as {"engine": "mine"}
    texts = ("The kettle is boiling in the kitchen.", "Please close the window.", "Thank you for waiting.")
    _store = ModelStore()

    def _plan(self) -> Plan:
        return Fetcher().plan(make_plan(Settings.of(self.options)))

    def _loaded(self) -> _Loaded:
        plan = self._plan()
        model = self._store.model(plan)
        return _Loaded(model.synthesizer, model.voice(plan, clip_of(plan)), sampling_of(plan))

    def _segments(self) -> list[Segment]:
        return [Segment(text, text, seed=2**62 + at) for at, text in enumerate(self.texts)]

    def _say(self, segment: Segment) -> Samples:
        own = self._loaded()
        return collect(own.synthesizer.stream(segment, own.voice, own.sampling)).samples

    def test_the_description_imports_nothing_heavy(self) -> None:
        code = "import sys; from engines import registry; registry.get(sys.argv[1]).models(); print(*sys.modules)"
        modules = subprocess.check_output(
            [sys.executable, "-c", code, self._plan().choice.engine.name], text=True
        )
        assert not {"numpy", "torch", "onnxruntime"} & set(modules.split()), "import these in load()"

    def test_every_listed_name_can_be_asked_for(self) -> None:
        engine = self._plan().choice.engine
        assert engine.summary and engine.models() and engine.max_chars > engine.min_chars
        for model in engine.models():
            assert model.name in [found.name for found in engine.find_models(model.name.upper(), {})]
            assert model.languages and all(parse(tag) == tag for tag in model.languages), model.languages
            assert model.accepts <= {"speaker_file", "speaker_text", "instruct"}
            assert model.requires is None or model.requires in model.accepts
            for voice in model.voices:
                assert ":" not in voice.name and engine.find_voice(model, voice.name.upper()) == voice
        for setting in engine.settings:
            assert setting.default is None or setting.parse(setting.default, setting.name) == setting.default

    def test_a_stream_is_mono_float32_and_says_whether_it_ended(self) -> None:
        own, peak = self._loaded(), 0.0
        stream = own.synthesizer.stream(self._segments()[0], own.voice, own.sampling)
        try:
            while True:
                chunk = next(stream)
                assert chunk.dtype == np.float32 and chunk.ndim == 1 and np.isfinite(chunk).all()
                peak = max(peak, np.abs(chunk).max(initial=0))
        except StopIteration as stop:
            assert isinstance(stop.value, bool), "stream() must return True, or False if it was capped"
        assert 0 < peak < 8, "samples are on a scale of -1 to 1"

    def test_a_seed_repeats_its_audio_after_other_work(self) -> None:
        first, second, _ = self._segments()
        before, own = self._say(first), self._loaded()
        with closing(own.synthesizer.stream(second, own.voice, own.sampling)) as abandoned:
            next(abandoned)
        assert np.array_equal(self._say(first), before)

    def test_two_streams_can_take_turns(self) -> None:
        first, second, _ = self._segments()
        own = self._loaded()
        stream = own.synthesizer.stream(first, own.voice, own.sampling)
        opening = next(stream).copy()
        self._say(second)
        assert np.array_equal(np.concatenate([opening, collect(stream).samples]), self._say(first))

    def test_a_segment_sounds_the_same_among_others(self) -> None:
        own, segments = self._loaded(), self._segments()
        together = list(own.synthesizer.synthesize(segments, own.voice, own.sampling))
        for segment, utterance in zip(segments, together, strict=True):
            assert np.array_equal(utterance.samples, self._say(segment))

    def test_odd_text_and_the_longest_segment_are_taken(self) -> None:
        segment, longest = self._segments()[0], self._plan().choice.engine.max_chars
        odd = "--help [[a]] <b> {0} %s $(true) `x` 'é' \"q\" \\n; 🙂 end"
        for text in (odd, "a", (f"{segment.spoken[:-1]} " * longest)[:longest]):
            samples = self._say(replace(segment, written=text, spoken=text))
            assert len(samples) and np.isfinite(samples).all(), text
