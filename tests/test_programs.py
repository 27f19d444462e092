import pytest

from tests.support.programs import require


@pytest.mark.parametrize(("strict", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
@pytest.mark.posix("shell")
def test_a_missing_program_is_named_in_a_skip_or_under_ci_a_failure(monkeypatch, strict, outcome):
    monkeypatch.setenv("TTS_TEST_STRICT", strict)
    require("sh", "libc")
    with pytest.raises(BaseException, match=r"not installed: no-such-program, libnone$") as raised:
        require("sh", "no-such-program", "libnone")
    assert raised.type is outcome.Exception
