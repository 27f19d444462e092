"""Check a run against what is already at its output, so that no finished work is lost to it."""

import re
from contextlib import suppress
from pathlib import Path

from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.output.formats import HEADERLESS, Output
from tts_cli.text.sources import Source

SPARE = 60  # seconds by which a recording may be longer than the part that replaces it
SLOWEST = 1.5  # times its estimate, that a text may last
USUAL_RATE = 24_000
SAMPLE_BYTES = {"s16": 2, "f32": 4, "ulaw": 1, "alaw": 1}


def check_preview(output: Output, seconds: float) -> None:
    path = output.file
    remedy = "Give -o another name for the preview, or delete that first."
    if output.chapter_files():
        raise RequestError(f"--preview would replace a finished chapter in {path}. {remedy}")
    if path and path.is_file():
        length = seconds_of(path, output)
        if length > seconds + SPARE:
            from tts_cli.text.length import duration_text

            raise RequestError(
                f"--preview would replace {path}, which lasts {duration_text(length)}, with {seconds:g} s. {remedy}"
            )


def check_from(output: Output) -> None:
    path = output.file
    if output.chapter_files() or (path and path.is_file() and seconds_of(path, output) > SPARE):
        raise RequestError(
            f"--from would replace what is in {path} with a part. Give -o another name, or delete that first."
        )


def check_chapters(output: Output, source: Source, settings: Settings) -> None:
    """Some chapters do not replace a recording of more. Where a format has no marks, its length must tell."""
    path = output.file
    if not (path and path.is_file()) or (length := seconds_of(path, output)) <= SPARE:
        return
    from tts_cli.config.contents import pace_of
    from tts_cli.output.tags import FORMATS
    from tts_cli.text.length import duration_text, lengths

    rest = list(source.rest)
    source.rest = iter(rest)
    chosen = lengths([*source.head, *rest], pace_of(settings))
    if output.format in FORMATS:
        holds_more = _chapter_marks(path) > len(chosen)
    else:
        holds_more = length > SLOWEST * sum(chapter.seconds for chapter in chosen) + SPARE
    if holds_more:
        raise RequestError(
            f"--chapters {settings.get('chapters')} would replace {path}, which lasts {duration_text(length)}, "
            "with a part. Give -o another name, or leave out --chapters, or delete that file first."
        )


def _chapter_marks(path: Path) -> int:
    import mutagen
    from mutagen.mp4 import MP4

    with suppress(mutagen.MutagenError):
        file = mutagen.File(path)
        if isinstance(file, MP4):
            return len(file.chapters or ())
        return sum(bool(re.fullmatch(r"CHAP:.*|(?i:chapter)\d+", name)) for name in file or ())
    return 0


def seconds_of(path: Path, output: Output) -> float:
    """0 if it is no recording."""
    if output.format in HEADERLESS:
        return path.stat().st_size / SAMPLE_BYTES[output.sample_format] / output.rate_for(USUAL_RATE)
    import mutagen
    import soundfile

    with suppress(OSError, soundfile.SoundFileError), path.open("rb") as file:
        return soundfile.info(file).duration
    with suppress(mutagen.MutagenError, AttributeError):  # it reads AAC
        return mutagen.File(path).info.length
    return 0.0
