import sys

import pytest

from tts_cli.models.gpu.driver import nvidia


def put(root, name, text=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


@pytest.fixture(autouse=True)
def _every_card_is_visible(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(sys, "platform", "linux")


def test_linux_needs_the_driver_and_a_card_that_is_not_hidden(tmp_path, monkeypatch):
    assert nvidia(tmp_path) is None
    put(tmp_path, "proc/driver/nvidia/version", "NVRM version: 570.1\nGCC version: 13")
    assert nvidia(tmp_path) is None  # a container that was given no card
    put(tmp_path, "dev/nvidia0")
    old = nvidia(tmp_path)
    put(tmp_path, "proc/driver/nvidia/version", "NVRM version: 580.9\nGCC version: 13")
    assert old and nvidia(tmp_path) not in (old, None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert nvidia(tmp_path) is None


@pytest.mark.parametrize(
    ("platform", "library"), [("linux", "usr/lib/wsl/lib/libcuda.so.1"), ("win32", "System32/nvcuda.dll")]
)
def test_windows_and_its_linux_go_by_the_drivers_library(tmp_path, monkeypatch, platform, library):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    assert nvidia(tmp_path) is None
    put(tmp_path, library, "old")
    old = nvidia(tmp_path)
    put(tmp_path, library, "newer")
    assert old and nvidia(tmp_path) not in (old, None)
