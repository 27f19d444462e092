import numpy as np
import pytest
import torch

from engines import native
from engines.nn.backends.arrays import columns
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.attention import attention, by_head
from engines.nn.layers.norms import ManyRowsNorm
from tests.support import seeded
from tests.support.seeded import snr, uniform


@pytest.fixture
def weights():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native attention")
    return seeded.weights({"weight": uniform("w", 70), "bias": uniform("b", 70)}, NUMPY)


def in_int16(queries, keys, values, dim, bias=None):
    return attention(NUMPY, *(by_head(x, dim) for x in (queries, keys, values)), bias, kernel="int16")


@pytest.mark.parametrize(("count", "length"), [(1, 1), (7, 33), (101, 700)])
@pytest.mark.parametrize("sharpness", [0.1, 6])
def test_attention_in_int16_is_torchs(weights, count, length, sharpness):
    queries, bias = uniform("q", (count, 192)) * sharpness, uniform("bias", (count, 2 * length))[:, :length]
    keys, values = columns(uniform("kv", (length, 384)), 2)
    heads = (x.unflatten(1, (3, 64)).transpose(0, 1) for x in (queries, keys, values))
    expected = torch.nn.functional.scaled_dot_product_attention(*heads, bias).transpose(0, 1).flatten(1)
    ours = in_int16(*(x.numpy() for x in (queries, keys, values)), 64, bias.numpy())
    assert snr(expected, ours) > 60
    assert length == 1 or snr(expected, ours) < 110  # so it was not in float32


def test_a_nan_is_not_hidden(weights):
    x = uniform("x", (9, 32)).numpy()
    spoilt = x.copy()
    spoilt[4, 7] = np.nan
    assert all(
        np.isnan(in_int16(*each, 32)).any() for each in ((spoilt, x, x), (x, spoilt, x), (x, x, spoilt))
    )


@pytest.mark.parametrize("rms", [False, True])
def test_a_norm_of_many_rows_is_the_plain_one(weights, rms):
    x = uniform("x", (75, 70)).numpy() / 100
    plain, fast = (ManyRowsNorm(each, 70, 1e-5, rms=rms)(x) for each in (weights, weights.at("int8")))
    assert snr(plain, fast) > 110
