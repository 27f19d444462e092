from pathlib import Path

import pytest

from engines.storage.atomic import replacing, sweep


def test_a_file_is_replaced_only_when_the_block_succeeds(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with replacing(target) as draft:
        draft.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_sweep_takes_an_abandoned_draft_but_not_one_being_written(tmp_path):
    Path(".a.txt.0123abcd.tmp").touch()
    with replacing(tmp_path / "a.txt") as draft:
        sweep(tmp_path)
        assert list(tmp_path.iterdir()) == [draft]
