import numpy as np
import pytest

from engines import native
from engines.codecs.vocos import Head, Vocos
from engines.nn.backends.numpy_backend import NUMPY
from tests.support import layouts, seeded
from tests.support.seeded import activations, snr

TENSORS = seeded.vocos(layouts.layout(layouts.vocos("net", 12, 32, 2, (7, 7)), "F32"), loudest=100)


def decode(weights, head, frames, size):
    vocos = Vocos(weights, "net", head)
    state = vocos.state()
    parts = [vocos(frames[at : at + size], state) for at in range(0, len(frames), size)]
    return np.concatenate([*parts, vocos(frames[:0], state, is_last=True)])


@pytest.mark.parametrize("is_centred", [True, False])
@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_streamed_equals_whole_at_any_length(xp, is_centred, count):
    head, frames = Head(512, is_centred, 100), activations(xp, "frames", (count, 12))
    whole = decode(seeded.weights(TENSORS, xp), head, frames, count)
    assert len(whole) == (count - is_centred) * 512
    for size in (1, 7) if len(whole) else ():
        assert snr(whole, decode(seeded.weights(TENSORS, xp), head, frames, size)) > 100


def test_our_kernels_keep_50_db():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("torch does the convolutions on this machine")
    weights, frames = seeded.weights(TENSORS, NUMPY), activations(NUMPY, "frames", (40, 12))
    exact, fast = (decode(each, Head(512, True, 100), frames, 9) for each in (weights, weights.at("int8")))
    assert 50 < snr(exact, fast) < 100
