"""Residual vector quantisation as DAC does it: narrow codebooks with their own projections, searched by cosine.

It runs in numpy on any back end, as it is little work.
"""

import numpy as np

from engines.nn.backends.dtypes import widen
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.weights.checkpoint import Weights


class Projection:
    """A convolution with one tap."""

    def __init__(self, weights: Weights, inputs: int, outputs: int) -> None:
        self.matrix = widen(weights.kernel(outputs, inputs, 1)())[..., 0]
        self.bias = widen(weights.mapped("bias", outputs))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return NUMPY.linear(x, self.matrix, self.bias)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


class Codebook:
    def __init__(self, weights: Weights, dim: int) -> None:
        size, narrow = weights.shape("codebook.weight")
        self.entries = widen(weights.mapped("codebook.weight", size, narrow))
        self.narrow = Projection(weights / "in_proj", dim, narrow)
        self.widen = Projection(weights / "out_proj", narrow, dim)

    def nearest(self, x: np.ndarray) -> np.ndarray:
        return NUMPY.linear(self.narrow(x), _unit(self.entries), None).argmax(1)

    def __getitem__(self, codes: np.ndarray) -> np.ndarray:
        return self.widen(self.entries[codes])


def codebooks(weights: Weights, dim: int) -> list[Codebook]:
    return [Codebook(weights / i, dim) for i in range(weights.count())]


def quantize(books: list[Codebook], latents: np.ndarray) -> np.ndarray:
    """[frames, dim] to [frames, books]."""
    codes = []
    for book in books:
        codes.append(book.nearest(latents))
        latents = latents - book[codes[-1]]
    return np.stack(codes, 1)


def dequantize(books: list[Codebook], frames: np.ndarray) -> np.ndarray:
    """[frames, books] to [frames, dim]."""
    return np.sum([book[codes] for book, codes in zip(books, frames.T, strict=True)], 0)
