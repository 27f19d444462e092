"""Check a run against what is already at its output, so that no finished work is lost to it."""

from contextlib import suppress
from pathlib import Path

from engines.errors import RequestError
from tts_cli.output.formats import HEADERLESS, Output

SPARE = 60  # seconds by which a recording may be longer than the preview that replaces it
USUAL_RATE = 24_000
SAMPLE_BYTES = {"s16": 2, "f32": 4, "ulaw": 1, "alaw": 1}


def check_preview(output: Output, seconds: float) -> None:
    path = output.file
    remedy = "Give -o another name for the preview, or delete that first."
    if output.chapter_files():
        raise RequestError(f"--preview would replace a finished chapter in {path}. {remedy}")
    if path and path.is_file():
        length = _seconds(path, output)
        if length > seconds + SPARE:
            from tts_cli.text.length import duration_text

            raise RequestError(
                f"--preview would replace {path}, which lasts {duration_text(length)}, with {seconds:g} s. {remedy}"
            )


def _seconds(path: Path, output: Output) -> float:
    """0 if it is no recording."""
    if output.is_read_along:
        from tts_cli.output.readalong.length import book_seconds

        return book_seconds(path)
    if output.format in HEADERLESS:
        return path.stat().st_size / SAMPLE_BYTES[output.sample_format] / output.rate_for(USUAL_RATE)
    import mutagen
    import soundfile

    with suppress(OSError, soundfile.SoundFileError), path.open("rb") as file:
        return soundfile.info(file).duration
    with suppress(mutagen.MutagenError, AttributeError):  # it reads AAC
        return mutagen.File(path).info.length
    return 0.0
