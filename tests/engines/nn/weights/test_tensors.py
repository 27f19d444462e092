import json

import numpy as np
import pytest
import torch

from engines.errors import ModelError
from engines.nn.backends.dtypes import joined, to_bfloat16, widen
from engines.nn.weights.tensors import read_tensors
from tests.support import seeded
from tests.support.seeded import TORCH, uniform


def laid_out(header, size):
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + bytes(size)


def entry(start=0, end=8, dtype="F32", shape=(2,)):
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def test_it_reads_what_safetensors_wrote(tmp_path):
    dtypes = torch.bfloat16, torch.float16, torch.float32, torch.float64, torch.int64, torch.int8, torch.bool
    written = {str(dtype): (uniform("x", (3, 5)) * 99).to(dtype) for dtype in dtypes}
    written |= {"scalar": torch.tensor(7), "empty": torch.zeros(0, 4)}
    seeded.save(written, tmp_path / "a.safetensors")
    read = read_tensors(tmp_path / "a.safetensors")
    assert read.keys() == written.keys()
    for name, tensor in written.items():
        expected = torch.float32 if tensor.dtype == torch.float64 else tensor.dtype  # for Apple's GPUs
        assert TORCH.array(read[name]).dtype == expected
        assert np.array_equal(widen(read[name]), tensor.float())


def test_rounding_to_bfloat16_is_torchs():
    ties = [1 + 2**-8, 1 + 3 * 2**-8]
    values = torch.cat([uniform("x", 999), torch.tensor([*ties, 3.4e38, -torch.inf, torch.nan])])
    assert np.array_equal(widen(to_bfloat16(values.numpy())), values.bfloat16().float(), equal_nan=True)


@pytest.mark.parametrize("second", [to_bfloat16, widen])
def test_tensors_are_joined_whether_or_not_they_are_stored_alike(second):
    parts = [to_bfloat16(np.array([[1, 2]])), second(np.array([[3, 4]]))]
    assert widen(joined(parts)).tolist() == [[1, 2], [3, 4]]


DAMAGED = {
    "empty": b"",
    "text": b"This is not a model.",
    "a list": laid_out([], 0),
    "short": laid_out({"a": entry()}, 7),
    "long": laid_out({"a": entry()}, 9),
    "overlapping": laid_out({"a": entry(), "b": entry(4, 12)}, 12),
    "misshapen": laid_out({"a": entry(shape=[3])}, 8),
    "negative": laid_out({"a": entry(shape=[-1, -2])}, 8),
    "of no type": laid_out({"a": entry(dtype="F33")}, 8),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / "sound").write_bytes(laid_out({"a": entry()}, 8))
    (tmp_path / "harmed").write_bytes(DAMAGED[name])
    assert read_tensors(tmp_path / "sound")["a"].tolist() == [0, 0]
    with pytest.raises(ModelError, match="harmed is damaged"):
        read_tensors(tmp_path / "harmed")
