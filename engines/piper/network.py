"""The two ways to run a Piper graph: with its flow and vocoder on our kernels, or all on ONNX Runtime."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engines import native
from engines.contract import Runtime, Samples
from engines.nn.backends.graphs import open_session
from engines.nn.family import is_on_our_kernels
from engines.nn.weights import mapped
from engines.piper import graph
from engines.piper.flow import Coupling
from engines.piper.vocoder import Vocoder

CONTEXT = 14  # frames on each side that reach a sample through the vocoder
log = logging.getLogger(__name__)


class Sentence(NamedTuple):
    frames: int  # of about 12 ms
    sound: Callable[[range], Samples]  # of some of them


class OnnxNetwork:
    format = "fp32"

    def __init__(self, path: Path, threads: int, device: str = "cpu") -> None:
        self.front = open_session(path, threads, graph.front, graph.VERSION, device=device)
        self.vocoder = open_session(path, threads, graph.vocoder, graph.VERSION, "vocoder", device=device)

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> Sentence:
        latents, *speaker = self.front.run(None, inputs)
        if latents.ndim != 3 or latents.shape[1] == 1:  # the graph could not be cut, so this is the sound
            return Sentence(1, lambda frames: self._vocode(latents, *speaker))
        total = latents.shape[2]

        def sound(frames: range) -> Samples:
            low = max(0, frames.start - CONTEXT)
            high = min(total, frames.stop + CONTEXT)
            rows = self._vocode(latents[:, :, low:high], *speaker).reshape(high - low, -1)
            return rows[frames.start - low : frames.stop - low].reshape(-1)

        return Sentence(total, sound)

    def _vocode(self, *seam: Samples) -> Samples:
        names = (each.name for each in self.vocoder.get_inputs())
        inputs = dict(zip(names, map(np.ascontiguousarray, seam), strict=True))
        return self.vocoder.run(None, inputs)[0].reshape(-1)


class NativeNetwork:
    format = "int16"

    def __init__(self, path: Path, threads: int, spec: Mapping[str, Any]) -> None:
        self.flow = [Coupling(each) for each in spec["flow"]]
        self.vocoder = Vocoder(spec["vocoder"])
        self.seam: list[str] = spec["seam"]
        self.front = open_session(path, threads, partial(graph.prior, seam=self.seam), graph.VERSION, "prior")

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> Sentence:
        drawn, *vectors = self.front.run(self.seam, inputs)
        conditions = {name: vector.reshape(-1) for name, vector in zip(self.seam[1:], vectors, strict=True)}
        latents = np.ascontiguousarray(drawn[0].T)
        for coupling in self.flow:
            latents = coupling(latents, conditions)
        return Sentence(len(latents), partial(self.vocoder, latents, conditions))


def _spec(path: Path) -> Mapping[str, Any]:
    """That a graph has another structure is kept too, so that it is examined only once."""
    import onnx

    from engines.piper.recognise import recognise

    model = onnx.load_model_from_string(path.read_bytes())
    try:
        return recognise(model.graph)
    except ValueError as error:
        return {"unrecognised": str(error)}


def open_network(path: Path, runtime: Runtime) -> OnnxNetwork | NativeNetwork:
    """The fastest that can run the graph."""
    if is_on_our_kernels(runtime):
        native.start(runtime.threads)
        version = f"{graph.VERSION} {native.VERSION}"
        try:
            spec = mapped.cached(path, "packed", version, lambda _: _spec(path))
            if "unrecognised" not in spec:
                return NativeNetwork(path, runtime.threads, spec)
            log.debug("Running the graph in fp32: %s", spec["unrecognised"])
        except Exception as error:  # a cache that cannot be written, or damage, which is reported below
            log.debug("Running the graph in fp32: %r", error)
    return OnnxNetwork(path, runtime.threads, runtime.device)
