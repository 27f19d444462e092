"""The small language model that draws a frame's other 15 codes, after the talker has drawn the first."""

from collections.abc import Sequence
from ctypes import c_void_p, pointer

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import to_bfloat16
from engines.nn.generation.sampling import Sampler, damaged, finite
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Packed, address
from engines.nn.layers.native_transformer import NativeTransformer, transformer
from engines.nn.layers.transformer import Architecture, Shape
from engines.nn.weights.checkpoint import Weights


class Predictor:
    def __init__(
        self, weights: Weights, shape: Shape, architecture: Architecture, tables: tuple[int, int, int]
    ) -> None:
        """`tables` is how many codes it draws, their range, and the talker's width."""
        count, size, wide = tables
        if count < 1 or size < 1:
            raise ValueError(f"a frame cannot have {count + 1} codes, of {size} values each")
        self.xp = weights.backend
        self.path = weights.path
        self.transformer = transformer(weights / "model", shape, architecture)
        self.tables = [weights.mapped(f"model.codec_embedding.{i}.weight", size, wide) for i in range(count)]
        self.heads = [linear(weights / "lm_head" / i, shape.dim, size, bias=False) for i in range(count)]
        narrow = weights / "small_to_mtp_projection"
        self.narrow = linear(narrow, wide, shape.dim) if wide != shape.dim else None

    def __call__(
        self, opening: Array, randoms: Sequence[np.random.Generator], sampler: Sampler
    ) -> np.ndarray:
        """[rows, 15], from each row's talker output and first code's embedding: [rows, 2, width]."""
        caches = [self.transformer.cache(len(self.heads) + 1) for _ in randoms]
        x = opening.reshape(-1, opening.shape[2])
        drawn = []
        for table, head in zip(self.tables, self.heads, strict=True):
            output = self.transformer.step(self.narrow(x) if self.narrow else x, caches)
            logits = finite(self.xp.numpy(head(output)), self.path)
            drawn.append(list(map(sampler, logits, randoms)))
            x = self.xp.floats(table[drawn[-1]])
        return np.array(drawn).T


class NativePredictor(Predictor):
    def __init__(
        self, weights: Weights, shape: Shape, architecture: Architecture, tables: tuple[int, int, int]
    ) -> None:
        super().__init__(weights, shape, architecture, tables)
        assert isinstance(self.transformer, NativeTransformer) and self.transformer.norm
        self.tables = [to_bfloat16(table) for table in self.tables]
        steps = len(self.heads)
        self.struct = native.Predictor(
            pointer(self.transformer.struct),
            pointer(self.narrow.matrix) if isinstance(self.narrow, Packed) else None,
            (native.Matrix * steps)(*(head.matrix for head in self.heads if isinstance(head, Packed))),
            (c_void_p * steps)(*(table.ctypes.data for table in self.tables)),
            address(self.xp, self.transformer.norm.weight),
            steps,
        )

    def __call__(
        self, opening: Array, randoms: Sequence[np.random.Generator], sampler: Sampler
    ) -> np.ndarray:
        assert opening.shape == (len(randoms), 2, self.tables[0].shape[1])
        count = len(self.heads) if sampler.temperature else 0  # a greedy choice draws nothing
        uniforms = np.stack([random.random(count) for random in randoms])
        codes = np.empty((len(randoms), len(self.heads)), np.intc)
        rules = native.Sampler(sampler.temperature, sampler.top_k, sampler.top_p)
        draws = uniforms.ctypes.data if count else None
        status = native.library().tts_predict(
            self.struct, address(self.xp, opening), len(codes), rules, draws, codes.ctypes.data
        )
        native.check(status)
        if codes.min() < 0:
            raise damaged(self.path)
        return codes.astype(np.int64)
