"""The one folder in which an agent may save speech."""

import os
import re
from dataclasses import replace
from pathlib import Path

from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.output.formats import EXTENSIONS, Output, encoding_for

NAME = re.compile(r"\w[\w .,()+-]{0,79}")
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.I)  # on Windows, in any folder


def output_in(folder: Path, name: str, settings: Settings) -> Output:
    """A new file there. Nothing is replaced, so no link is followed."""
    if not NAME.fullmatch(name) or DEVICE.fullmatch(name):
        raise RequestError(
            "name must be a plain file name of at most 80 characters, with no folder, such as greeting.mp3."
        )
    path = folder / (name if Path(name).suffix else f"{name}.wav")
    format = EXTENSIONS.get(path.suffix.lower())
    if not format:
        raise RequestError(f"name must end in one of {', '.join(EXTENSIONS)}.")
    check_unused(path)
    return replace(encoding_for(format, settings, to_file=True), path=path)


def check_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise RequestError(f"{path.name} is already in the folder. Choose another name.")
