"""Decide and check what a batch writes: the rows' encoding, and the files for --join and --manifest."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engines.errors import RequestError
from tts_cli.batch.manifest import WRITERS
from tts_cli.batch.names import folded
from tts_cli.batch.tasks import Task
from tts_cli.config.options import FORMATS
from tts_cli.config.settings import Settings
from tts_cli.output.formats import EXTENSIONS, Output, check_path, encoding_for, is_file, suits


def encodings(format: str, join: str | None, settings: Settings) -> tuple[Output, Output | None]:
    """The rows' encoding, and the joined file if there is one."""
    if join is None:
        return encoding_for(format, settings, to_file=True), None
    path = Path(join).expanduser()
    joined_format = EXTENSIONS.get(path.suffix.lower())
    if not joined_format:
        raise RequestError(f"Cannot tell the format of --join {join!r}. End it in .{', .'.join(FORMATS)}.")
    rows = _encoding(format, joined_format, settings)
    joined = _encoding(joined_format, format, settings)
    return rows, replace(joined, path=path)


def _encoding(format: str, other: str, settings: Settings) -> Output:
    """A flag that suits only the other format is meant for that one."""
    flags, *lower = settings.layers
    values = dict(flags.values)
    for name in ("bitrate", "sample_format"):
        if name in values and suits(other, name, values[name]) and not suits(format, name, values[name]):
            del values[name]
    return encoding_for(format, Settings((replace(flags, values=values), *lower)), to_file=True)


def check_manifest_name(target: str) -> None:
    if Path(target).suffix.lower() not in WRITERS:
        raise RequestError(
            f"Cannot tell the format of --manifest {target!r}. End it in {', '.join(WRITERS)}."
        )


def check_beside(flag: str, target: str, folder: Path, tasks: Sequence[Task], settings: Settings) -> None:
    """A file that is written after the rows."""
    path = Path(target).expanduser()
    if target.endswith(("/", os.sep)) or not is_file(path):
        raise RequestError(f"{flag} {target} is a folder, a pipe or a device. Give the name of a file.")
    place = _place(path)
    if place == _place(folder):
        raise RequestError(f"{flag} {target} is also the folder after -o. Choose another name.")
    for task in tasks:
        if task.name and _place(folder / task.name).is_relative_to(place):
            raise RequestError(
                f"{flag} {target} is taken by the file of {task.row.place}. Choose another name."
            )
    if not folder.exists() and path.resolve().parent == folder.resolve():
        return  # the folder has been checked, and is made with the first row
    named = set[str | None](settings.files)
    for task in tasks:
        named |= {task.row.input, task.row.cells.get("speaker_file")}
    inputs = [0 if name == "-" else os.path.expanduser(name) for name in named if name]
    check_path(flag, target, inputs)


def _place(path: Path) -> Path:
    """The same for two names of one file, also on a case-blind disk."""
    return Path(folded(os.path.realpath(path)))
