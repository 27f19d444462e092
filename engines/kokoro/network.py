"""Kokoro with its decoder and generator on our int16 kernels, and what decides its pitch on ONNX Runtime."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from engines import native
from engines.contract import Samples
from engines.kokoro import graph
from engines.kokoro.decoder import Decoder
from engines.kokoro.generator import Generator
from engines.kokoro.layers import Spec
from engines.kokoro.slices import FRAME, in_slices
from engines.kokoro.steady import Shortened
from engines.nn.backends.graphs import open_session
from engines.nn.weights import mapped

OVERLAP = graph.WINDOW // graph.HOP - 1  # the later hops that a frame of the STFT covers
TASK_FRAMES = 1024  # of the STFT


def _pack(path: Path) -> Spec:
    from engines.kokoro.packing import pack

    return pack(path)


class Network:
    def __init__(self, path: Path, threads: int) -> None:
        """Raises if the graph is not laid out as the published one, or the cache cannot be written."""
        spec = mapped.cached(path, "blocks", f"{graph.VERSION} {native.VERSION}", lambda _: _pack(path))
        self.decoder = Decoder(spec["decoder"])
        self.generator = Generator(spec["generator"])
        self.front = open_session(path, threads, graph.front, graph.VERSION, "piece0")
        self.stft = open_session(path, 1, graph.stft, graph.VERSION, "piece1")
        self.threads = threads

    def spectrum(self, source: Samples) -> Samples:
        """[frames, magnitudes and then phases]. ONNX Runtime's STFT is slow and uses one thread, so we share it out."""
        hops = source.reshape(-1, graph.HOP)
        short = Shortened(hops, OVERLAP)
        kept = hops[short.times]

        def part(start: int) -> Samples:
            samples = kept[start : start + TASK_FRAMES + OVERLAP].reshape(1, -1)
            return np.ascontiguousarray(self.stft.run(None, {graph.SOURCE: samples})[0][0].T)

        with ThreadPoolExecutor(self.threads) as pool:
            parts = list(pool.map(part, range(0, len(kept) - OVERLAP, TASK_FRAMES)))
        return np.concatenate(parts)[short.rows[:-OVERLAP]]

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> Samples:
        return next(self.stream(inputs, ()))

    def stream(self, inputs: Mapping[str, np.ndarray], cuts: Sequence[float]) -> Iterator[Samples]:
        """With no `cuts`, the sentence comes whole."""
        *features, source = self.front.run(None, inputs)
        text, pitch, energy = (np.ascontiguousarray(each[0].T) for each in features)
        style = inputs["style"][0, : graph.STYLE]
        padding = graph.WINDOW // 2
        by_frame = source[0, padding:-padding].reshape(-1, FRAME)

        def decode(frames: np.ndarray) -> Samples:
            x = self.decoder(text[frames], pitch[frames], energy[frames], style)
            return self.generator(
                x, self.spectrum(np.pad(by_frame[frames].ravel(), padding, "reflect")), style
            )

        return in_slices(decode, energy[:, 0], cuts)
