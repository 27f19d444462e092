"""The small language model that draws a frame's other 15 codes, after the talker has drawn the first."""

from ctypes import c_void_p, pointer

import numpy as np

from engines import native
from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import to_bfloat16
from engines.nn.generation.batch import Batch
from engines.nn.generation.sampling import Sampler
from engines.nn.layers.linear import linear
from engines.nn.layers.matmul import Packed, address
from engines.nn.layers.native_transformer import NativeTransformer, transformer
from engines.nn.layers.shape import Architecture, Shape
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
        self.transformer = transformer(weights / "model", shape, architecture)
        self.tables = [weights.mapped(f"model.codec_embedding.{i}.weight", size, wide) for i in range(count)]
        self.inner_tables = [self.xp.array(table) for table in self.tables[:-1]]  # on the device
        self.heads = [linear(weights / "lm_head" / i, shape.dim, size, bias=False) for i in range(count)]
        narrow = weights / "small_to_mtp_projection"
        self.narrow = linear(narrow, wide, shape.dim) if wide != shape.dim else None

    def __call__(self, batch: Batch, sampler: Sampler, opening: Array, uniforms: Array) -> Array:
        """[rows, 15], from each row's talker output and first code's embedding: [rows, 2, width]."""
        step = self.transformer.lockstep(len(opening), len(self.heads) + 1)
        x = opening.reshape(-1, opening.shape[2])
        codes: list[Array] = []
        for i, head in enumerate(self.heads):
            if codes:
                x = self.xp.lookup(self.inner_tables[i - 1], codes[-1][:, 0])
            logits = head(step(self.narrow(x) if self.narrow else x))
            codes.append(batch.sample(sampler, logits, uniforms[:, i : i + 1]))
        return self.xp.concat(codes, 1)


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

    def __call__(self, batch: Batch, sampler: Sampler, opening: Array, uniforms: Array) -> Array:
        if batch.is_forced:
            return super().__call__(batch, sampler, opening, uniforms)
        draws = np.ascontiguousarray(self.xp.numpy(uniforms), np.float64)
        codes = np.empty((len(opening), len(self.heads)), np.intc)
        assert opening.shape[1:] == (2, self.tables[0].shape[1]) and draws.shape == codes.shape
        rules = native.Sampler(sampler.temperature, sampler.top_k, sampler.top_p)
        given = draws.ctypes.data if sampler.temperature else None
        status = native.library().tts_predict(
            self.struct, address(self.xp, opening), len(codes), rules, given, codes.ctypes.data
        )
        native.check(status)
        return self.xp.array(codes.astype(np.int64))
