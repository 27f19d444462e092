from pathlib import Path

import numpy as np
import pytest

from engines.nn.weights import mapped
from engines.storage import derived

ODD = np.arange(7, dtype=np.int16)
TRANSPOSED = np.arange(6, dtype=np.float32).reshape(2, 3).T


@pytest.fixture
def builds():
    Path("model").write_text("weights")
    return []


def cached(builds):
    def make(writer):
        builds.append(writer)
        return {"early": writer.add(ODD), "layers": [{"dilation": 3, "taps": TRANSPOSED}]}

    return mapped.cached(Path("model"), "test", "1", make)


def test_nested_arrays_come_back_aligned_from_one_build(builds):
    for contents in (cached(builds), cached(builds)):
        (layer,) = contents["layers"]
        assert np.array_equal(contents["early"], ODD) and np.array_equal(layer["taps"], TRANSPOSED)
        assert layer["dilation"] == 3 and layer["taps"].ctypes.data % 64 == 0
    assert len(builds) == 1


@pytest.mark.parametrize(
    "change", [(b'"dilation": 3', b'"dilation": 5'), (b"[7]", b"[6]"), (ODD.tobytes(), bytes(14))]
)
def test_damage_to_an_array_or_to_the_index_is_mended(builds, change):
    cached(builds)
    (path,) = derived._home(Path("model")).glob("test.*")
    whole = path.read_bytes()
    path.unlink()  # it may be mapped
    path.write_bytes(whole.replace(*change))
    cached(builds)
    assert len(builds) == 2 and path.read_bytes() == whole
