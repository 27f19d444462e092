"""Supertonic's four graphs behind the engine contract: a length, the text's encoding, a flow, and a vocoder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines import languages
from engines.contract import Runtime, Sampling, Segment, Speaker, Stream, Synthesizer
from engines.errors import ModelError, RequestError
from engines.layout import checking_config, read_json
from engines.nn.backends.graphs import open_session
from engines.supertonic import SPEED, version_of
from engines.supertonic.text import Indexer

INPUTS = {
    "duration_predictor": "text_ids style_dp text_mask",
    "text_encoder": "text_ids style_ttl text_mask",
    "vector_estimator": "noisy_latent text_emb style_ttl text_mask latent_mask current_step total_step",
    "vocoder": "latent",
}
STYLE_SHAPES = {"style_ttl": (1, 50, 256), "style_dp": (1, 8, 16)}
LARGEST_STYLE = 10**7  # bytes
LONGEST = 1000  # seconds; a length beyond it comes of a damaged voice


@dataclass(frozen=True)
class PreparedVoice:
    language: str
    tensors: Mapping[str, np.ndarray]  # by the graphs' names for them


def read_style(path: Path) -> dict[str, np.ndarray]:
    try:
        if path.stat().st_size > LARGEST_STYLE:
            raise ValueError("it is too large")
        stored = json.loads(path.read_bytes())
        tensors = {
            name: np.array(stored[name]["data"], np.float32).reshape(shape)
            for name, shape in STYLE_SHAPES.items()
        }
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError("it has values that are not numbers")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise RequestError(
            f"{path} is not a Supertonic voice ({cause}). Give a voice's JSON file, or a recording."
        ) from error
    return tensors


class SupertonicSynthesizer(Synthesizer):
    def __init__(self, files: Mapping[str, Path], runtime: Runtime) -> None:
        config = read_json(files["config"])
        with checking_config(files["config"]):
            group = int(config["ttl"]["chunk_compress_factor"])
            self.sample_rate = config["ae"]["sample_rate"]
            self.frame = int(config["ae"]["base_chunk_size"]) * group  # in samples
            self.channels = int(config["ttl"]["latent_dim"]) * group
        self.indexer = Indexer(files["indexer"], takes_tags=version_of(files["config"]) > 1)
        self.device = "cuda" if runtime.device == "cuda" else "cpu"
        self.sessions = {
            graph: open_session(files[graph], runtime.threads, device=self.device) for graph in INPUTS
        }
        for graph, session in self.sessions.items():
            if {each.name for each in session.get_inputs()} != set(INPUTS[graph].split()):
                raise ModelError(f"{files[graph]} is not Supertonic's {graph}.")

    def prepare(self, speaker: Speaker) -> PreparedVoice:
        return PreparedVoice(languages.family(speaker.language), read_style(speaker.files[0]))

    def _run(self, graph: str, tensors: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.sessions[graph].run(None, {name: tensors[name] for name in INPUTS[graph].split()})[0]

    def stream(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Stream:
        ids = np.array([self.indexer(segment.spoken, voice.language)], np.int64)
        tensors = {**voice.tensors, "text_ids": ids, "text_mask": np.ones((1, *ids.shape), np.float32)}
        seconds = self._run("duration_predictor", tensors)[0] / np.float32(SPEED * segment.speed)
        if not 1 / self.sample_rate < seconds < LONGEST:
            return False
        length = int(seconds * np.float32(self.sample_rate))
        frames = -(-length // self.frame)
        tensors["text_emb"] = self._run("text_encoder", tensors)
        tensors["latent_mask"] = np.ones((1, 1, frames), np.float32)
        steps = sampling.settings["steps"]
        tensors["total_step"] = np.array([steps], np.float32)
        latent = np.random.default_rng(segment.seed).standard_normal((1, self.channels, frames), np.float32)
        if sampling.temperature is not None:
            latent *= sampling.temperature
        for step in range(steps):  # the graph gives the next latent, and not a velocity
            now = {"noisy_latent": latent, "current_step": np.array([step], np.float32)}
            latent = self._run("vector_estimator", tensors | now)
        samples = self._run("vocoder", {"latent": latent}).reshape(-1)
        yield samples if sampling.verbatim else samples[:length]
        return True
