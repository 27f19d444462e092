"""The two language models: the talker draws a frame's first code, and the predictor its other 15."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engines.errors import ModelError
from engines.nn.layers import Linear, Norm
from engines.nn.sampling import Logits, Sampler, penalise
from engines.nn.transformer import Cache, Shape, Style, Transformer
from engines.nn.weights import Weights

STYLE = Style(
    norms=("input_layernorm", "post_attention_layernorm"),
    qkv=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    out="self_attn.o_proj",
    up=("mlp.gate_proj", "mlp.up_proj"),
    down="mlp.down_proj",
    activation="swiglu",
    rms=True,
    qk_norms=("self_attn.q_norm", "self_attn.k_norm"),
)
CONTROL_CODES = 1024  # the top of the talker's vocabulary, which is never sound
EARLIEST_END = 2  # frames


def shape_of(config: dict[str, Any], window: int | None = None) -> Shape:
    return Shape(
        layers=config["num_hidden_layers"],
        dim=config["hidden_size"],
        hidden=config["intermediate_size"],
        heads=config["num_attention_heads"],
        kv_heads=config["num_key_value_heads"],
        head_dim=config["head_dim"],
        window=window,
        theta=config["rope_theta"],
        eps=config.get("rms_norm_eps") or config["norm_eps"],
    )


@dataclass
class Row:
    """One segment being spoken."""

    cache: Cache
    hidden: Tensor  # [dim]: the talker's output for the frame to come
    text: Tensor  # [n, dim]: one row goes in with each frame, and the last repeats
    random: np.random.Generator
    limit: int  # frames
    may_end: bool
    first_codes: list[int] = field(default_factory=list)
    ended: bool | None = None  # True at the end code, False at the limit


@dataclass(frozen=True)
class Rules:
    first: Sampler
    rest: Sampler
    penalty: float


def _logits(head: Linear, hidden: Tensor, path: object) -> Logits:
    logits = head(hidden).cpu().numpy()
    if not np.isfinite(logits).all():
        raise ModelError(f"{path} gave NaN, so it may be damaged.")
    return logits


class Predictor:
    def __init__(self, weights: Weights, config: dict[str, Any], talker_dim: int) -> None:
        shape, size, others = shape_of(config), config["vocab_size"], range(config["num_code_groups"] - 1)
        self.path = weights.path
        self.transformer = Transformer(weights / "model", shape, STYLE)
        self.norm = Norm(weights / "model.norm", shape.dim, shape.eps, rms=True)
        self.tables = [weights.mapped(f"model.codec_embedding.{i}.weight", size, talker_dim) for i in others]
        self.heads = [Linear.load(weights / "lm_head" / i, shape.dim, size, bias=False) for i in others]
        narrow = weights / "small_to_mtp_projection"
        self.narrow = Linear.load(narrow, talker_dim, shape.dim) if talker_dim != shape.dim else None

    def __call__(
        self, hidden: Tensor, first: Tensor, rows: Sequence[Row], sampler: Sampler
    ) -> list[list[int]]:
        """The other codes of each row's frame, from the talker's output and the first code's embedding."""
        caches = [self.transformer.cache(len(self.heads) + 1) for _ in rows]
        x, drawn = torch.stack([hidden, first], 1).flatten(0, 1), []  # the first two positions go in one pass
        for table, head in zip(self.tables, self.heads, strict=True):
            output = self.transformer.step(self.narrow(x) if self.narrow else x, caches)
            logits = _logits(head, self.norm(output), self.path)
            drawn.append([sampler(each, row.random) for each, row in zip(logits, rows, strict=True)])
            x = table[drawn[-1]].to(hidden)
        return drawn


class Talker:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        shape, size = shape_of(config), config["vocab_size"]
        self.path, self.device, self.end_code = weights.path, weights.device, config["codec_eos_token_id"]
        self.transformer = Transformer(weights / "model", shape, STYLE)
        self.norm = Norm(weights / "model.norm", shape.dim, shape.eps, rms=True)
        self.table = weights.mapped("model.codec_embedding.weight", size, shape.dim)
        self.head = Linear.load(weights / "codec_head", shape.dim, size, bias=False)
        self.predictor = Predictor(weights / "code_predictor", config["code_predictor_config"], shape.dim)

    def embed(self, codes: Sequence[int]) -> Tensor:
        return self.table[list(codes)].to(self.device, torch.float32)

    def embed_frames(self, frames: Tensor) -> Tensor:
        """[frames, 16] to the sum of each frame's embeddings."""
        parts = [
            table[codes] for table, codes in zip([self.table, *self.predictor.tables], frames.T, strict=True)
        ]
        return sum((part.float() for part in parts[1:]), parts[0].float()).to(self.device)

    def read(self, prompt: Tensor, cache: Cache) -> Tensor:
        return self.norm(self.transformer.step(prompt, [cache]))[0]

    def draw(self, rows: Sequence[Row], rules: Rules) -> tuple[list[Row], Tensor]:
        """The rows that did not end, and their next frames: [rows, 16]."""
        logits = _logits(self.head, torch.stack([row.hidden for row in rows]), self.path)
        for row, each in zip(rows, logits, strict=True):
            penalise(each, row.first_codes, rules.penalty)
            end = each[self.end_code] if row.may_end and len(row.first_codes) >= EARLIEST_END else -np.inf
            each[-CONTROL_CODES:], each[self.end_code] = -np.inf, end
            if (code := rules.first(each, row.random)) == self.end_code:
                row.ended = True
            elif len(row.first_codes) == row.limit:
                row.ended = False
            else:
                row.first_codes.append(code)
        if not (live := [row for row in rows if row.ended is None]):
            return [], torch.empty(0)
        first = [row.first_codes[-1] for row in live]
        rest = self.predictor(torch.stack([row.hidden for row in live]), self.embed(first), live, rules.rest)
        return live, torch.tensor([first, *rest]).T

    def advance(self, rows: Sequence[Row], frames: Tensor) -> None:
        """Read each row's frame, with its next row of text."""
        text = torch.stack([row.text[min(len(row.first_codes), len(row.text)) - 1] for row in rows])
        hidden = self.transformer.step(self.embed_frames(frames) + text, [row.cache for row in rows])
        for row, each in zip(rows, self.norm(hidden), strict=True):
            row.hidden = each
