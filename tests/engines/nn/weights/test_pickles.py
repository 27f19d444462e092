import numpy as np
import pytest
import torch

from engines.errors import ModelError
from engines.nn.weights.checkpoint import Weights


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def test_nested_tied_and_strided_tensors_are_kept_and_the_pickle_is_read_once(tmp_path, monkeypatch):
    table = torch.arange(6.0).reshape(2, 3)
    torch.save({"a": {"table": table, "none": None}, "tied": table, "turned": table.T}, tmp_path / "m.pt")
    Weights.open(tmp_path / "m.pt")
    monkeypatch.delattr(torch, "load")
    tensors = Weights.open(tmp_path / "m.pt").tensors
    assert tensors.keys() == {"a.table", "tied", "turned"}
    assert np.array_equal(tensors["tied"], table) and np.array_equal(tensors["turned"], table.T)


def test_a_pickle_that_holds_code_is_refused_and_not_run(tmp_path):
    torch.save({"weight": Marker(str(tmp_path / "ran"))}, tmp_path / "m.pth")
    with pytest.raises(ModelError, match="not safe"):
        Weights.open(tmp_path / "m.pth")
    assert not (tmp_path / "ran").exists()
