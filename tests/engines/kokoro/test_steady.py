import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from engines import native
from engines.kokoro.steady import Shortened

REACH = 4


def signal(*stretches):
    """Noise and steady values by turns, for so many times each. Only the second channel ever changes."""
    random = np.random.default_rng(0)
    parts = [np.full(n, random.normal()) if i % 2 else random.normal(size=n) for i, n in enumerate(stretches)]
    values = np.concatenate(parts)
    return np.stack([np.ones_like(values), values], axis=1).astype(np.float32)


def layer(x, reach=REACH):
    """Every time in reach counts, and so does the silence past the ends."""
    windows = sliding_window_view(np.pad(x, ((reach, reach), (0, 0))), 2 * reach + 1, axis=0)
    return (windows * np.arange(1, 2 * reach + 2, dtype=np.float32)).sum(-1)


@pytest.mark.parametrize(
    ("stretches", "kept"),
    [
        ((30,), 30),
        ((1,), 1),
        ((0, 5), 5),
        ((0, 100), 9),
        ((3, 9, 3), 15),
        ((3, 10, 3), 15),
        ((0, 40, 7, 50, 0, 60), 34),
    ],
)
def test_one_row_stands_for_the_middle_of_a_steady_stretch(stretches, kept):
    x = signal(*stretches)
    short = Shortened(x, REACH)
    assert len(short.times) == kept
    assert np.array_equal(layer(x[short.times])[short.rows], layer(x))


def test_a_layer_that_sees_further_needs_more():
    x = signal(5, 40, 5)
    short = Shortened(x, REACH)
    assert not np.allclose(layer(x[short.times], REACH + 1)[short.rows], layer(x, REACH + 1))


@pytest.mark.skipif(not native.kernels(), reason="the kernels were not built")
@pytest.mark.parametrize("stretches", [(30,), (0, 400, 70, 50, 3, 600)])
def test_the_moments_count_what_was_skipped(stretches):
    x = signal(*stretches)
    short = Shortened(x, REACH)
    assert np.allclose(short.moments(x[short.times]), [x.mean(0), x.var(0)], atol=1e-5)
