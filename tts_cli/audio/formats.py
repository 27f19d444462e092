"""Decide and check where the audio goes, before anything is synthesised."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engines.atomic import check_writable
from engines.errors import RequestError
from tts_cli.request import FORMATS
from tts_cli.settings import Settings

EXTENSIONS = {f".{name}": name for name in FORMATS} | {".wave": "wav", ".oga": "ogg", ".raw": "pcm"}
RATES = {
    "opus": (8000, 12000, 16000, 24000, 48000),
    "mp3": (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000),
}


@dataclass(frozen=True)
class Output:
    path: Path | None  # None is stdout
    format: str
    sample_rate: int | None = None
    sample_format: str = "s16"
    kbps: float | None = None

    def rate_for(self, model_rate: int) -> int:
        """The model's rate, unless the user or the format needs another."""
        if self.sample_rate:
            return self.sample_rate
        rates = RATES.get(self.format, (model_rate,))
        able = [rate for rate in rates if not self.kbps or self.kbps <= self.bitrates(rate)[1]]
        return next((rate for rate in able if rate >= model_rate), rates[-1])

    def bitrates(self, rate: int) -> tuple[int, int]:
        """The lowest and highest kbit/s at this sample rate."""
        if self.format == "opus":
            return 6, 256
        return (32, 320) if rate >= 32000 else (8, 160) if rate >= 16000 else (8, 64)


def check_output(target: str, settings: Settings, inputs: Iterable[str | int | None] = ()) -> Output:
    """`inputs` are the paths and descriptors that the run reads."""
    path = None if target in ("-", "/dev/stdout") else _check_path(target, inputs)
    format = _format(path, settings)

    def option(name: str, fits: bool, needs: str) -> bool:
        """A typed option must fit the format; a default gives way."""
        if not fits and name in settings.typed:
            given = f"{settings.layers[0].label(name)} {settings.typed[name]}"
            raise RequestError(f"{given} does not suit {format}: {needs}.")
        return fits and settings.get(name) is not None

    rate, sample_format, rates = settings.get("sample_rate"), settings.get("sample_format"), RATES.get(format)
    plain = format in ("wav", "pcm") or sample_format == "s16"
    output = Output(
        path,
        format,
        rate if option("sample_rate", not rates or rate in rates, f"use one of {rates}") else None,
        sample_format if option("sample_format", plain, "it is for wav and pcm") else "s16",
        _kbps(settings.get("bitrate"))
        if option("bitrate", format in RATES, "it is for mp3 and opus")
        else None,
    )
    low, high = output.bitrates(output.rate_for(24_000))
    if output.kbps and not low <= output.kbps <= high:
        raise RequestError(f"--bitrate for {format} at this sample rate must be from {low}k to {high}k.")
    return output


def _kbps(given: str) -> float:
    if not (match := re.fullmatch(r"([1-9]\d*(?:\.\d+)?)\s*(k|kbps)?", given.lower())):
        raise RequestError(f"--bitrate must be like 64k, not {given!r}.")
    return float(match[1]) / (1000 if float(match[1]) >= 1000 and not match[2] else 1)


def _format(path: Path | None, settings: Settings) -> str:
    named, typed = EXTENSIONS.get(path.suffix.lower()) if path else None, settings.typed.get("format")
    if named and typed and named != typed and (named, typed) != ("ogg", "opus"):
        raise RequestError(f"--format {typed} contradicts the extension of {path}. Change one of them.")
    if typed or named:
        return str(typed or named)
    if path and is_file(path) and (path.suffix or not settings.get("format")):
        raise RequestError(
            f"Cannot tell the format of {path}. End it in .{', .'.join(FORMATS)}, or give --format."
        )
    return settings.get("format", "wav")


def is_file(path: Path) -> bool:
    """Whether writing here makes a file, rather than feeding a pipe or a device."""
    return path.is_file() or not path.exists()


def _check_path(target: str, inputs: Iterable[str | int | None]) -> Path:
    path = Path(target).expanduser()
    if not target or target.endswith(("/", os.sep)) or os.path.isdir(path):
        raise RequestError(f"-o {target!r} is not a file's name. Give one such as {path / 'speech.wav'}.")
    if os.path.isfile(path):
        for source in inputs:
            if source is not None and os.path.exists(source) and os.path.samefile(source, path):
                raise RequestError(f"-o {target} is also an input. Choose another name.")
    try:
        if is_file(path):
            check_writable(path.resolve())
    except OSError as error:
        reason = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise RequestError(f"Cannot write -o {target}: {reason}. Choose another path.") from error
    return path
