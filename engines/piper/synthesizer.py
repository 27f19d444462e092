"""Piper's phonemizer and graph behind the engine contract."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from piper import PiperConfig, PiperVoice

from engines.contract import Runtime, Sampling, Segment, Speaker, Stream, Synthesizer
from engines.errors import ModelError
from engines.piper import phonemes, speaker_number
from engines.piper.graph import NOISE
from engines.piper.network import open_network

NOISE_PER_PHONEME = 192 * 4  # latent channels, times more frames than an average phoneme lasts
FIRST = 24  # latent frames, of about 12 ms, in a live chunk
GROWTH = 3
LARGEST = 648
SMALLEST_LAST = 28


def _live_chunks(total: int) -> Iterator[range]:
    start = 0
    size = FIRST
    while start < total:
        end = start + size if start + size + SMALLEST_LAST < total else total
        yield range(start, end)
        start = end
        size = min(size * GROWTH, LARGEST)


class PiperSynthesizer(Synthesizer):
    def __init__(self, graph: Path, config: dict[str, Any], runtime: Runtime) -> None:
        self.network = open_network(graph, runtime)
        self.device = "cuda" if runtime.device == "cuda" else "cpu"
        self.precision = self.network.format
        self.piper = PiperVoice(self.network.front, PiperConfig.from_dict(config))
        self.sample_rate = self.piper.config.sample_rate
        inputs = {each.name for each in self.piper.session.get_inputs()}
        expected = {"input", "input_lengths", "scales", NOISE}
        if config["num_speakers"] > 1:
            expected.add("sid")
        if inputs != expected:
            raise ModelError(f"{graph} is not the Piper voice that its config describes.")

    def prepare(self, speaker: Speaker) -> dict[str, Any]:
        """The graph's inputs that depend on the speaker."""
        config = self.piper.config
        if config.num_speakers <= 1:
            return {}
        name = (speaker.voice or "").partition("/")[2]
        number = speaker_number(name, config.speaker_id_map, config.num_speakers)
        return {"sid": np.array([config.default_speaker_id if number is None else number], np.int64)}

    def stream(self, segment: Segment, voice: dict[str, Any], sampling: Sampling) -> Stream:
        random = np.random.default_rng(segment.seed)
        for symbols in phonemes.sentences(self.piper, segment):
            ids = self.piper.phonemes_to_ids(symbols)
            inputs = {
                "input": np.array([ids], np.int64),
                "input_lengths": np.array([len(ids)], np.int64),
                "scales": self._scales(sampling),
                NOISE: random.standard_normal(len(ids) * NOISE_PER_PHONEME, np.float32),
            }
            sentence = self.network(inputs | voice)
            if sampling.settings["normalize"]:
                samples = sentence.sound(range(sentence.frames))
                yield samples / max(np.abs(samples).max(), 1e-8)
            elif sampling.live:
                yield from map(sentence.sound, _live_chunks(sentence.frames))
            else:
                yield sentence.sound(range(sentence.frames))
        return True

    def _scales(self, sampling: Sampling) -> Any:
        config = self.piper.config
        noise = sampling.get("noise_scale", config.noise_scale)
        length = sampling.get("length_scale", config.length_scale)
        timing = sampling.get("noise_w", config.noise_w_scale)
        heat = sampling.get("temperature", 1.0)
        return np.array([noise * heat, length, timing * heat], np.float32)
