"""How long a read-along book lasts, so that a part of it is not written over the whole."""

import zipfile
from contextlib import suppress
from pathlib import Path

import mutagen

from tts_cli.text.readers.spool import DAMAGE


def book_seconds(path: Path) -> float:
    """0 if it has no audio, or is no book."""
    seconds = 0.0
    with suppress(*DAMAGE), zipfile.ZipFile(path) as book:
        for name in book.namelist():
            if name.lower().endswith((".mp3", ".m4a", ".mp4")):
                with suppress(mutagen.MutagenError, AttributeError), book.open(name) as file:
                    seconds += mutagen.File(file).info.length
    return seconds
