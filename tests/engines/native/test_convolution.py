import numpy as np
import pytest
import torch
import torch.nn.functional as F

from engines import native
from engines.native import winograd
from engines.native.convolution import Convolution, pack_float32, pack_int16
from tests.support.seeded import snr, uniform


@pytest.mark.parametrize("taps", [3, 5, 7, 9, 11])
def test_winograds_matrices_make_a_convolution(taps):
    plan, random = winograd.transforms(taps), np.random.default_rng(0)
    weights, x = random.normal(size=taps), random.normal(size=winograd.RUN + taps - 1)
    y = plan.gather @ ((plan.taps @ weights) * (plan.spread @ x)[: len(plan.taps)])
    assert np.allclose(y, np.correlate(x, weights), atol=1e-5) and len(plan.taps) < winograd.RUN * taps / 2


@pytest.mark.parametrize(("taps", "dilation", "inputs"), [(3, 1, 65), (7, 9, 96), (11, 5, 128), (7, 3, 20)])
@pytest.mark.parametrize("times", [1, 50, 2500])
def test_a_centred_convolution_is_torchs(taps, dilation, inputs, times):
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")
    w, x, bias = uniform("w", (taps, inputs, 70)), uniform("x", (times, inputs)), uniform("b", (70,))
    expected = F.conv1d(F.elu(x).T, w.permute(2, 1, 0), bias, 1, "same", dilation).T
    layer = Convolution(w.shape, *pack_int16(w.numpy()), bias.numpy(), "elu", dilation, is_centred=True)
    assert (layer.struct.points > 0) == (inputs >= 64)
    assert snr(expected, torch.from_numpy(layer(x.numpy(), np.empty((times, 70), np.float32)))) > 60


@pytest.mark.parametrize(("dilation", "channels"), [(0, 4), (-3, 4), (2**31, 4), (1, 3)])
def test_numbers_that_the_kernels_would_take_on_trust_are_checked(dilation, channels):
    taps = np.ones((3, 4, 4), np.float32)
    Convolution(taps.shape, *pack_int16(taps), np.ones(4, np.float32), None, 1)
    with pytest.raises(ValueError, match=r"dilation|channels"):
        Convolution(taps.shape, *pack_int16(taps), np.ones(channels, np.float32), None, dilation)


@pytest.mark.parametrize("snake", [False, True])
def test_a_causal_convolution_continues_from_its_past(snake):
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")
    taps = uniform("w", (3, 8, 5))
    x = uniform("x", (24, 8))
    frequency = uniform("frequency", (8,), 0.5, 2)
    gain = uniform("gain", (8,), 0.5, 2)
    activated = x + gain * (x * frequency).sin() ** 2 if snake else x
    expected = F.conv1d(activated.T, taps.permute(2, 1, 0), dilation=2).T
    before = (frequency.numpy(), gain.numpy()) if snake else None
    layer = Convolution(taps.shape, *pack_int16(taps.numpy()), None, before, 2)
    y = layer(x[4:].numpy(), np.empty((20, 5), np.float32), past=x[:4].numpy())
    assert snr(expected, y) > 60


def test_the_kernel_that_is_named_is_the_one_in_use(monkeypatch):
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")
    with monkeypatch.context() as patch:
        patch.setenv("TTS_KERNEL", "c")
        plain = native.start(2), native.can_convolve()
    native.start(2)
    assert plain == ("c", False)


@pytest.fixture
def kernels():
    if native.start(2) == "torch" or not native.can_convolve():
        pytest.skip("this processor has no native convolution")


@pytest.mark.parametrize(("taps", "inputs", "outputs"), [(1, 96, 48), (5, 96, 192), (2, 33, 70)])
@pytest.mark.parametrize("before", [0.1, "gate"])
def test_a_float32_convolution_is_torchs_to_100_db(kernels, taps, inputs, outputs, before):
    w = uniform("w", (taps, inputs, outputs))
    x = uniform("x", (101, 2 * inputs if before == "gate" else inputs), -9, 9)
    activated = (
        x[:, :inputs].tanh() * x[:, inputs:].sigmoid() if before == "gate" else F.leaky_relu(x, before)
    )
    expected = F.conv1d(activated.T, w.permute(2, 1, 0)).T
    layer = Convolution(w.shape, *pack_float32(w.numpy()), None, before, 1)
    y = np.empty(expected.shape, np.float32)
    assert snr(expected, layer(x[taps - 1 :].numpy(), y, past=x[: taps - 1].numpy())) > 100


@pytest.mark.parametrize("inputs", [1, 4, 33, 4096])
def test_fine_weights_do_not_overflow_on_the_input_that_they_match(kernels, inputs):
    w = np.ones((1, inputs, 1), np.float32)
    layer = Convolution(w.shape, *pack_int16(w, is_fine=True), None, None, 1)
    assert layer(w[:, :, 0], np.empty((1, 1), np.float32)).item() == pytest.approx(inputs, rel=2e-3)


@pytest.mark.parametrize(("taps", "dilation", "width"), [(7, 12, 32), (5, 5, 64)])
def test_a_long_call_gives_the_bits_of_short_ones_a_period_apart(kernels, taps, dilation, width):
    w = uniform("w", (taps, width, width)).numpy()
    layer = Convolution(w.shape, *pack_int16(w), None, 0.1, dilation)
    x = uniform("x", (layer.reach + 7001, width)).numpy()

    def outputs(start, count):
        past, rest = np.split(x[start : start + layer.reach + count], [layer.reach])
        return layer(rest, np.empty_like(rest), past)

    size = 13 * layer.period
    pieces = [outputs(start, size) for start in range(0, 7001, size)]
    assert np.array_equal(outputs(0, 7001), np.concatenate(pieces))


@pytest.mark.parametrize(
    ("taps", "dtype", "slope"), [(3, np.int8, 0.1), (3, np.int16, float("nan")), (2000, np.int16, 0.1)]
)
def test_weights_of_another_type_too_many_taps_or_an_impossible_slope_are_refused(taps, dtype, slope):
    weights, scales = pack_int16(np.ones((taps, 4, 4), np.float32))
    with pytest.raises(ValueError, match="cannot have"):
        Convolution((taps, 4, 4), weights.astype(dtype), scales, None, slope, 1)
