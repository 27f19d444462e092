from pathlib import Path

import numpy as np
import pytest

from engines.errors import ModelError
from engines.nn.weights.checkpoint import Weights


@pytest.fixture
def weights():
    return Weights(Path("test"), {name: np.zeros(2) for name in ("a.x", "a.y", "b.x")})


def test_a_tensor_that_nothing_took_or_skipped_is_named(weights):
    (weights / "a").take("x", 2)
    weights.skip("b.")
    with pytest.raises(ModelError, match=r"has 1 tensors .* such as a\.y"):
        weights.check_all_used()
    (weights / "a").take("y", 2)
    weights.check_all_used()


def test_a_missing_or_misshapen_tensor_is_named(weights):
    with pytest.raises(ModelError, match=r"lacks the tensor b\.y"):
        (weights / "b").take("y", 2)
    with pytest.raises(ModelError, match=r"b\.x as \[2\], but its config says \[3\]"):
        (weights / "b").take("x", 3)
