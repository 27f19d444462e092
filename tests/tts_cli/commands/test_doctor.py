import os
import re
from pathlib import Path

import pytest

from engines import machine, native, registry


def findings(result):
    return {row["check"]: row for row in result.rows}


def test_each_lack_has_a_remedy(tts, hub, home, monkeypatch):
    hub.add(registry.get("piper").models()[0].files["graph"], b"x")
    monkeypatch.setenv("PATH", "")
    result = tts("doctor", "--json")
    found = findings(result)
    assert result.status == 0 and [
        found[name]["status"] for name in ("hub piper", "hub kokoro", "ffmpeg")
    ] == ["ok", "warning", "warning"]
    assert all(bool(row["remedy"]) == (row["status"] != "ok") for row in result.rows)
    (home / "config.toml").write_text("vioce = 1")
    hub.heads, result = 0, tts("doctor", "--offline")
    assert result.status == 1 and "vioce" in result.out and not hub.heads


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "not built"), (b"no library", r"kernels\.so|WinError 193")]
)
def test_kernels_that_are_missing_or_do_not_load_are_a_warning(tts, monkeypatch, content, cause):
    library = Path("kernels.so").absolute()
    if content:
        library.write_bytes(content)
    monkeypatch.setattr(native, "LIBRARY", library)
    monkeypatch.setattr(native, "library", native.library.__wrapped__)  # past its cache
    result = tts("doctor", "--offline", "--json")
    kernel = findings(result)["kernel"]
    assert (result.status, kernel["status"]) == (0, "warning")
    assert kernel["detail"].startswith("torch") and re.search(cause, kernel["detail"])
    assert "pip install -v" in kernel["remedy"]


@pytest.mark.slow
def test_a_plug_in_that_fails_to_import_is_reported_and_breaks_nothing_else(shell, monkeypatch):
    Path("bad-1.dist-info").mkdir()
    Path("bad-1.dist-info/METADATA").write_text("Name: bad\nVersion: 1\n")
    Path("bad-1.dist-info/entry_points.txt").write_text(f"[{registry.GROUP}]\nbad = absent_module:Bad\n")
    monkeypatch.setenv("PYTHONPATH", os.getcwd(), prepend=os.pathsep)
    result = shell("synth", "Hi.", "-v", "hum", "-o", "a.wav")
    assert result.status == 0 and "absent_module" in result.err
    assert shell("synth", "Hi.", "-e", "bad", "-o", "a.wav").fails(1, "absent_module")
    assert findings(shell("doctor", "--offline", "--json"))["engine bad"]["status"] == "problem"


def test_a_model_that_cannot_fit_is_marked_and_refused_before_its_download(tts, hub, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 2e9)
    monkeypatch.setattr(machine, "free_space", lambda path: 3e9)
    fits = {row["name"]: (row["fits_memory"], row["fits_disk"]) for row in tts("models", "--json").rows}
    assert fits["0.6b-base"] == (True, True) and fits["1.7b-base"] == (False, False)
    assert tts("synth", "Hi.", "-m", "1.7b", "-o", "a.wav").fails(1, "memory", "2.0 GB")
    assert tts("synth", "Hi.", "-m", "0.6b", "--precision", "fp32", "-o", "a.wav").fails(1, "--precision")
    assert not hub.heads


def test_listening_tries_each_mode_and_fails_a_model_that_is_not_understood(tts, beeps):
    done = tts("doctor", "--listen", "--offline", "-e", "beeps", "--json")
    rows = [row for row in done.rows if row["check"] == "listen"]
    assert done.status == 0 and len(rows) < len(done.rows)
    assert [(row["mode"], row["word_errors"]) for row in rows] == [
        ("preset", 0),
        ("clone", 0),
        ("clone with text", 0),
    ]
    done = tts("doctor", "--listen", "--offline", "-m", "hum")
    assert done.status == 1 and re.search(
        r"WORD ERRORS +RTF.*\nproblem +tone +hum +preset +en +\d\d+ of \d\d", done.out
    )
    assert tts("doctor", "-e", "beeps").fails(2, "--listen")
    assert tts("doctor", "--listen", "-m", "de_DE-thorsten-medium").fails(2, "tts models pull")
