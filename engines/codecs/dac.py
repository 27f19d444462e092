"""The decoder of the Descript Audio Codec, as a stream: centred as it was published, or causal as others have it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engines.nn.backends.arrays import Array
from engines.nn.layers.conv import Conv, History, Snake, conv, transposed
from engines.nn.layers.padded import LookaheadConv
from engines.nn.weights.checkpoint import Weights

DILATIONS = (1, 3, 9)
STRIDES = (8, 8, 4, 2)  # at 44.1 kHz
FIRST_FRAMES = 10  # with those, the fewest of which a centred decoder can make a sample


@dataclass(frozen=True)
class Names:
    """What a checkpoint calls the parts. Each Snake is named before its convolution."""

    first: str
    blocks: tuple[str, ...]
    up: tuple[str, str]  # within a block
    units: tuple[str, str, str]  # likewise
    unit: tuple[str, str, str, str]  # within a unit
    last: tuple[str, str]


def descript(blocks: int) -> Names:
    """Its makers number the parts, so the last ones' names depend on how many blocks there are."""
    return Names(
        first="model.0",
        blocks=tuple(f"model.{i}.block" for i in range(1, blocks + 1)),
        up=("0", "1"),
        units=("2.block", "3.block", "4.block"),
        unit=("0", "1", "2", "3"),
        last=(f"model.{blocks + 1}", f"model.{blocks + 2}"),
    )


DESCRIPT = descript(len(STRIDES))
TRANSFORMERS = Names(
    first="conv1",
    blocks=tuple(f"block.{i}" for i in range(4)),
    up=("snake1", "conv_t1"),
    units=("res_unit1", "res_unit2", "res_unit3"),
    unit=("snake1", "conv1", "snake2", "conv2"),
    last=("snake1", "conv2"),
)


def strides_of(weights: Weights, names: Names) -> list[int]:
    """For a decoder that comes with no config: each kernel is two strides long."""
    return [(weights / block / names.up[1]).kernel_shape()[-1] // 2 for block in names.blocks]


class Residual:
    def __init__(self, weights: Weights, names: Names, dim: int, dilation: int, *, is_causal: bool) -> None:
        first, wide, second, mix = (weights / name for name in names.unit)
        causal = conv(wide, dim, dim, 7, dilation=dilation, before=Snake(first, dim))
        self.wide = LookaheadConv(weights.backend, causal, dim, 0 if is_causal else 3 * dilation)
        self.mix = conv(mix, dim, dim, 1, before=Snake(second, dim))

    def __call__(self, x: Array, history: History, is_last: bool = False) -> Array:
        y = self.wide(x, history, is_last)
        if not len(y):
            return self.wide.delayed(x, 0, history)
        return self.mix(y, history, residual=self.wide.delayed(x, len(y), history))


class Decoder:
    def __init__(
        self, weights: Weights, names: Names, dim: int, strides: Sequence[int], *, is_causal: bool
    ) -> None:
        def stage(causal: Conv, outputs: int, lookahead: int, up: int = 1) -> LookaheadConv:
            return LookaheadConv(weights.backend, causal, outputs, 0 if is_causal else lookahead, up)

        width = (weights / names.first).kernel_shape()[0]
        self.stages: list[LookaheadConv | Residual] = [
            stage(conv(weights / names.first, dim, width, 7), width, 3)
        ]
        for block, stride in zip(names.blocks, strides, strict=True):
            at = weights / block
            snake = Snake(at / names.up[0], width)
            causal = transposed(at / names.up[1], width, width // 2, 2 * stride, stride=stride, before=snake)
            self.stages.append(stage(causal, width // 2, -(-stride // 2), stride))
            width //= 2
            for unit, dilation in zip(names.units, DILATIONS, strict=True):
                self.stages.append(Residual(at / unit, names, width, dilation, is_causal=is_causal))
        snake = Snake(weights / names.last[0], width)
        self.stages.append(stage(conv(weights / names.last[1], width, 1, 7, before=snake), 1, 3))

    def __call__(self, x: Array, history: History, is_last: bool = False) -> Array:
        """[frames, dim] to samples, which are not yet limited. If it is centred, some wait for the last call."""
        for stage in self.stages:
            x = stage(x, history, is_last)
        return x[:, 0]
