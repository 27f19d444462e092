import pytest

from tests.fuzz import samples, targets


@pytest.mark.parametrize("name", targets.NAMES)
def test_each_fuzzer_starts_from_samples_that_its_reader_takes(name):
    outcomes = [targets.read(name, sample) for sample in samples.of(name)[:8]]
    assert sum(outcomes) > len(outcomes) / 3
