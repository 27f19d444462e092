"""Split residual vector quantisation: one semantic code a frame, beside acoustic codes that refine each other."""

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.layers.conv import conv
from engines.nn.weights.checkpoint import Weights


def _codebook(weights: Weights, key: str, size: int, dim: int) -> Array:
    """Checkpoints hold the sum of the vectors that chose each entry, and their count."""
    sums = weights.take(key, size, dim)
    usage = weights.take("cluster_usage", size)
    return weights.prepared(lambda: sums / usage.clip(min=1e-5)[:, None])


class Quantizer:
    """For tensors named as in `transformers`. Each of `groups` codebooks is [size, narrow]."""

    def __init__(self, weights: Weights, dim: int, narrow: int, size: int, groups: int) -> None:
        self.xp = weights.backend
        self.parts = []
        for part, count in (("semantic", 1), ("acoustic", groups - 1)):
            at = weights / f"{part}_residual_vector_quantizer"
            books = [_codebook(at / f"layers.{i}.codebook", "embed_sum", size, narrow) for i in range(count)]
            self.parts.append((conv(at / "input_proj", dim, narrow, 1, bias=False), books))
            at.skip("output_proj", "layers")  # training's flags, and the codebooks beyond `groups`

    def __call__(self, latents: Array) -> np.ndarray:
        """[frames, dim] to [frames, groups]."""
        codes = []
        for project, books in self.parts:
            residual = project(latents, {})
            for book in books:
                nearest = self.xp.nearest(residual, book)
                residual = residual - book[nearest]
                codes.append(nearest)
        return self.xp.numpy(self.xp.stack(codes, 1))


class Dequantizer:
    """For tensors named as in Kyutai's code. Each of `groups` codebooks is [size, narrow]."""

    def __init__(self, weights: Weights, dim: int, narrow: int, size: int, groups: int) -> None:
        self.xp = weights.backend
        self.books = []
        self.widen = []
        for part, count in (("rvq_first", 1), ("rvq_rest", groups - 1)):
            at = weights / part
            for i in range(count):
                self.books.append(_codebook(at / f"vq.layers.{i}._codebook", "embedding_sum", size, narrow))
            self.widen.append(conv(at / "output_proj", narrow, dim, 1, bias=False))
            at.skip("input_proj")

    def __call__(self, frames: np.ndarray) -> Array:
        """[frames, groups] to [frames, dim]."""
        columns = self.xp.array(frames).T
        semantic, *acoustic = (book[codes] for book, codes in zip(self.books, columns, strict=True))
        return self.widen[0](semantic, {}) + self.widen[1](self.xp.stack(acoustic).sum(0), {})
