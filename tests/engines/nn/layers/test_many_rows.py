import pytest
import torch.nn.functional as F

from engines import native
from engines.nn.backends.numpy_backend import NUMPY
from engines.nn.layers.many_rows import SLICE, FeedForward
from tests.support import layouts, seeded


def test_a_feed_forward_in_slices_is_the_whole_one():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("only our kernels take slices")
    hidden = 2 * SLICE + 50
    tensors = seeded.fill(
        layouts.layout([*layouts.layer("up", hidden, 48), *layouts.layer("down", 40, hidden)], "F32")
    )
    weights = seeded.weights(tensors, NUMPY).at("int8")
    network = FeedForward(weights / "up", weights / "down", 48, hidden, 40)
    x = seeded.uniform("x", (29, 48), -3, 3)
    wide = F.gelu(F.linear(x, tensors["up.weight"], tensors["up.bias"]), approximate="tanh")
    assert len(network.slices) == 3
    assert seeded.snr(F.linear(wide, tensors["down.weight"], tensors["down.bias"]), network(x.numpy())) > 60
