"""A sentence that is decoded in slices."""

import numpy as np
import pytest

from engines.kokoro.slices import FRAME, LEAD, in_slices

ENERGY = np.concatenate([np.full(12, -14), np.full(200, 10), np.full(18, -14)]).astype(np.float32)


def counting(frames):
    """Each sample says which frame it is of."""
    return np.repeat(frames, FRAME).astype(np.float32)


@pytest.mark.parametrize("cuts", [(0.1,), (0.1, 0.4), (0.001, 0.5, 0.501, 0.999)])
def test_every_frame_of_speech_comes_once_and_in_order(cuts):
    sound = np.concatenate(list(in_slices(counting, ENERGY, cuts)))
    assert np.array_equal(sound, counting(np.arange(12 - LEAD, len(ENERGY))))


def test_with_no_cuts_it_is_decoded_whole():
    (sound,) = in_slices(counting, ENERGY, ())
    assert np.array_equal(sound, counting(np.arange(len(ENERGY))))


def test_a_cut_moves_to_a_quiet_frame_and_fades_across_it():
    energy = ENERGY.copy()
    energy[34] = 0
    levels = iter([1, 2])
    first, second = in_slices(
        lambda frames: np.full(len(frames) * FRAME, next(levels), np.float32), energy, [0.1]
    )
    assert len(first) == (34 - 12 + LEAD) * FRAME
    assert np.abs(np.diff(np.concatenate([first, second]))).max() < 2 / FRAME
