"""The outputs of `synth` that are made to someone's rules, checked before anything is read or loaded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engines.errors import RequestError, TtsError
from tts_cli.config.options import flag
from tts_cli.config.settings import Settings
from tts_cli.output.formats import EXTENSIONS, STDOUT, Output, check_output, check_path, encoding_for, is_file
from tts_cli.text.marks import Piece

ACX_RATE = 44_100
ACX_KBPS = 192
ACX_BITRATES = ACX_KBPS, 224, 256, 320  # all that MP3 has from there up
ACX_SETS = {"loudness": "the level", "volume": "the level", "verbatim": "the level and the margins"}
BOOK_FORMATS = ("mp3", "m4a")  # that every reading system must play
BOOK_KBPS = 64  # constant, as players seek exactly only in such an MP3


class RuleError(TtsError):
    """A file was written, and misses a rule of its preset."""

    def __init__(self, message: str, report: dict[str, Any]) -> None:
        super().__init__(message)
        self.report = report


class Recorded(Iterator[Piece]):
    """The rest of a text, kept as it is read, for the pages of a read-along book."""

    def __init__(self, pieces: Iterator[Piece]) -> None:
        self.pieces = pieces
        self.seen: list[Piece] = []

    def __next__(self) -> Piece:
        self.seen.append(next(self.pieces))
        return self.seen[-1]


def check_delivery(target: str, settings: Settings, inputs: Sequence[str | int | None]) -> Output:
    """As `check_output`, which knows only audio. A preset that was not typed gives way to what was."""
    if settings.get("preset"):
        try:
            return _acx(target, settings, inputs)
        except RequestError:
            if "preset" in settings.typed:
                raise
    if target.lower().endswith(".epub"):
        return _read_along(target, settings, inputs)
    return check_output(target, settings, inputs)


def check_copy(target: str, settings: Settings, inputs: Sequence[str | int | None]) -> Output:
    """What `speak` keeps is the audio as it was played."""
    if "preset" in settings.typed or target.lower().endswith(".epub"):
        raise RequestError("`tts speak` keeps only a plain copy. For --preset or an EPUB, use `tts synth`.")
    return check_output(target, settings, inputs)


def _acx(target: str, settings: Settings, inputs: Sequence[str | int | None]) -> Output:
    typed = settings.typed
    for name, what in ACX_SETS.items():
        if name in typed or (name == "verbatim" and settings.get(name)):
            raise RequestError(f"--preset acx sets {what}, so it cannot go with {flag(name)}. Leave one out.")
    for name, value in (("format", "mp3"), ("sample_rate", ACX_RATE)):
        if typed.get(name, value) != value:
            raise RequestError(f"--preset acx needs {flag(name)} {value}, not {typed[name]}. Leave that out.")
    suffix = "" if target.endswith(("/", "\\")) else Path(target).suffix.lower()
    if suffix == ".epub" or EXTENSIONS.get(suffix, "mp3") != "mp3":
        raise RequestError(f"--preset acx makes MP3, not {suffix}. Use -o DIR/, or a name that ends in .mp3.")
    fixed = {"format": "mp3", "sample_rate": ACX_RATE, "bitrate": typed.get("bitrate", f"{ACX_KBPS}k")}
    output = None if target in STDOUT else check_output(target, settings.with_typed(**fixed), inputs)
    if not (output and output.file):
        raise RequestError("--preset acx measures finished files, not a pipe. Use -o DIR/ or -o FILE.mp3.")
    if output.kbps not in ACX_BITRATES:
        rates = ", ".join(f"{kbps}k" for kbps in ACX_BITRATES)
        raise RequestError(f"--preset acx needs a --bitrate of {rates}, not {typed['bitrate']}.")
    return replace(output, loudness=None, preset="acx")


def _read_along(target: str, settings: Settings, inputs: Sequence[str | int | None]) -> Output:
    path = check_path("-o", target, inputs)
    if not is_file(path):
        raise RequestError(
            f"-o {target} is not a file, which a read-along book must be. Choose another name."
        )
    format = settings.typed.get("format", "mp3")
    if format not in BOOK_FORMATS:
        raise RequestError(f"An EPUB's audio is mp3 or m4a, not --format {format}. Leave that out.")
    output = encoding_for(format, settings, to_file=True)
    kbps = output.kbps or min(BOOK_KBPS, output.bitrates(output.rate_for(24_000))[1])
    return replace(output, path=path, kbps=kbps, is_read_along=True)
