"""Kokoro with its residual blocks on our int16 kernels, and the rest on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engines import native
from engines.contract import Samples
from engines.kokoro import graph
from engines.native.convolution import Convolution, aligned, moments
from engines.nn.backends.graphs import open_session
from engines.nn.weights import mapped


class Layer:
    """An instance norm whose gain and offset follow the style, then Snake, then a convolution."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.styling, self.offsets = stored["styling"]
        snake = stored["alpha"], 1 / stored["alpha"]
        self.convolve = Convolution(
            **stored["convolution"], before=snake, dilation=stored["dilation"], is_centred=True
        )

    def __call__(self, x: Samples, style: Samples, y: Samples, residual: Samples | None = None) -> Samples:
        # Not a matrix product, which would wake numpy's own threads.
        gain, offset = ((self.styling * style).sum(1) + self.offsets).reshape(2, -1)
        mean, variance = moments(x)
        slope = (1 + gain) / np.sqrt(variance + 1e-5)
        return self.convolve(x, y, residual=residual, affine=(slope, offset - mean * slope))


def _stage(blocks: list[list[Layer]], upsampled: Samples, source: Samples, style: Samples) -> Samples:
    x, total, term, inner = (aligned(source.shape[1:], np.float32) for _ in range(4))

    def through(block: list[Layer], x: Samples, y: Samples) -> Samples:
        for first, second in zip(block[::2], block[1::2], strict=True):
            x = second(first(x, style, inner), style, y, residual=x)
        return y

    through(blocks[0], source[0], x)
    x += upsampled[0]
    through(blocks[1], x, total)
    for block in blocks[2:]:
        total += through(block, x, term)
    return total[None]


class Network:
    def __init__(self, path: Path, threads: int) -> None:
        """Raises if the graph is not laid out as the published one, or the cache cannot be written."""
        version = f"{graph.VERSION} {native.VERSION}"
        stages = mapped.cached(path, "blocks", version, lambda _: graph.read_stages(path))
        self.stages = [[list(map(Layer, block)) for block in stage] for stage in stages]
        self.front, *self.later = (
            open_session(path, threads, partial(graph.cut, piece=piece), graph.VERSION, f"piece{piece}")
            for piece in range(len(graph.PIECES))
        )

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> Samples:
        x: Samples
        x, *sources, style = self.front.run(None, inputs)
        for blocks, source, piece in zip(self.stages, sources, self.later, strict=True):
            (x,) = piece.run(None, {piece.get_inputs()[0].name: _stage(blocks, x, source, style)})
        return x
