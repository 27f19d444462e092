"""Check the text files that are written beside a recording."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engines import notices
from engines.errors import RequestError
from tts_cli.config.settings import Settings
from tts_cli.output.formats import Output, check_folder, check_path, is_file

SUBTITLES = (".srt", ".vtt", ".ass")


class Tracks(NamedTuple):
    subtitles: Path | None = None  # for a folder of chapters, each one's name takes the place of its stem
    timings: Path | None = None
    caption_words: int | None = None


def _ending(subtitles: str) -> str:
    return "." + subtitles.lower().rpartition(".")[2]


def needs_words(subtitles: str | None, timings: str | None, settings: Settings) -> bool:
    if subtitles is not None and (_ending(subtitles) == ".ass" or settings.get("caption_words")):
        return True
    return timings is not None


def check_tracks(
    subtitles: str | None,
    timings: str | None,
    settings: Settings,
    output: Output,
    inputs: Sequence[str | int | None],
) -> Tracks:
    if subtitles is None and "caption_words" in settings.typed:
        raise RequestError("--caption-words shortens the cues of --subtitles. Add --subtitles FILE.srt.")
    tracks = Tracks(
        None if subtitles is None else _subtitles(subtitles, output, inputs),
        None if timings is None else check_path("--timings", timings, inputs),
        settings.get("caption_words"),
    )
    taken = [path.resolve() for path in (output.path, tracks.subtitles) if path]
    if tracks.timings and (
        timings == "-" or tracks.timings.resolve() in taken or not is_file(tracks.timings)
    ):
        raise RequestError(f"--timings {timings} must be a file of its own, such as words.jsonl.")
    return tracks


def _subtitles(given: str, output: Output, inputs: Sequence[str | int | None]) -> Path:
    if output.is_read_along:
        raise RequestError(
            "A read-along book shows its own text, so it takes no --subtitles. Leave that out."
        )
    if output.by_chapter:
        return _for_chapters(given, output, inputs)
    path = check_path("--subtitles", given, inputs)
    is_output = output.path and output.path.resolve() == path.resolve()
    if path.suffix.lower() not in SUBTITLES or is_output or not is_file(path):
        raise RequestError(f"--subtitles {path} must be a file of its own that ends in .srt, .vtt or .ass.")
    return path


def _for_chapters(given: str, output: Output, inputs: Sequence[str | int | None]) -> Path:
    """A player finds subtitles by the name of the audio, so only their ending or their folder can be chosen."""
    assert output.path
    is_folder = given.endswith(("/", os.sep))
    folder = check_folder(given, "--subtitles") if is_folder else output.path
    ending = ".srt" if is_folder else _ending(given)
    if ending not in SUBTITLES:
        raise RequestError(f"With -o DIR/, --subtitles takes srt, vtt, ass or a folder/, not {given!r}.")
    for path in folder.glob(f"[0-9][0-9][0-9]*{ending}"):
        check_path("--subtitles", str(path), inputs)
    if not is_folder and len(given) > len(ending):
        notices.inform(
            "output", f"Each chapter in {folder} gets a {ending} file of its own name, in place of {given}."
        )
    return folder / f"chapter{ending}"
