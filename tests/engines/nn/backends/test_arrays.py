"""numpy against torch, whose operations the makers' models use."""

import numpy as np
import pytest

from engines.nn.backends.numpy_backend import NUMPY
from tests.support.seeded import TORCH, activations, snr

ROW_OPERATIONS = {
    "elu": lambda xp, x: xp.elu(x),
    "silu": lambda xp, x: xp.silu(x),
    "gelu": lambda xp, x: xp.gelu(x),
    "gelu_tanh": lambda xp, x: xp.gelu(x, tanh=True),
    "layer_norm": lambda xp, x: xp.layer_norm(x, gains(xp, x, "w"), gains(xp, x, "b"), 1e-5),
    "bare layer_norm": lambda xp, x: xp.layer_norm(x, None, None, 1e-6),
    "rms_norm": lambda xp, x: xp.rms_norm(x, gains(xp, x, "w"), 1e-6),
    "linear": lambda xp, x: xp.linear(x, activations(xp, "w", (300, x.shape[1])), activations(xp, "b", 300)),
}


def gains(xp, x, name):
    return activations(xp, name, x.shape[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0.01, 3, 1000])
@pytest.mark.parametrize("name", ROW_OPERATIONS)
def test_an_operation_is_torchs_to_a_millionth_and_never_overflows(name, scale):
    theirs, ours = (ROW_OPERATIONS[name](xp, activations(xp, "x", (5, 67)) * scale) for xp in (TORCH, NUMPY))
    assert ours.dtype == np.float32
    assert snr(theirs, ours) > 120


@pytest.mark.parametrize("width", [32, 67, 1024])
@pytest.mark.parametrize("name", ROW_OPERATIONS)
def test_a_row_has_the_same_bits_alone_as_among_others(name, width):
    operation = ROW_OPERATIONS[name]
    x = activations(NUMPY, "x", (9, width)) * 3
    alone = np.concatenate([operation(NUMPY, row[None].copy()) for row in x])
    assert np.array_equal(operation(NUMPY, x), alone)


@pytest.mark.parametrize("is_masked", [False, True])
def test_attention_with_shared_key_heads_is_torchs(is_masked):
    def attend(xp):
        mask = xp.array(np.tri(5, 9, 4, bool)) if is_masked else None
        queries = activations(xp, "q", (6, 5, 16)) * 4
        return xp.attention(queries, activations(xp, "k", (2, 9, 16)), activations(xp, "v", (2, 9, 16)), mask)

    assert snr(attend(TORCH), attend(NUMPY)) > 120
