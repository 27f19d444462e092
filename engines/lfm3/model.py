"""Two LFM3 stacks. The backbone reads the sequence, and the depth decoder fills in each frame's codes.

It does so as MaskGIT does: all the codebooks start masked, and each pass draws a few, in a random order.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engines.nn.backends.arrays import Array
from engines.nn.backends.dtypes import joined, widen
from engines.nn.generation.sampling import Sampler
from engines.nn.generation.stepped import Row, advance, batch_for, last_frames
from engines.nn.layers.architectures import LFM3
from engines.nn.layers.linear import linear
from engines.nn.layers.native_transformer import transformer
from engines.nn.layers.norms import Norm
from engines.nn.layers.shape import Kind, Shape
from engines.nn.layers.transformer import Transformer
from engines.nn.weights.checkpoint import Weights

KINDS: dict[str, Kind] = {"full_attention": "attention", "sliding_attention": "local", "conv": "conv"}
PENALISED = 4096  # the latest frames, whose codes count as repeats


def _stack(weights: Weights, config: dict[str, Any], *, is_causal: bool) -> Transformer:
    ropes = config["rope_parameters"]
    local = ropes.get("sliding_attention", {})
    if (
        any(rope["rope_type"] != "default" for rope in ropes.values())
        or local.get("partial_rotary_factor", 1) != 1
    ):
        raise ValueError(f"rope_parameters cannot be {ropes}")
    if not set(config["layer_types"]) <= (set(KINDS) if is_causal else {"full_attention"}):
        raise ValueError(f"layer_types cannot be {config['layer_types']}")
    shape = Shape(
        layers=config["num_hidden_layers"],
        dim=config["hidden_size"],
        hidden=config["intermediate_size"],
        heads=config["num_attention_heads"],
        kv_heads=config["num_key_value_heads"],
        head_dim=config["head_dim"],
        theta=ropes["full_attention"]["rope_theta"],
        eps=config["norm_eps"],
        partial_rotary=ropes["full_attention"].get("partial_rotary_factor", 1),
        kinds=tuple(KINDS[kind] for kind in config["layer_types"]),
        taps=config["conv_L_cache"],
    )
    if "local" in shape.kinds:
        shape = replace(shape, local_window=config["sliding_window"], local_theta=local["rope_theta"])
    post_norms = LFM3.post_norms if config["use_sandwich_norm"] else ()
    return transformer(weights, shape, replace(LFM3, post_norms=post_norms, is_causal=is_causal))


class LanguageModel:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        if config["model_type"] != "lfm3_audio":
            raise ValueError(f"{config['model_type']} is not LFM3-Audio")
        xp = weights.backend
        self.xp = xp
        self.books = config["codebooks"]
        self.size = config["audio_vocab_size"]
        self.end = self.size - 1
        passes = config["maskgit_steps"]
        if not 1 <= passes <= self.books:
            raise ValueError(f"maskgit_steps cannot be {passes}")
        starts = [i * (self.books // passes) for i in range(passes)]
        self.passes = list(map(slice, starts, [*starts[1:], self.books]))  # of a frame's order
        self.backbone = _stack(weights / "lfm.model", config["lfm"], is_causal=True)
        self.depth = _stack(weights / "depthformer.model", config["depthformer"], is_causal=False)
        self.batch = batch_for(weights, self.backbone)
        dim, narrow = self.backbone.shape.dim, self.depth.shape.dim
        self.words = weights.mapped("lfm.model.embed_tokens.weight", config["lfm"]["vocab_size"], dim)
        self.codes = weights.mapped("codebook_embedding.weight", self.books * self.size, dim)
        self.to_slots = linear(weights / "depth_linear", dim, self.books * narrow)
        tables = []
        self.norms = []
        self.heads = []
        for at in (weights / "depth_embeddings" / book for book in range(self.books)):
            tables.append(at.mapped("embedding.weight", self.size, narrow))
            self.norms.append(Norm(at / "embedding_norm", narrow, self.depth.shape.eps, rms=True))
            self.heads.append(linear(at / "embedding", narrow, self.size, bias=False))
            at.skip("to_logits.")  # a copy of the table
        tables.append(weights.mapped("mask_embedding", narrow)[None])
        self.slot_table = xp.array(joined(tables))  # each codebook's rows, and then the mask's
        self.every_book = xp.array(np.arange(self.books))
        self.every_code = xp.array(np.arange(self.size))
        weights.skip("encoder.", "mlp.")  # for hearing

    def embed(self, tokens: Sequence[int]) -> Array:
        return self.xp.floats(self.words[list(tokens)])

    def embed_frames(self, frames: np.ndarray) -> Array:
        """[frames, codes] to a row each."""
        return self.xp.array(widen(self.codes[frames + self.size * np.arange(self.books)]).sum(1))

    def step(self, rows: Sequence[Row], sampler: Sampler) -> None:
        hidden = advance(self.batch, rows, lambda begun: self.embed_frames(last_frames(begun)))
        orders = np.array([row.random.permutation(self.books) for row in rows])  # even when greedy
        uniforms = sampler.uniforms([row.random for row in rows], self.books)
        seen = np.zeros((len(rows), self.books, self.size), bool)
        barred = np.zeros_like(seen)
        for i, row in enumerate(rows):
            past = np.array(row.frames[-PENALISED:], np.int64).reshape(-1, self.books)
            seen[i, np.arange(self.books), past[:, orders[i]]] = True
            barred[i, :, self.end] = not row.may_end
        drawn = self.batch.draw(self._draw, sampler, hidden, orders, uniforms, seen, barred)
        for row, order, codes in zip(rows, orders, drawn, strict=True):
            if self.end in codes:
                row.ended = True
            else:
                row.add(codes[order.argsort()])

    def _draw(
        self, sampler: Sampler, hidden: Array, orders: Array, uniforms: Array, seen: Array, barred: Array
    ) -> Array:
        """Each row's codes. They, and the last three arguments, are in the row's order."""
        xp = self.xp
        slots = self.to_slots(hidden).reshape(len(hidden) * self.books, -1)
        known = orders * 0 + self.books * self.size  # each slot's row of the table: the mask's, so far
        drawn = []
        for part in self.passes:
            books = orders[:, part]
            logits = self.logits(slots + xp.lookup(self.slot_table, known.reshape(-1)), books)
            extras = (each[:, part].reshape(len(logits), -1) for each in (uniforms, seen, barred))
            codes = self.batch.sample(sampler, logits, *extras).reshape(books.shape)
            drawn.append(codes)
            rows = books * self.size + codes
            for i in range(books.shape[1]):
                known = xp.where(books[:, i, None] == self.every_book, rows[:, i, None], known)
        return xp.concat(drawn, 1)

    def logits(self, x: Array, books: Array) -> Array:
        """One pass over [frames * codebooks, dim], to a row for each of `books`, which is [frames, some]."""
        xp = self.xp
        frames = len(books)
        y = self.depth.whole(x, frames).reshape(frames, self.books, -1)
        unwanted = xp.zeros(frames, self.size)
        logits = [
            unwanted if self.batch.can_stop(books != book) else head(norm(y[:, book]))
            for book, (norm, head) in enumerate(zip(self.norms, self.heads, strict=True))
        ]
        wanted = (books[:, :, None] * self.size + self.every_code).reshape(frames, -1)
        return xp.gather(xp.concat(logits, 1), wanted).reshape(-1, self.size)
