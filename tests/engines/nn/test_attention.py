import numpy as np
import pytest
import torch

from engines import native
from engines.nn.attention import FullAttention
from engines.nn.backend import columns
from engines.nn.layers import ManyRowsNorm
from engines.nn.numpy_backend import NUMPY
from tests.support import seeded
from tests.support.seeded import snr, uniform


@pytest.fixture
def weights():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native attention")
    return seeded.weights({"weight": uniform("w", 70), "bias": uniform("b", 70)}, NUMPY)


@pytest.mark.parametrize(("count", "length"), [(1, 1), (7, 33), (101, 700)])
@pytest.mark.parametrize("sharpness", [0.1, 6])
def test_attention_in_int16_is_torchs(weights, count, length, sharpness):
    queries, bias = uniform("q", (count, 192)) * sharpness, uniform("bias", (count, 2 * length))[:, :length]
    keys, values = columns(uniform("kv", (length, 384)), 2)
    by_head = (x.unflatten(1, (3, 64)).transpose(0, 1) for x in (queries, keys, values))
    expected = torch.nn.functional.scaled_dot_product_attention(*by_head, bias).transpose(0, 1).flatten(1)
    attend = FullAttention(weights.at("native"), 64)
    assert (
        attend.is_native and snr(expected, attend(*(x.numpy() for x in (queries, keys, values, bias)))) > 60
    )


def test_a_nan_is_not_hidden(weights):
    x = uniform("x", (9, 32)).numpy()
    spoilt = x.copy()
    spoilt[4, 7] = np.nan
    attend = FullAttention(weights.at("native"), 32)
    assert all(np.isnan(attend(*each)).any() for each in ((spoilt, x, x), (x, spoilt, x), (x, x, spoilt)))


@pytest.mark.parametrize("rms", [False, True])
def test_a_norm_of_many_rows_is_the_plain_one(weights, rms):
    x = uniform("x", (75, 70)).numpy() / 100
    plain, fast = (ManyRowsNorm(each, 70, 1e-5, rms=rms)(x) for each in (weights, weights.at("native")))
    assert snr(plain, fast) > 110
