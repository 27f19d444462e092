import numpy as np
import pytest
import torch.nn.functional as F

from engines.nn.layers.conv import conv, transposed
from tests.support import seeded
from tests.support.seeded import snr, uniform


def tensors(*shape, outputs):
    return {"weight": uniform("w", shape), "bias": uniform("b", (outputs,))}


def in_chunks(xp, layer, x, sizes):
    history = {}
    return np.concatenate([layer(xp.array(part.numpy()), history) for part in x.split(sizes)])


@pytest.mark.parametrize(
    ("kernel", "stride", "dilation", "groups"), [(1, 1, 1, 1), (7, 1, 3, 1), (8, 4, 1, 1), (7, 1, 1, 6)]
)
@pytest.mark.parametrize("sizes", [48, 4, [4, 36, 8]])
def test_a_convolution_is_torchs_padded_on_the_left_however_it_is_chunked(
    xp, kernel, stride, dilation, groups, sizes
):
    w, x = tensors(6, 6 // groups, kernel, outputs=6), uniform("x", (48, 6))
    padded = F.pad(x.T, ((kernel - 1) * dilation + 1 - stride, 0))
    expected = F.conv1d(padded, w["weight"], w["bias"], stride, 0, dilation, groups).T
    layer = conv(seeded.weights(w, xp), 6, 6, kernel, stride=stride, dilation=dilation, depthwise=groups > 1)
    assert snr(expected, in_chunks(xp, layer, x, sizes)) > 110


@pytest.mark.parametrize(
    ("kernel", "stride", "outputs", "groups"), [(10, 5, 3, 1), (2, 2, 3, 1), (8, 4, 6, 6)]
)
@pytest.mark.parametrize("sizes", [12, 1, [1, 9, 2]])
def test_a_transposed_convolution_is_torchs_trimmed_on_the_right(xp, kernel, stride, outputs, groups, sizes):
    w, x = tensors(6, outputs // groups, kernel, outputs=outputs), uniform("x", (12, 6))
    expected = F.conv_transpose1d(x.T, w["weight"], w["bias"], stride, groups=groups).T
    layer = transposed(seeded.weights(w, xp), 6, outputs, kernel, stride=stride, depthwise=groups > 1)
    assert snr(expected[: 12 * stride], in_chunks(xp, layer, x, sizes)) > 110
