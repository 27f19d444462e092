"""How long a sound takes on this CPU: its FLOPs, over the rate of a moment of the same arithmetic."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from engines.effects import Effect
from engines.nn.compute import Compute
from engines.nn.layers.attention import attention, by_head
from engines.nn.layers.many_rows import attention_kernel, projection
from engines.nn.weights.checkpoint import Weights
from engines.soundeffect.sizes import Sizes

FRAME_RATE = 50
CODEC_FLOPS = 1.2e11  # for each second that is kept
TRIAL_SECONDS = 0.2


def flops(sizes: Sizes, effect: Effect) -> tuple[float, float]:
    """Of the products, and of the self-attention. A pass with no text needs no products for its cross-attention."""
    frames = FRAME_RATE * sizes.seconds
    passes = 1 if effect.guidance == 1 else 2
    texts = 2 if passes == 2 and effect.negative.strip() else 1
    matrices = sizes.dim * (passes * (4 * sizes.dim + 2 * sizes.hidden) + texts * 2 * sizes.dim)
    rows = effect.steps * sizes.layers * frames
    return 2 * rows * matrices + CODEC_FLOPS * effect.seconds, 4 * rows * passes * frames * sizes.dim


def _seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < TRIAL_SECONDS and len(times) < 20:
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times)


def rates(sizes: Sizes, compute: Compute) -> tuple[float, float]:
    """FLOPs a second, in a product and in the self-attention of one block."""
    xp = compute.backend
    dim = sizes.dim
    frames = FRAME_RATE * sizes.seconds
    random = np.random.default_rng(0)
    tensors = {"weight": random.random((dim, dim), np.float32), "bias": np.zeros(dim, np.float32)}
    weights = Weights(Path(), tensors, xp, compute.format, compute.executor)
    product = projection(weights, dim, dim)
    x = xp.array(random.random((frames, dim), np.float32))
    heads = by_head(x, sizes.head_dim)
    multiplying = _seconds(lambda: product(x))
    attending = _seconds(lambda: attention(xp, heads, heads, heads, kernel=attention_kernel(weights)))
    return 2 * frames * dim * dim / multiplying, 4 * frames * frames * dim / attending


def expected_seconds(sizes: Sizes, effect: Effect, compute: Compute) -> float:
    return sum(work / rate for work, rate in zip(flops(sizes, effect), rates(sizes, compute), strict=True))
