"""Kokoro's graph behind the engine contract. It draws no noise, so seeds and temperature change nothing."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import category

import numpy as np

from engines import native
from engines.characters import report_unspoken
from engines.contract import Runtime, Samples, Sampling, Segment, Speaker, Stream, Synthesizer
from engines.errors import ModelError
from engines.kokoro import EXTRAS, LANGUAGES, blend
from engines.kokoro.network import Network
from engines.kokoro.phonemes import LIMIT, runs
from engines.kokoro.phonemizer import read_vocabulary, symbols_of
from engines.nn.backends.graphs import open_session
from engines.nn.family import is_on_our_kernels

STYLE = 256
Run = Callable[[Mapping[str, np.ndarray]], Samples]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreparedVoice:
    language: str
    rows: Samples  # [LIMIT, STYLE]: one for each length of input


def _read_styles(path: Path) -> Samples:
    values = np.fromfile(path, "<f4")
    if len(values) < LIMIT * STYLE or len(values) % STYLE or not np.isfinite(values).all():
        raise ModelError(f"{path} is damaged or is not a Kokoro voice.")
    return values.reshape(-1, STYLE)[:LIMIT]


def _open(graph: Path, runtime: Runtime) -> tuple[Run, str]:
    """The fastest way to run the graph, and the format of its weights."""
    if is_on_our_kernels(runtime):
        native.start(runtime.threads)
        try:
            return Network(graph, runtime.threads), "int16"
        except Exception as error:  # another export of the model, or damage, which is reported below
            log.debug("Running the whole graph: %r", error)
    session = open_session(graph, runtime.threads, device=runtime.device)
    if {each.name for each in session.get_inputs()} != {"input_ids", "style", "speed"}:
        raise ModelError(f"{graph} is not Kokoro's graph.")
    return lambda inputs: session.run(None, inputs)[0], "fp32"


class KokoroSynthesizer(Synthesizer):
    sample_rate = 24_000

    def __init__(self, graph: Path, tokenizer: Path, runtime: Runtime) -> None:
        self.ids = read_vocabulary(tokenizer)
        self.run, self.precision = _open(graph, runtime)
        self.device = "cuda" if runtime.device == "cuda" else "cpu"

    def prepare(self, speaker: Speaker) -> PreparedVoice:
        names, weights = zip(*blend(speaker.voice or ""), strict=True)
        rows = np.average([_read_styles(path) for path in speaker.files], 0, weights)
        return PreparedVoice(LANGUAGES[names[0][0]], rows.astype(np.float32))

    def stream(self, segment: Segment, voice: PreparedVoice, sampling: Sampling) -> Stream:
        symbols = symbols_of(segment, voice.language)
        if voice.language in EXTRAS:  # espeak has a name for every character
            unread = (each for each in symbols if each not in self.ids and category(each)[0] in "LNS")
            report_unspoken("Kokoro", unread, segment.spoken)
        for run in runs("".join(each for each in symbols if each in self.ids)):
            inputs: dict[str, np.ndarray] = {
                "input_ids": np.array([[0, *map(self.ids.get, run), 0]], np.int64),
                "style": voice.rows[None, len(run) - 1],
                "speed": np.array([sampling.settings["pace"]], np.float32),
            }
            if segment.cuts and isinstance(self.run, Network):
                yield from self.run.stream(inputs, segment.cuts)
            else:
                yield self.run(inputs).reshape(-1)
        return True
