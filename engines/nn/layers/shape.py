"""What describes a transformer: its sizes, and its family's names and variants."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

LARGEST_COUNT = 2**20
Kind = Literal["attention", "local", "conv"]  # of a layer. A local one has its own window and its own RoPE


@dataclass(frozen=True)
class Architecture:
    """What a family of checkpoints calls the parts of a layer, and which variant of each it uses."""

    norms: tuple[str, str]
    qkv: tuple[str, ...]  # one fused matrix, or three
    out: str
    up: tuple[str, ...]  # one matrix, or gate and up
    down: str
    activation: Literal["gelu", "gelu_tanh", "swiglu"]
    rms: bool = False
    adjacent_pairs: bool = False  # RoPE turns channels (2i, 2i+1), not (i, i + half)
    qk_norms: tuple[str, ...] = ()
    layer_scales: tuple[str, ...] = ()
    cross: tuple[str, ...] = ()  # attention to an encoder's output: its norm, query, key, value and output
    stack: str = "layers"  # the prefix of the numbered layers
    final_norm: str | None = None
    is_transposed: bool = False  # a matrix is stored as [inputs, outputs]
    rope: Literal["exact", "bfloat16"] | None = "exact"  # its cosines and sines, if it has any
    gate: str | None = None  # a product that gives each head's output a sigmoid gate
    conv: tuple[str, ...] = ()  # a convolution layer's first product, its taps and its last product
    post_norms: tuple[str, ...] = ()  # of each branch's output, before it is added
    is_causal: bool = True  # if not, a position also sees the later ones of its pass


class RopeScaling(NamedTuple):
    """Llama 3's: frequencies that turn fewer than `slow` times in `context` positions are divided by `factor`."""

    factor: float
    context: int
    slow: float
    fast: float  # those that turn more often than this stay, and those between are blended


@dataclass(frozen=True)
class Shape:
    layers: int
    dim: int
    hidden: int
    heads: int
    kv_heads: int
    head_dim: int
    window: int | None = None  # positions seen, counting one's own
    theta: float = 10_000
    eps: float = 1e-5
    rope_scaling: RopeScaling | None = None
    partial_rotary: float = 1.0  # the share of a head's pairs that turn, at the whole head's frequencies
    kinds: tuple[Kind, ...] = ()  # each layer's, unless all are attention
    local_window: int = 1
    local_theta: float = 10_000
    taps: int = 1  # of each convolution

    def kind(self, layer: int) -> Kind:
        return self.kinds[layer] if self.kinds else "attention"

    @property
    def conv_layers(self) -> int:
        return self.kinds.count("conv")

    @property
    def kv_layers(self) -> int:
        return self.layers - self.conv_layers

    @classmethod
    def multi_head(cls, layers: int, dim: int, hidden: int, heads: int, **rest: Any) -> Shape:
        """With a key head for each query head, and heads that share out `dim`."""
        return cls(layers, dim, hidden, heads, heads, dim // heads, **rest)

    def __post_init__(self) -> None:
        """These come from a model's config, and our C kernels take them on trust."""
        sizes = "layers", "dim", "hidden", "heads", "kv_heads", "head_dim", "window", "local_window", "taps"
        for name in sizes:
            value = getattr(self, name)
            is_count = type(value) is int and 0 < value <= LARGEST_COUNT
            if not is_count and (name, value) != ("window", None):
                raise ValueError(f"a transformer's {name} cannot be {value!r}")
        if self.heads % self.kv_heads:
            raise ValueError(f"{self.heads} heads cannot share {self.kv_heads} key heads evenly")
        if self.head_dim % 2:
            raise ValueError(f"a head of {self.head_dim} channels cannot be turned in pairs")
        if not (0 < self.theta < math.inf and 0 < self.eps < 1):
            raise ValueError(f"theta cannot be {self.theta} with an epsilon of {self.eps}")
        if not (0 < self.local_theta < math.inf and 0 <= self.partial_rotary <= 1):
            raise ValueError(
                f"RoPE cannot have a base of {self.local_theta} and a share of {self.partial_rotary}"
            )
        if self.kinds and (len(self.kinds) != self.layers or not set(self.kinds) <= set(get_args(Kind))):
            raise ValueError(f"{self.layers} layers cannot be of the kinds {self.kinds}")
