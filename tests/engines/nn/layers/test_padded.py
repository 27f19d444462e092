import numpy as np
import pytest
import torch.nn.functional as F

from engines import native
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.conv import conv
from engines.nn.layers.padded import Downsampling, LookaheadConv, centred, upsampling
from tests.support import seeded
from tests.support.seeded import snr, uniform

X = uniform("x", (31, 6))


@pytest.fixture(params=["fp32", "int8"])
def normed(request):
    """Gives a layer's weights, stored as a length and a direction, and the weight that they make."""
    native.start(2)

    def make(*shape, outputs):
        tensors = {"weight_v": uniform("v", shape), "weight_g": uniform("g", (shape[0], 1, 1), 0.5, 2)}
        weight = F.normalize(tensors["weight_v"], dim=(1, 2)) * tensors["weight_g"]
        tensors["bias"] = uniform("b", outputs)
        return seeded.weights(tensors, NUMPY).at(request.param), weight, tensors["bias"]

    return make


@pytest.mark.parametrize(("kernel", "stride"), [(16, 8), (11, 5), (7, 3), (4, 2)])
def test_upsampling_is_torchs(normed, kernel, stride):
    weights, weight, bias = normed(6, 4, kernel, outputs=4)
    expected = F.conv_transpose1d(F.leaky_relu(X, 0.1).T, weight, bias, stride, (kernel - stride) // 2).T
    assert snr(expected, upsampling(weights, stride, 0.1)(X.numpy(), {}, is_last=True)) > 70


@pytest.mark.parametrize(("kernel", "stride", "padding"), [(30, 15, 7), (6, 3, 1), (1, 1, 0)])
def test_downsampling_is_torchs(normed, kernel, stride, padding):
    weights, weight, bias = normed(4, 6, kernel, outputs=4)
    assert (
        snr(F.conv1d(X.T, weight, bias, stride, padding).T, Downsampling(weights, stride, padding)(X.numpy()))
        > 70
    )


def test_a_centred_convolution_is_torchs(normed):
    weights, weight, bias = normed(4, 6, 7, outputs=4)
    expected = F.conv1d(F.gelu(X).T, weight, bias, 1, "same", 9).T
    assert snr(expected, centred(weights, dilation=9, before="gelu")(X.numpy(), {})) > 70


@pytest.mark.parametrize("is_primed", [False, True])
@pytest.mark.parametrize("size", [1, 5, 31])
def test_a_lookahead_streams_in_chunks_of_any_size_beside_its_inputs(normed, size, is_primed):
    weights, weight, bias = normed(4, 6, 7, outputs=4)
    layer = LookaheadConv(NUMPY, conv(weights, 6, 4, 7), 4, lookahead=3, is_primed=is_primed)
    history = {}
    outputs, inputs = [], []
    for x in (*X.split(size), X[:0]):
        outputs.append(layer(x.numpy(), history, is_last=not len(x)))
        inputs.append(layer.delayed(x.numpy(), len(outputs[-1]), history))
    assert snr(F.conv1d(X.T, weight, bias, padding="same").T, np.concatenate(outputs)) > 70
    assert list(map(len, inputs)) == list(map(len, outputs)) and np.array_equal(np.concatenate(inputs), X)
