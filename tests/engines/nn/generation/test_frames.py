import threading

import numpy as np
import pytest

from engines import native
from engines.contract import collect
from engines.nn.generation.frames import Frames, decode_in_chunks

pytestmark = pytest.mark.skipif(not native.kernels(), reason="the kernels were not built")


def count_to_twenty(rows):
    rows[0].frames.append(float(len(rows[0].frames)))
    rows[0].ended = len(rows[0].frames) == 20 or None


@pytest.mark.parametrize("overlap", [False, True])
def test_overlap_changes_neither_the_chunks_nor_their_order(overlap):
    chunks = list(decode_in_chunks(Frames(), count_to_twenty, np.array, (1, 2, 7), overlap))
    assert [len(chunk) for chunk in chunks] == [1, 2, 7, 7, 3]
    assert [value for chunk in chunks for value in chunk] == list(range(20))


def test_frames_are_made_while_a_chunk_is_decoded_but_not_the_first():
    row, ahead, seen = Frames(), threading.Event(), []

    def step(rows):
        count_to_twenty(rows)
        if len(row.frames) == 5:
            ahead.set()

    def decode(chunk):
        assert not seen or ahead.wait(30)
        seen.append(len(row.frames))
        return chunk

    stream = decode_in_chunks(row, step, decode, (1, 2), True)
    next(stream), next(stream)
    assert seen == [1, 5]


@pytest.mark.parametrize("failing", ["step", "decode"])
def test_a_failure_on_either_side_is_raised_and_gives_the_core_back(failing, monkeypatch):
    loans, before = [], set(threading.enumerate())
    monkeypatch.setattr(native.library(), "tts_lend_cores", loans.append)

    def step(rows):
        if failing == "step" and len(rows[0].frames) == 3:
            raise OSError(failing)
        count_to_twenty(rows)

    def decode(chunk):
        if failing == "decode" and chunk[0]:
            raise OSError(failing)
        return chunk

    with pytest.raises(OSError, match=failing):
        collect(decode_in_chunks(Frames(), step, decode, (1, 2), True))
    assert loans == [1, -1] and set(threading.enumerate()) <= before
