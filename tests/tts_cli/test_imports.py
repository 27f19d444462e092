"""A library that one format or feature needs is imported only for it."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.pdf import Text, write_pdf

FOR_ONE_FEATURE = {"pypdfium2", "trafilatura", "lxml", "mutagen", "wyoming"}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the player that is replaced is Linux's")


@pytest.fixture
def imported_by_speak(shell, monkeypatch):
    """The packages that `tts speak` imports. It plays into a file, in place of a sound device."""
    Path("sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    Path("paplay").write_text(f"#!/bin/sh\nexec {shutil.which('cat')} > played\n")
    Path("paplay").chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", os.getcwd(), prepend=os.pathsep)
    monkeypatch.setenv("PATH", os.getcwd())
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    def imported(*arguments):
        done = shell("speak", *arguments)
        assert done.status == 0 and Path("played").stat().st_size, done.err[-500:]
        return set(re.findall(r"\| +(\w+)", done.err))

    return imported


def test_speaking_a_typed_text_imports_no_library_of_another_feature(imported_by_speak, piper):
    imported = imported_by_speak("Hello.", "-e", "piper")
    assert "numpy" in imported
    assert not imported & FOR_ONE_FEATURE


def test_a_pdf_imports_only_its_own(imported_by_speak):
    write_pdf("a.pdf", [[Text("Hello.")]])
    assert imported_by_speak("-f", "a.pdf", "-e", "tone") & FOR_ONE_FEATURE == {"pypdfium2"}


def test_help_imports_no_reader(shell, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = set(re.findall(r"\| +(\w+)", shell("--help").err))
    assert "click" in imported and not imported & {*FOR_ONE_FEATURE, "turbohtml", "markdown_it", "numpy"}
