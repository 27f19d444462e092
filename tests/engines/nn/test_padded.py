import pytest
import torch.nn.functional as F

from engines import native
from engines.nn.numpy_backend import NUMPY
from engines.nn.padded import Downsampling, Upsampling, centred
from tests.support import seeded
from tests.support.seeded import snr, uniform

X = uniform("x", (31, 6))


@pytest.fixture(params=["fp32", "native"])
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
    assert snr(expected, Upsampling(weights, stride, 0.1)(X.numpy())) > 70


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
