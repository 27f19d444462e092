"""Decide and check where the audio goes, before anything is synthesised."""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engines.errors import RequestError
from engines.storage.atomic import check_writable
from tts_cli.config.options import FORMATS
from tts_cli.config.settings import Settings

ALIASES = {".wave": "wav", ".aif": "aiff", ".oga": "ogg", ".raw": "pcm"}
EXTENSIONS = {f".{name}": name for name in FORMATS} | ALIASES
AAC = ("m4a", "m4b", "aac")  # made by ffmpeg
G711 = ("ulaw", "alaw")  # each is also the name of its sample format
G711_RATE = 8000  # the file has no header, so a phone system plays it at this rate whatever it holds
STDOUT = ("-", "/dev/stdout")
HEADERLESS = ("pcm", *G711)
RATES: dict[str, tuple[int, ...]] = {
    "opus": (8000, 12000, 16000, 24000, 48000),
    **dict.fromkeys(("mp3", *AAC), (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)),
}


@dataclass(frozen=True)
class Output:
    path: Path | None  # None is stdout
    format: str
    sample_rate: int | None = None
    sample_format: str = "s16"
    kbps: float | None = None
    loudness: float | None = None
    by_chapter: bool = False  # `path` is a folder
    preset: str | None = None
    is_read_along: bool = False  # `path` is an EPUB, and the rest describes the audio in it

    @property
    def file(self) -> Path | None:
        """The file or folder that is made, unless a pipe or a device is fed."""
        return self.path if self.path and (self.by_chapter or is_file(self.path)) else None

    def chapter_files(self) -> list[Path]:
        """Those in the folder that are named as its chapters are."""
        numbered = re.compile(rf"\d{{3,}}(-.*)?\.{self.format}")
        paths = sorted(self.path.glob("*")) if self.path and self.by_chapter else []
        return [path for path in paths if numbered.fullmatch(path.name) and path.is_file()]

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
        if self.format in AAC:
            return 8, 6 * rate // 1000
        if rate >= 32000:
            return 32, 320
        return (8, 160) if rate >= 16000 else (8, 64)


def check_output(target: str, settings: Settings, inputs: Iterable[str | int | None] = ()) -> Output:
    """`inputs` are the paths and descriptors that the run reads."""
    path: Path | None
    by_chapter = target.endswith(("/", os.sep))
    if by_chapter:
        path = check_folder(target)
        format = settings.get("format", "wav")
    else:
        path = None if target in STDOUT else check_path("-o", target, inputs)
        format = _format(path, settings)
    to_file = by_chapter or bool(path and is_file(path))
    return replace(encoding_for(format, settings, to_file=to_file), path=path, by_chapter=by_chapter)


def encoding_for(format: str, settings: Settings, *, to_file: bool) -> Output:
    """An output with no path yet."""
    if format in AAC and not shutil.which("ffmpeg"):
        raise RequestError(f"{format} needs ffmpeg. Install it, or use mp3 or opus.")
    if not to_file and "loudness" in settings.typed:
        raise RequestError("--loudness needs the whole recording, so it is for files. Use -o FILE.")

    def option(name: str, needs: str) -> Any:
        """A typed option must suit the format; a default gives way."""
        if suits(format, name, settings.get(name)):
            return settings.get(name)
        if name in settings.typed:
            given = f"{settings.layers[0].label(name)} {settings.typed[name]}"
            raise RequestError(f"{given} does not suit {format}: {needs}.")
        return None

    if format in G711:
        remedy = "Leave the flag out, or use wav or pcm"
        rate = option("sample_rate", f"it is always {G711_RATE} Hz. {remedy}") or G711_RATE
        sample_format = option("sample_format", f"its samples are always {format}. {remedy}") or format
    else:
        rate = option("sample_rate", f"use one of {RATES.get(format)}")
        sample_format = option("sample_format", "it is for wav and pcm") or "s16"
    bitrate = option("bitrate", "it is for mp3, opus and aac")
    kbps = _kbps(bitrate) if bitrate else None
    loudness = _loudness(settings) if to_file else None
    output = Output(None, format, rate, sample_format, kbps, loudness)
    low, high = output.bitrates(output.rate_for(24_000))
    if output.kbps and not low <= output.kbps <= high:
        raise RequestError(f"--bitrate for {format} at this sample rate must be from {low}k to {high}k.")
    return output


def _loudness(settings: Settings) -> float | None:
    """It would undo --volume, so a default gives way to that."""
    if "volume" not in settings.typed:
        return settings.get("loudness")
    if "loudness" in settings.typed:
        raise RequestError("--loudness sets the level, and would undo --volume. Leave one out.")
    return None


def suits(format: str, name: str, value: object) -> bool:
    """Whether the format can honour this sample_rate, sample_format or bitrate."""
    if format in G711:
        return (name, value) in (("sample_rate", G711_RATE), ("sample_format", format))
    if name == "sample_rate":
        return format not in RATES or value in RATES[format]
    if name == "sample_format":
        return format in ("wav", "pcm") or value == "s16"
    return format in RATES


def _kbps(given: str) -> float:
    match = re.fullmatch(r"([1-9]\d*(?:\.\d+)?)\s*(k|kbps)?", given.lower())
    if not match:
        raise RequestError(f"--bitrate must be like 64k, not {given!r}.")
    number = float(match[1])
    is_in_bits = number >= 1000 and not match[2]
    return number / 1000 if is_in_bits else number


def _format(path: Path | None, settings: Settings) -> str:
    named = EXTENSIONS.get(path.suffix.lower()) if path else None
    typed = settings.typed.get("format")
    if named in G711 and typed == "pcm" and settings.get("sample_format") == named:
        return "pcm" if settings.get("sample_rate") else named  # the flags spell out what the name says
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


def check_folder(target: str, flag: str = "-o") -> Path:
    """It is made later, so that a refused request leaves nothing."""
    path = Path(target).expanduser()
    try:
        check_writable((path if os.path.lexists(path) else path.parent) / "probe")
    except OSError as error:
        reason = "its parent does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise RequestError(f"Cannot write in {flag} {target}: {reason}. Choose another folder.") from error
    return path


def check_path(flag: str, target: str, inputs: Iterable[str | int | None]) -> Path:
    path = Path(target).expanduser()
    if not target or os.path.isdir(path):
        raise RequestError(
            f"{flag} {target!r} is not a file's name. Give one, or end -o in / for a file a chapter."
        )
    if os.path.isfile(path):
        for source in inputs:
            if source is not None and os.path.exists(source) and os.path.samefile(source, path):
                raise RequestError(f"{flag} {target} is also an input. Choose another name.")
    try:
        if is_file(path):
            check_writable(path.resolve())
    except OSError as error:
        reason = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise RequestError(f"Cannot write {flag} {target}: {reason}. Choose another path.") from error
    return path
