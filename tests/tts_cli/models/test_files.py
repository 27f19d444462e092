"""A fault of the machine is not called damage to the model."""

import errno
import mmap
import sys

import pytest

from engines.pocket import text


@pytest.fixture
def say(tts, small_pocket, monkeypatch, unload):
    unload()
    text._read.cache_clear()
    return lambda: tts("synth", "Hi.", "-m", small_pocket, "-o", "a.wav")


def test_a_library_that_does_not_import(say, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    done = say()
    assert done.fails(1, "tokenizers", "Install tts again") and "damaged" not in done.err


@pytest.mark.parametrize(
    ("number", "mention"), [(errno.ENOMEM, "too little memory"), (errno.EACCES, "permissions")]
)
def test_a_file_that_cannot_be_mapped(say, monkeypatch, number, mention):
    def refuse(*arguments, **options):
        raise OSError(number, "refused")

    monkeypatch.setattr(mmap, "mmap", refuse)
    done = say()
    assert done.fails(1, mention) and "damaged" not in done.err
